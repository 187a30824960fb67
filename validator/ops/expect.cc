#include "validator/ops/expect.h"

#include <algorithm>
#include <cstdint>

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

bool MayBroadcastTo(const Dims& dims, const Dims& target) {
  const auto may_fit = [](Dim own, Dim needed) {
    return !ProvablyDiffer(own, 1) || !ProvablyDiffer(own, needed);
  };
  return dims.size() <= target.size() &&
         std::equal(dims.rbegin(), dims.rend(), target.rbegin(), may_fit);
}

absl::Status ExpectBroadcastsTo(const OpContext& op, int input,
                                const Dims& target, const char* meaning) {
  if (!op.has_input(input) || MayBroadcastTo(op.shape(input).dims(), target))
    return absl::OkStatus();
  return op.Fail("%s has shape %s but must broadcast to shape %s, which is %s",
                 op.Name(input), op.shape(input), Shape(target), meaning);
}

absl::Status ExpectLeastRank(const OpContext& op, int input, int least) {
  if (!op.has_input(input) || !op.shape(input).has_rank())
    return absl::OkStatus();
  return op.ShapeOfRank(input, least, INT32_MAX).status();
}

}  // namespace assay
