#ifndef ASSAY_VALIDATOR_PASSES_PASSES_H_
#define ASSAY_VALIDATOR_PASSES_PASSES_H_

// Checks on a whole imported graph. Each marks what it finds broken as faulty,
// and passes over what is marked, so that one fault gives one finding.

#include "validator/ir/graph.h"
#include "validator/ir/limits.h"
#include "validator/report/findings.h"

namespace assay {

// Each tensor on its own: size, data and quantization.
void CheckTensors(Graph& graph, Findings& findings);

// Calls between subgraphs: range, cycles and depth. Sets Subgraph::reachable.
// Afterwards, following the calls of sound nodes is safe to do by recursion.
void CheckCalls(Graph& graph, const Limits& limits, Findings& findings);

// Each tensor is written once, before it is read. An empty one that nothing
// writes becomes a constant.
void CheckDataflow(Graph& graph, Findings& findings);

// Warns of results and inputs that nothing uses.
void CheckDangling(const Graph& graph, Findings& findings);

// Warns of NaN and infinite constants. Reads them all.
void CheckWeights(const Graph& graph, Findings& findings);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_PASSES_PASSES_H_
