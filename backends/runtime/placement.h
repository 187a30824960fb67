#ifndef ASSAY_BACKENDS_RUNTIME_PLACEMENT_H_
#define ASSAY_BACKENDS_RUNTIME_PLACEMENT_H_

// What stays on the host although a device could compute it.

#include <vector>

#include "validator/ir/graph.h"

namespace assay {

constexpr bool ReadsOnlyShape(OpKind kind) {
  return kind == OpKind::kShape || kind == OpKind::kRank ||
         kind == OpKind::kSize;
}

// For each node, whether it only computes with shapes.
std::vector<bool> FindShapeArithmetic(const Subgraph& subgraph);

// Whether an operand holds axes, positions or sizes. It never goes to a device:
// the kernel is bound with its data, and bound again when that changes.
bool IsGeometryOperand(OpKind kind, int input);

// For each node that is `on_device`, whether the transfers around it would cost
// more than the device saves. `is_called` tells that the subgraph's inputs and
// outputs are a host operator's.
std::vector<bool> FindCostlyIslands(const Subgraph& subgraph,
                                    const std::vector<bool>& on_device,
                                    bool is_called);

}  // namespace assay

#endif  // ASSAY_BACKENDS_RUNTIME_PLACEMENT_H_
