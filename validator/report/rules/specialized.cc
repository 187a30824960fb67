#include "validator/report/rules/tables.h"

namespace assay {

std::span<const RuleInfo> SpecializedRules() { return {}; }

}  // namespace assay
