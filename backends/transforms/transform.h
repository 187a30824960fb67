#ifndef ASSAY_BACKENDS_TRANSFORMS_TRANSFORM_H_
#define ASSAY_BACKENDS_TRANSFORMS_TRANSFORM_H_

#include "backends/backend.h"
#include "backends/runtime/constants.h"
#include "validator/ir/graph.h"
#include "validator/ir/limits.h"

namespace assay {

// Rewrites a runnable graph into one that gives the same results, but for
// rounding, and is faster on `backends`. Takes time linear in the graph, and
// reads no weights: the large constants that it makes have no data yet, and
// follow from the nodes that it returns.
DeferredNodes Transform(Graph& graph, const BackendChain& backends,
                        const Limits& limits);

}  // namespace assay

#endif  // ASSAY_BACKENDS_TRANSFORMS_TRANSFORM_H_
