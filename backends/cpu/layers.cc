#include "backends/cpu/layers.h"

#include <map>
#include <mutex>

#include "backends/cpu/families.h"
#include "backends/reference/layer_parameters.h"
#include "validator/ir/attributes/convolution.h"
#include "validator/ir/attributes/matrix.h"

namespace assay::cpu {
namespace {

// A single channel with a wide window is better off as dot products. Bytes are
// stacked by the rows of one image.
bool IsDepthwise(const Weights& weights) {
  constexpr int64_t kWideWindow = 32;
  return weights.channels == 1 && weights.groups == weights.outputs &&
         (weights.is_float() ? weights.groups > 1 || weights.width < kWideWindow
                             : weights.depth == 1);
}

std::unique_ptr<Kernel> OverResidual(const NodeView& node,
                                     std::unique_ptr<Kernel> kernel) {
  if (reference::HasResidual(node))
    kernel->set_overwritable_input(kLayerResidual);
  return kernel;
}

std::unique_ptr<Kernel> CompileForChannels(const NodeView& node,
                                           int64_t channels, Target target) {
  const Weights weights = WeightsOf(node, channels);
  if (IsDepthwise(weights)) {
    return MakeDepthwiseLayer(node, weights, target);
  }
  if (SuitsBytePatches(node, weights, target))
    return MakeByteWinogradLayer(node, weights, target);
  const std::optional<double> share = ClippedShare(node, weights);
  const std::optional<PatchShape> shape =
      BestPatchShape(node, weights, share.value_or(1));
  if (share && !shape) return MakeClippedLayer(node, weights, target);
  return OverResidual(node,
                      shape ? MakeWinogradLayer(node, weights, *shape, target)
                            : MakeGemmLayer(node, weights, target));
}

// The packing depends on the groups, and so on the input's channels. Where only
// a request tells those, weights are packed when each number is first seen.
class LateConvolution final : public Kernel {
 public:
  LateConvolution(const NodeView& node, Target target)
      : node_(node), target_(target) {}

  absl::StatusOr<std::unique_ptr<BoundKernel>> Bind(
      const Operands& operands) const override {
    const int64_t channels = operands.input(0).dims.back();
    if (channels == 0) return DataError("its input has no channels");
    const std::lock_guard lock(mutex_);
    std::unique_ptr<Kernel>& kernel = kernels_[channels];
    if (kernel == nullptr)
      kernel = CompileForChannels(node_, channels, target_);
    return kernel->Bind(operands);
  }

 private:
  NodeView node_;
  Target target_;
  mutable std::mutex mutex_;
  mutable std::map<int64_t, std::unique_ptr<Kernel>> kernels_;
};

std::unique_ptr<Kernel> CompileConvolution(const NodeView& node,
                                           Target target) {
  const Shape& input = node.input(0).shape;
  const int64_t channels =
      input.has_rank() ? input.dims().back().value_or(0) : 0;
  if (channels == 0 && node.attrs<ConvAttributes>().groups == 0)
    return std::make_unique<LateConvolution>(node, target);
  return CompileForChannels(node, channels, target);
}

absl::Status SupportsFullyConnected(const NodeView& node) {
  if (node.attrs<FullyConnectedAttributes>().shuffled_weights)
    return Decline("it takes no shuffled weights");
  return SupportsWeights(node);
}

absl::Status SupportsConstantMatMul(const NodeView& node) {
  if (node.attrs<MatMulAttributes>().transpose_a ||
      node.input(1).shape.rank() != 2)
    return Decline("it is no fully connected layer");
  return SupportsWeights(node);
}

std::unique_ptr<Kernel> CompileFullyConnected(const NodeView& node,
                                              Target target) {
  return OverResidual(node, MakeGemmLayer(node, WeightsOf(node, 0), target));
}

}  // namespace

std::unique_ptr<Kernel> MakeUntransformedLayer(const NodeView& node,
                                               const Weights& weights,
                                               Target target) {
  return IsDepthwise(weights) ? MakeDepthwiseLayer(node, weights, target)
                              : MakeGemmLayer(node, weights, target);
}

const KernelEntry kConvolutionKernel = {OpKind::kConv, SupportsConvolution,
                                        CompileConvolution};
const KernelEntry kFullyConnectedKernel = {
    OpKind::kFullyConnected, SupportsFullyConnected, CompileFullyConnected};
const KernelEntry kConstantMatMulKernel = {
    OpKind::kMatMul, SupportsConstantMatMul, CompileFullyConnected};
const KernelEntry kIntegerConvolutionKernel = {
    OpKind::kIntegerConv, SupportsConvolution, CompileConvolution};
const KernelEntry kIntegerMatMulKernel = {
    OpKind::kIntegerMatMul, SupportsConstantMatMul, CompileFullyConnected};

}  // namespace assay::cpu
