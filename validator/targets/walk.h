#ifndef ASSAY_VALIDATOR_TARGETS_WALK_H_
#define ASSAY_VALIDATOR_TARGETS_WALK_H_

#include "absl/functional/function_ref.h"
#include "validator/ir/node_view.h"
#include "validator/report/findings.h"

// Each visits only what an entry point can reach, in the file's order.

namespace assay {

void ForEachSubgraph(
    const Graph& graph,
    absl::FunctionRef<void(const Subgraph&, const Location&)> visit);

void ForEachOperator(
    const Graph& graph,
    absl::FunctionRef<void(const NodeView&, const Location&)> visit);

// Visits once each tensor that an operator or a caller reads or writes.
void ForEachOperand(
    const Graph& graph,
    absl::FunctionRef<void(const Tensor&, const Location&)> visit);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_TARGETS_WALK_H_
