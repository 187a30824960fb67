#include "validator/report/rules/tables.h"

namespace assay {

std::span<const RuleInfo> ContainerRules() { return {}; }

}  // namespace assay
