#ifndef ASSAY_BACKENDS_RUNTIME_BATCH_SLICING_H_
#define ASSAY_BACKENDS_RUNTIME_BATCH_SLICING_H_

// A batch of large images outgrows the caches where a single one does not. So a
// chain of operators that treat each item of a batch on its own is run on one
// item after the other.

#include <span>

#include "backends/tensor_view.h"
#include "validator/ir/node_view.h"

namespace assay {

// Whether a node gives the same results on each index of its one output's first
// axis, and gains from it. The views have the shapes of the whole batch.
bool SuitsSlicing(const NodeView& node, std::span<const TensorView> inputs,
                  const TensorView& output);

// Whether the same index of that node's `input`-th operand goes with each.
bool IsSliced(const NodeView& node, int input, const TensorView& operand,
              const TensorView& output);

}  // namespace assay

#endif  // ASSAY_BACKENDS_RUNTIME_BATCH_SLICING_H_
