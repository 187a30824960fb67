#include <algorithm>
#include <cmath>
#include <functional>

#include "backends/cpu/families.h"
#include "backends/cpu/lines.h"
#include "backends/cpu/simd/sums.h"
#include "backends/cpu/tuned_kernel.h"
#include "validator/ir/attributes/normalization.h"

namespace assay::cpu {
namespace {

class L2NormLayer {
 public:
  using Plan = LineBlock;

  L2NormLayer(const NodeView& node, Target target)
      : target_(target), attrs_(node.attrs<L2NormAttributes>()) {}

  Plan MakePlan(const Operands& operands, int /*threads*/) const {
    return LinesAlong(operands.output().dims, attrs_.axis);
  }

  size_t ScratchBytes(const Operands& operands) const {
    const Plan lines = MakePlan(operands, 1);
    return lines.outer * lines.inner * sizeof(float);
  }

  absl::Status Run(const Plan& lines, KernelContext& context) const {
    const int64_t size = lines.length * lines.inner;
    return ForEachPart(context, lines.outer, kElementWork * size,
                       [&](int64_t first, int64_t count) {
                         for (int64_t i = first; i < first + count; ++i) {
                           Normalize(
                               context.input(0).as<const float>() + i * size,
                               lines.length, lines.inner,
                               context.scratch().as<float>() + i * lines.inner,
                               context.output().as<float>() + i * size);
                         }
                       });
  }

 private:
  // Each of `width` columns.
  void Normalize(const float* input, int64_t rows, int64_t width, float* gains,
                 float* output) const {
    FoldLines(target_, Fold::kSumOfSquares, 0, {1, rows, width}, input, gains);
    for (int64_t i = 0; i < width; ++i) {
      const float length = std::max(std::sqrt(gains[i]), attrs_.epsilon);
      gains[i] = length == 0 ? 0 : 1 / length;
    }
    if (width == 1)
      return Standardize(target_, 0, *gains, 0, input, rows, output);
    for (int64_t row = 0; row < rows; ++row) {
      std::transform(gains, gains + width, input + row * width,
                     output + row * width, std::multiplies());
    }
  }

  Target target_;
  L2NormAttributes attrs_;
};

absl::Status SupportsL2Norm(const NodeView& node) {
  if (node.output().dtype == DataType::kFloat32 &&
      node.output().shape.rank() > 0 &&
      node.attrs<L2NormAttributes>().order == 2)
    return absl::OkStatus();
  return Decline("it takes only the Euclidean length of float32");
}

}  // namespace

const KernelEntry kL2NormKernel = {OpKind::kL2Norm, SupportsL2Norm,
                                   Compile<L2NormLayer>};

}  // namespace assay::cpu
