#include <algorithm>
#include <array>
#include <functional>
#include <span>

#include "backends/cpu/bytes.h"
#include "backends/cpu/families.h"
#include "backends/cpu/simd/unary.h"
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

// Calls `compute(input, rows, width, output)` for runs of rows.
template <typename T, typename Compute>
std::unique_ptr<Kernel> RowKernel(Compute compute) {
  return MakePlainKernel([=](KernelContext& context) {
    const TensorView& output = context.output();
    const int64_t width = output.dims.back();
    return ForEachPart(context, output.count() / width,
                       4 * kElementWork * width,
                       [&](int64_t row, int64_t rows) {
                         compute(context.input(0).as<const T>() + row * width,
                                 rows, width, output.as<T>() + row * width);
                       });
  });
}

absl::Status SupportsSoftmax(const NodeView& node) {
  if (!node.attrs<SoftmaxAttributes>().IsAlongLastAxis(node.input(0).shape))
    return Decline("it works only along the last axis");
  const Tensor& input = node.input(0);
  if (input.dtype == node.output().dtype &&
      (input.dtype == DataType::kFloat32 || IsPlainBytes(input))) {
    return absl::OkStatus();
  }
  return Decline("it takes only float32 and 8 bits");
}

std::unique_ptr<Kernel> CompileSoftmax(const NodeView& node, Target target) {
  if (node.input(0).dtype == DataType::kFloat32) {
    return RowKernel<float>(
        std::bind_front(Softmax, target, node.attrs<SoftmaxAttributes>().beta));
  }
  return RowKernel<uint8_t>(
      [softmax = ByteSoftmax(node)](const uint8_t* input, int64_t rows,
                                    size_t width, uint8_t* output) {
        for (int64_t row = 0; row < rows; ++row)
          softmax.Row({input + row * width, width}, output + row * width);
      });
}

}  // namespace

const KernelEntry kSoftmaxKernel = {OpKind::kSoftmax, SupportsSoftmax,
                                    CompileSoftmax};

}  // namespace assay::cpu
