#include "validator/ops/expect.h"

namespace assay {

absl::Status ExpectType(const OpContext& op, int input, TypeSet allowed,
                        std::optional<Rule> rule) {
  if (!op.has_input(input)) return absl::OkStatus();
  absl::Status fault = op.CheckType(input, allowed);
  if (fault.ok() || !rule) return fault;
  return MakeFault(*rule, std::string(fault.message()));
}

absl::Status ExpectShape(const OpContext& op, int input, const Shape& needed,
                         const char* meaning, std::optional<Rule> rule) {
  if (!op.has_input(input) || !ProvablyDiffer(op.shape(input), needed))
    return absl::OkStatus();
  return Fault(rule.value_or(op.node().rule),
               "%s has shape %s but must have shape %s, which is %s",
               op.Name(input), op.shape(input), needed, meaning);
}

}  // namespace assay
