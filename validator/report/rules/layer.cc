#include "validator/report/rules/tables.h"

namespace assay {

std::span<const RuleInfo> LayerRules() { return {}; }

}  // namespace assay
