#ifndef ASSAY_BACKENDS_CPU_LAYERS_H_
#define ASSAY_BACKENDS_CPU_LAYERS_H_

#include <memory>
#include <optional>

#include "backends/cpu/simd/target.h"
#include "backends/cpu/simd/winograd.h"
#include "backends/cpu/weights.h"
#include "backends/kernel.h"

namespace assay::cpu {

// The algorithms for a layer with weights. layers.cc chooses between them.

// Takes every layer.
std::unique_ptr<Kernel> MakeGemmLayer(const NodeView& node,
                                      const Weights& weights, Target target);

// Takes a convolution with one input and one output channel in each group.
std::unique_ptr<Kernel> MakeDepthwiseLayer(const NodeView& node,
                                           const Weights& weights,
                                           Target target);

// The better of those two, which are quick to pack.
std::unique_ptr<Kernel> MakeUntransformedLayer(const NodeView& node,
                                               const Weights& weights,
                                               Target target);

// For a dilated convolution that reads much padding: the share of its products
// that a clipped layer would take. Unset for any other.
std::optional<double> ClippedShare(const NodeView& node,
                                   const Weights& weights);
std::unique_ptr<Kernel> MakeClippedLayer(const NodeView& node,
                                         const Weights& weights, Target target);

// The patches that make a convolution fastest, unless it is best without, where
// it takes this `share` of its products.
std::optional<PatchShape> BestPatchShape(const NodeView& node,
                                         const Weights& weights, double share);
std::unique_ptr<Kernel> MakeWinogradLayer(const NodeView& node,
                                          const Weights& weights,
                                          PatchShape shape, Target target);

// Whether an 8-bit convolution is both exact and fastest in patches.
bool SuitsBytePatches(const NodeView& node, const Weights& weights,
                      Target target);
std::unique_ptr<Kernel> MakeByteWinogradLayer(const NodeView& node,
                                              const Weights& weights,
                                              Target target);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_LAYERS_H_
