#include "validator/report/rules/tables.h"

namespace assay {

std::span<const RuleInfo> MathRules() { return {}; }

}  // namespace assay
