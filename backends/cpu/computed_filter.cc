// A convolution whose filter is computed, as in StyleGAN, is packed anew in
// each run.

#include <memory>

#include "backends/cpu/arithmetic.h"
#include "backends/cpu/families.h"
#include "backends/cpu/layers.h"
#include "backends/cpu/tuned_kernel.h"
#include "backends/reference/temporary_memory.h"
#include "validator/ir/attributes/convolution.h"

namespace assay::cpu {
namespace {

// With fewer, the padding of a panel would outweigh the filter.
constexpr int64_t kLeastOutputs = 16;

absl::Status SupportsComputedFilter(const NodeView& node) {
  const Tensor& filter = node.input(kLayerWeights);
  if (filter.is_constant() || filter.dtype != DataType::kFloat32 ||
      !filter.shape.is_static() || filter.shape.ElementCount().is(0) ||
      node.attrs<ConvAttributes>().groups != 1)
    return Decline("it takes only a computed float filter with one group");
  RETURN_IF_ERROR(SupportsArithmetic(node));
  RETURN_IF_ERROR(SupportsFilter(node));
  if (WeightsOf(node, 0).outputs < kLeastOutputs)
    return Decline("it has too few outputs");
  return absl::OkStatus();
}

absl::Status PackAndRun(Target target, KernelContext& context) {
  const TensorView& filter = context.input(kLayerWeights);
  // A bias for each weight at most, and less than as much padding.
  RETURN_IF_ERROR(reference::ChargeTemporary(
      context, ByteSize(DataType::kFloat32, 4 * filter.count())));
  Weights weights = WeightsOf(context.node(), 0);
  weights.data = filter.data;
  weights.biases =
      context.has_input(kLayerBias) ? context.input(kLayerBias).data : nullptr;
  weights.is_constant = false;
  const std::unique_ptr<Kernel> kernel =
      MakeGemmLayer(context.node(), weights, target);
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
