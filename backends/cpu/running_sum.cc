#include <cstdint>

#include "backends/cpu/families.h"
#include "backends/cpu/lines.h"
#include "backends/cpu/tuned_kernel.h"
#include "validator/ir/attributes/reduction.h"
#include "validator/ir/elements.h"

namespace assay::cpu {
namespace {

// Of `length` rows of `width`, which are `step` apart. Integers wrap.
template <typename T>
void AddUp(const T* input, int64_t length, int64_t width, int64_t step,
           bool exclusive, T* output) {
  for (int64_t i = 0; i < width; ++i)
    output[i] = exclusive ? 0 : T{0} + input[i];
  if (width == 1) {
    T sum = *output;
    for (int64_t row = 1; row < length; ++row)
      output[row * step] = sum += input[(row - exclusive) * step];
    return;
  }
  for (int64_t row = 1; row < length; ++row) {
    const T* terms = input + (row - exclusive) * step;
    T* sums = output + row * step;
    for (int64_t i = 0; i < width; ++i) sums[i] = sums[i - step] + terms[i];
  }
}

template <typename T>
absl::Status RunCumSum(KernelContext& context) {
  const auto& attributes = context.attrs<CumSumAttributes>();
  const TensorView& axis = context.input(1);
  const LineBlock lines =
      LinesAlong(context.output().dims, LoadInteger(axis.dtype, axis.data, 0));
  const int64_t size = lines.length * lines.inner;
  const int64_t start = attributes.reverse ? size - lines.inner : 0;
  return ForEachPart(
      context, lines.outer, kElementWork * size,
      [&](int64_t first, int64_t count) {
        for (int64_t i = first; i < first + count; ++i) {
          AddUp(context.input(0).as<const T>() + i * size + start, lines.length,
                lines.inner, attributes.reverse ? -lines.inner : lines.inner,
                attributes.exclusive,
                context.output().as<T>() + i * size + start);
        }
      });
}

absl::Status SupportsCumSum(const NodeView& node) {
  const DataType type = node.output().dtype;
  if (node.attrs<CumSumAttributes>().reduction != Reduction::kSum ||
      (type != DataType::kFloat32 && !kIndexTypes.contains(type)))
    return Decline("it takes only sums of float32, int32 and int64");
  if (node.output().shape.rank() == 0 || !node.input(1).is_constant() ||
      !node.input(1).shape.ElementCount().is(1))
    return Decline("its axis is not known ahead");
  return absl::OkStatus();
}

std::unique_ptr<Kernel> CompileCumSum(const NodeView& node, Target /*target*/) {
  const DataType type = node.output().dtype;
  return MakePlainKernel(type == DataType::kFloat32 ? RunCumSum<float>
                         : type == DataType::kInt32 ? RunCumSum<uint32_t>
                                                    : RunCumSum<uint64_t>);
}

}  // namespace

const KernelEntry kCumSumKernel = {OpKind::kCumSum, SupportsCumSum,
                                   CompileCumSum};

}  // namespace assay::cpu
