#include "validator/report/rules/tables.h"

namespace assay {

std::span<const RuleInfo> TargetRules() { return {}; }

}  // namespace assay
