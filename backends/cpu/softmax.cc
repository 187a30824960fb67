#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <span>

#include "backends/cpu/bytes.h"
#include "backends/cpu/families.h"
#include "backends/cpu/lines.h"
#include "backends/cpu/tuned_kernel.h"
#include "backends/reference/quantized_softmax.h"
#include "validator/ir/attributes/normalization.h"

namespace assay::cpu {
namespace {

// The exponentials are computed once for the model.
class ByteSoftmax {
 public:
  explicit ByteSoftmax(const NodeView& node)
      : table_(node.attrs<SoftmaxAttributes>().beta,
               node.input(0).quantization.scale()),
        flip_(EncodingOf(node.input(0)).flip) {
    for (size_t distance = 0; distance < terms_.size(); ++distance)
      terms_[distance] = table_.Term(distance);
  }

  void Row(std::span<const uint8_t> input, uint8_t* output) const {
    uint8_t largest = 0;
    for (const uint8_t byte : input)
      largest = std::max<uint8_t>(largest, byte ^ flip_);
    int64_t sum = 0;
    for (const uint8_t byte : input) sum += terms_[largest - (byte ^ flip_)];
    const reference::SoftmaxReciprocal reciprocal(sum);
    // Most of a long row has too small a part in the sum to reach half a step.
    const int64_t negligible = sum >> 10;
    for (const uint8_t byte : input) {
      const int distance = largest - (byte ^ flip_);
      const int32_t share =
          terms_[distance] < negligible
              ? 0
              : reciprocal.Share(table_.exponentials[distance], 8);
      *output++ = std::min(share, 255) ^ flip_;
    }
  }

 private:
  reference::SoftmaxTable table_;
  std::array<int32_t, 256> terms_;
  uint8_t flip_;
};

class SoftmaxLayer {
 public:
  using Plan = LineBlock;

  SoftmaxLayer(const NodeView& node, Target target)
      : target_(target),
        form_{node.attrs<SoftmaxAttributes>().beta,
              node.kind() == OpKind::kLogSoftmax} {
    if (node.input(0).dtype != DataType::kFloat32) bytes_.emplace(node);
  }

  static Plan MakePlan(const Operands& operands, int /*threads*/) {
    const auto& attributes = operands.attrs<SoftmaxAttributes>();
    return LinesAlong(operands.output().dims, attributes.axis,
                      attributes.flatten);
  }

  absl::Status Run(const Plan& lines, KernelContext& context) const {
    const TensorView& input = context.input(0);
    const TensorView& output = context.output();
    const int64_t size = lines.length * lines.inner;
    return ForEachPart(
        context, lines.outer, 4 * kElementWork * size,
        [&](int64_t first, int64_t count) {
          if (!bytes_) {
            return Softmax(target_, form_, {count, lines.length, lines.inner},
                           input.as<const float>() + first * size,
                           output.as<float>() + first * size);
          }
          for (int64_t row = first; row < first + count; ++row) {
            bytes_->Row(
                input.elements<const uint8_t>().subspan(row * size, size),
                output.as<uint8_t>() + row * size);
          }
        });
  }

 private:
  Target target_;
  SoftmaxForm form_;
  std::optional<ByteSoftmax> bytes_;
};

absl::Status SupportsSoftmax(const NodeView& node) {
  const Tensor& input = node.input(0);
  if (!(node.attrs<SoftmaxAttributes>().beta > 0))
    return Decline("it takes only a beta above 0");
  if (input.dtype == node.output().dtype &&
      (input.dtype == DataType::kFloat32 ||
       (node.kind() == OpKind::kSoftmax && IsPlainBytes(input)))) {
    return absl::OkStatus();
  }
  return Decline("it takes only float32, and 8 bits without the logarithm");
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kSoftmax, SupportsSoftmax, Compile<SoftmaxLayer>},
    {OpKind::kLogSoftmax, SupportsSoftmax, Compile<SoftmaxLayer>},
};

}  // namespace

std::span<const KernelEntry> SoftmaxKernels() { return kKernels; }

}  // namespace assay::cpu
