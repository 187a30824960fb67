// A convolution whose filter is computed, as in StyleGAN, is packed anew in
// each run.

#include <memory>

#include "backends/cpu/arithmetic.h"
#include "backends/cpu/families.h"
#include "backends/cpu/layers.h"
#include "backends/cpu/simd/gemm.h"
#include "backends/cpu/tuned_kernel.h"
#include "backends/reference/temporary_memory.h"
#include "base/saturating.h"

namespace assay::cpu {
namespace {

absl::Status SupportsComputedFilter(const NodeView& node) {
  const Tensor& filter = node.input(kLayerWeights);
  if (filter.is_constant() || filter.dtype != DataType::kFloat32 ||
      !filter.shape.is_static() || filter.shape.ElementCount().is(0))
    return Decline("it takes only a computed float filter of fixed shape");
  RETURN_IF_ERROR(SupportsArithmetic(node));
  return SupportsFilter(node);
}

absl::Status PackAndRun(Target target, KernelContext& context) {
  const TensorView& filter = context.input(kLayerWeights);
  const int64_t channels = context.input(kLayerInput).dims.back();
  if (channels == 0) return DataError("its input has no channels");
  Weights weights = WeightsOf(context.node(), channels);
  // Each output has a bias, and each group is padded to whole panels.
  RETURN_IF_ERROR(reference::ChargeTemporary(
      context,
      ByteSize(DataType::kFloat32,
               SaturatingMul(weights.taps() * weights.channels + 1,
                             weights.outputs +
                                 weights.groups * MaxPanelColumns(target)))));
  weights.data = filter.data;
  weights.biases =
      context.has_input(kLayerBias) ? context.input(kLayerBias).data : nullptr;
  weights.is_constant = false;
  const std::unique_ptr<Kernel> kernel =
      MakeUntransformedLayer(context.node(), weights, target);
  ASSIGN_OR_RETURN(const std::unique_ptr<BoundKernel> bound,
                   kernel->Bind(context));
  return bound->Run(context);
}

std::unique_ptr<Kernel> CompileComputedFilter(const NodeView& /*node*/,
                                              Target target) {
  return MakePlainKernel(
      [target](KernelContext& context) { return PackAndRun(target, context); });
}

}  // namespace

const KernelEntry kComputedFilterKernel = {
    OpKind::kConv, SupportsComputedFilter, CompileComputedFilter};

}  // namespace assay::cpu
