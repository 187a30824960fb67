#include "validator/report/rules/tables.h"

namespace assay {

std::span<const RuleInfo> MovementRules() { return {}; }

}  // namespace assay
