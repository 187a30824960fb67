#include "validator/report/rules/tables.h"

namespace assay {

std::span<const RuleInfo> GraphRules() { return {}; }

}  // namespace assay
