// Sums and extremes of plain integers, such as the count of a mask.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <type_traits>

#include "backends/cpu/families.h"
#include "backends/cpu/reduction_passes.h"
#include "backends/cpu/tuned_kernel.h"
#include "validator/ir/attributes/reduction.h"
#include "validator/ops/scaled_forms.h"

namespace assay::cpu {
namespace {

using enum Reduction;

template <typename T, typename Combine>
class IntegerReduceLayer : public ReductionInPasses {
 public:
  explicit IntegerReduceLayer(T start, Combine /*combine*/) : start_(start) {}

  absl::Status Run(const Plan& passes, KernelContext& context) const {
    return RunPasses<T>(
        passes, context,
        [&](bool /*is_first*/, LineBlock lines, const T* from, T* to) {
          for (int64_t i = 0; i < lines.outer; ++i) {
            FoldRows(from + i * lines.length * lines.inner, lines.length,
                     lines.inner, to + i * lines.inner);
          }
        });
  }

 private:
  void FoldRows(const T* from, int64_t rows, int64_t width, T* to) const {
    if (width == 1) {
      *to = std::reduce(from, from + rows, start_, Combine());
      return;
    }
    std::fill_n(to, width, start_);
    for (int64_t row = 0; row < rows; ++row)
      std::transform(to, to + width, from + row * width, to, Combine());
  }

  T start_;
};

template <typename T>
std::unique_ptr<Kernel> CompileFor(Reduction reduction) {
  using Limits = std::numeric_limits<T>;
  // Sums wrap.
  using Unsigned = std::make_unsigned_t<T>;
  if (reduction == kSum)
    return MakeKernel(IntegerReduceLayer(Unsigned{0}, std::plus<Unsigned>()));
  if (reduction == kMax || reduction == kAny) {
    return MakeKernel(IntegerReduceLayer(
        Limits::min(), [](T a, T b) { return std::max(a, b); }));
  }
  return MakeKernel(
      IntegerReduceLayer(reduction == kAll ? T{1} : Limits::max(),
                         [](T a, T b) { return std::min(a, b); }));
}

absl::Status SupportsIntegerReduce(const NodeView& node) {
  const DataType type = node.input(0).dtype;
  const Reduction reduction = node.attrs<ReduceAttributes>().reduction;
  const bool is_tuned =
      type == DataType::kBool
          ? reduction == kAny || reduction == kAll
          : (kIndexTypes | kEightBitTypes).contains(type) &&
                !UsesScales(node) &&
                (reduction == kSum || reduction == kMax || reduction == kMin);
  if (!is_tuned)
    return Decline("it lacks this reduction of %s", TypeName(type));
  return node.input(1).is_constant() ? absl::OkStatus()
                                     : Decline("its axes are not known ahead");
}

std::unique_ptr<Kernel> CompileIntegerReduce(const NodeView& node,
                                             Target /*target*/) {
  const DataType type = node.input(0).dtype;
  const auto compile = type == DataType::kInt64   ? CompileFor<int64_t>
                       : type == DataType::kInt32 ? CompileFor<int32_t>
                       : type == DataType::kInt8  ? CompileFor<int8_t>
                                                  : CompileFor<uint8_t>;
  return compile(node.attrs<ReduceAttributes>().reduction);
}

}  // namespace

const KernelEntry kIntegerReduceKernel = {
    OpKind::kReduce, SupportsIntegerReduce, CompileIntegerReduce};

}  // namespace assay::cpu
