#ifndef ASSAY_VALIDATOR_BATCHING_BATCHING_H_
#define ASSAY_VALIDATOR_BATCHING_BATCHING_H_

#include <optional>
#include <string>

#include "validator/ir/graph.h"
#include "validator/ir/limits.h"
#include "validator/report/findings.h"

namespace assay {

struct BatchingObstacle {
  std::string reason;
  Location location;
};

// Empty if this is proved of the main graph: when requests that agree in all
// other extents are joined along the first axis and the run succeeds, each
// one's rows of the outputs are what it would get alone. What the proof does
// not know is an obstacle. `graph` is valid.
std::optional<BatchingObstacle> FindBatchingObstacle(const Graph& graph,
                                                     const Limits& limits);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_BATCHING_BATCHING_H_
