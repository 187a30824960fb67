#include "validator/ops/value_range.h"

#include <string>

#include "validator/ir/elements.h"
#include "validator/ops/data_checks.h"
#include "validator/report/findings.h"

namespace assay {

absl::Status CheckValues(const NodeView& node, int input, const std::byte* data,
                         int64_t count, const ValueRange& range) {
  for (int64_t i = 0; i < count; ++i) {
    const int64_t value = LoadInteger(node.input(input).dtype, data, i);
    if (value == range.exempt ||
        (value >= 0 && value <= range.most.value_or(value)))
      continue;
    return absl::InvalidArgumentError(absl::StrFormat(
        "%s holds %d at element %d, but a %s must be from 0 to %s",
        TensorLabel(node.subgraph(), node.node().inputs[input]), value, i,
        range.noun, range.most));
  }
  return absl::OkStatus();
}

absl::Status CheckConstantValues(const OpContext& op, int input,
                                 const ValueRange& range) {
  if (!op.has_input(input) || op.Constant(input) == nullptr)
    return absl::OkStatus();
  const int64_t count = op.shape(input).ElementCount().value();
  if (count > kMaxElementsCheckedAtUpload) return absl::OkStatus();
  const absl::Status status =
      CheckValues(op, input, op.Constant(input), count, range);
  return status.ok() ? status
                     : MakeFault(op.node().rule, std::string(status.message()));
}

}  // namespace assay
