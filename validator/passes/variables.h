#ifndef ASSAY_VALIDATOR_PASSES_VARIABLES_H_
#define ASSAY_VALIDATOR_PASSES_VARIABLES_H_

#include <cstdint>
#include <optional>

#include "validator/ir/graph.h"
#include "validator/report/findings.h"

namespace assay {

// Resource variables are assigned before they are read, and keep one type.
// `graph` has no other fault.
void CheckVariables(const Graph& graph, Findings& findings);

// The first node that leaves something behind for a later run. A variable that
// is only initialized does not count.
std::optional<Location> FindState(const Graph& graph);

// A node of the main graph that fails in every request, as state starts fresh.
std::optional<int32_t> FindReadBeforeAssignment(const Graph& graph);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_PASSES_VARIABLES_H_
