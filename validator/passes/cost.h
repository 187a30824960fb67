#ifndef ASSAY_VALIDATOR_PASSES_COST_H_
#define ASSAY_VALIDATOR_PASSES_COST_H_

#include <cstdint>

#include "validator/ir/graph.h"
#include "validator/passes/inference.h"

namespace assay {

// Of one run of the main graph. A loop counts one turn, and a choice its
// cheapest branch.
struct Cost {
  int64_t macs = 0;
  int64_t peak_activation_bytes = 0;
  // Something was left uncounted.
  bool lower_bound = false;
};

// `graph` is valid.
Cost EstimateCost(const Graph& graph, const GraphFacts& facts);

// Elements of the constants that operators read. One that is shared counts
// once.
int64_t CountParameters(const Graph& graph);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_PASSES_COST_H_
