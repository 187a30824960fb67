#include <algorithm>

#include "backends/cpu/families.h"
#include "backends/cpu/lines.h"
#include "backends/cpu/simd/elements.h"
#include "backends/cpu/simd/sums.h"
#include "backends/cpu/tuned_kernel.h"
#include "backends/reference/copy.h"
#include "validator/ir/attributes/reduction.h"

namespace assay::cpu {
namespace {

class ArgReduceLayer {
 public:
  using Plan = LineBlock;

  ArgReduceLayer(const NodeView& node, Target target)
      : target_(target),
        largest_(node.attrs<ArgReduceAttributes>().reduction ==
                 Reduction::kMax),
        widen_(
            node.input(0).dtype == DataType::kFloat32
                ? nullptr
                : CastLoop(target, node.input(0).dtype, DataType::kFloat32)) {}

  static Plan MakePlan(const Operands& operands, int /*threads*/) {
    return LinesAlong(operands.input(0).dims,
                      reference::LoadIntegers(operands.input(1))[0]);
  }

  size_t ScratchBytes(const Operands& operands) const {
    return (operands.output().count() +
            (widen_ != nullptr ? operands.input(0).count() : 0)) *
           sizeof(int32_t);
  }

  absl::Status Run(const Plan& lines, KernelContext& context) const {
    const TensorView& output = context.output();
    const bool widens = output.dtype == DataType::kInt64;
    const int64_t size = lines.length * lines.inner;
    int32_t* positions = (widens ? context.scratch() : output).as<int32_t>();
    RETURN_IF_ERROR(ForEachPart(
        context, lines.outer, kElementWork * size,
        [&](int64_t first, int64_t count) {
          if (widen_ == nullptr) {
            return FindExtremes(
                target_, largest_, {count, lines.length, lines.inner},
                context.input(0).as<const float>() + first * size,
                positions + first * lines.inner);
          }
          FindAmongBytes(
              {count, lines.length, lines.inner},
              context.input(0).data + first * size,
              context.scratch().as<float>() + output.count() + first * size,
              positions + first * lines.inner);
        }));
    if (widens) std::copy_n(positions, output.count(), output.as<int64_t>());
    return absl::OkStatus();
  }

 private:
  // As floats, a few lines at a time, which stay in cache.
  void FindAmongBytes(LineBlock lines, const std::byte* bytes, float* floats,
                      int32_t* positions) const {
    constexpr int64_t kElementsTogether = 4096;
    const int64_t size = lines.length * lines.inner;
    const int64_t step = DivideUp(kElementsTogether, size);
    for (int64_t first = 0; first < lines.outer; first += step) {
      const int64_t count = std::min(step, lines.outer - first);
      const std::byte* input = bytes + first * size;
      widen_(&input, count * size, reinterpret_cast<std::byte*>(floats));
      FindExtremes(target_, largest_, {count, lines.length, lines.inner},
                   floats, positions + first * lines.inner);
    }
  }

  Target target_;
  bool largest_;
  ElementLoop widen_;
};

absl::Status SupportsArgReduce(const NodeView& node) {
  const DataType type = node.input(0).dtype;
  if ((type == DataType::kFloat32 || kEightBitTypes.contains(type)) &&
      node.input(0).shape.rank() > 0 && node.input(1).is_constant() &&
      !node.attrs<ArgReduceAttributes>().last)
    return absl::OkStatus();
  return Decline(
      "it finds only the first extreme of float32 or 8 bits, on a constant "
      "axis");
}

}  // namespace

const KernelEntry kArgReduceKernel = {OpKind::kArgReduce, SupportsArgReduce,
                                      Compile<ArgReduceLayer>};

}  // namespace assay::cpu
