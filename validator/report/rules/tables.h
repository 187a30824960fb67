#ifndef ASSAY_VALIDATOR_REPORT_RULES_TABLES_H_
#define ASSAY_VALIDATOR_REPORT_RULES_TABLES_H_

#include <span>

#include "validator/report/registry.h"

namespace assay {

std::span<const RuleInfo> ContainerRules();
std::span<const RuleInfo> GraphRules();
std::span<const RuleInfo> LayerRules();
std::span<const RuleInfo> MathRules();
std::span<const RuleInfo> MovementRules();
std::span<const RuleInfo> SpecializedRules();
std::span<const RuleInfo> ConversionRules();
std::span<const RuleInfo> NormalizationRules();
std::span<const RuleInfo> RecurrentRules();
std::span<const RuleInfo> ImageRules();
std::span<const RuleInfo> OnnxRules();
std::span<const RuleInfo> PolicyRules();
std::span<const RuleInfo> TargetRules();
std::span<const RuleInfo> TrialRules();

}  // namespace assay

#endif  // ASSAY_VALIDATOR_REPORT_RULES_TABLES_H_
