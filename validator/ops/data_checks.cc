#include "validator/ops/data_checks.h"

#include <string>

#include "absl/strings/str_format.h"
#include "validator/ir/attributes/elementwise.h"
#include "validator/ir/elements.h"
#include "validator/ops/scaled_forms.h"
#include "validator/report/findings.h"

namespace assay {
namespace {

absl::Status BadElement(const NodeView& node, int64_t index, double value,
                        const std::string& requirement) {
  return absl::InvalidArgumentError(absl::StrFormat(
      "element %d of %s is %.0f, but %s", index,
      TensorLabel(node.subgraph(), node.node().inputs[1]), value, requirement));
}

}  // namespace

absl::Status CheckRightOperand(const NodeView& node, const std::byte* data,
                               int64_t count) {
  using enum BinaryFunction;
  const auto& attributes = node.attrs<BinaryAttributes>();
  const BinaryFunction function = attributes.function;
  const Tensor& operand = node.input(1);
  const bool integers = kIntegerTypes.contains(operand.dtype);
  const bool divides =
      function == kFloorDiv ||
      (integers && (function == kDiv || function == kFloorMod ||
                    function == kTruncatedMod));
  const bool raises =
      integers && function == kPow && !attributes.negative_exponents;
  if (!divides && !raises) return absl::OkStatus();

  const int32_t zero = UsesScales(node) ? operand.quantization.zero_point() : 0;
  for (int64_t i = 0; i < count; ++i) {
    const double value = LoadNumber(operand.dtype, data, i) - zero;
    if (divides && value == 0)
      return BadElement(node, i, value, "a divisor must not be 0");
    if (!divides && value < 0)
      return BadElement(node, i, value,
                        "an integer exponent must be 0 or more");
  }
  return absl::OkStatus();
}

absl::StatusOr<int64_t> CountSegments(const NodeView& node,
                                      const std::byte* ids, int64_t count,
                                      std::optional<int64_t> stated) {
  int64_t segments = stated.value_or(0);
  for (int64_t i = 0; i < count; ++i) {
    const int64_t id = LoadInteger(DataType::kInt32, ids, i);
    if (stated) {
      if (id < segments) continue;
      return BadElement(
          node, i, id, absl::StrFormat("there are only %d segments", segments));
    }
    if (id == segments) ++segments;
    if (id < 0 || id != segments - 1) {
      return BadElement(node, i, id,
                        "segment ids must start at 0 and rise by at most 1");
    }
  }
  return segments;
}

}  // namespace assay
