#ifndef ASSAY_VALIDATOR_PASSES_EXAMPLE_SIZES_H_
#define ASSAY_VALIDATOR_PASSES_EXAMPLE_SIZES_H_

// Checks of a model with open extents on real sizes, once symbolic ones have
// shown no error.

#include <optional>

#include "validator/passes/inference.h"

namespace assay {

// On the input shapes that the file states.
GraphFacts CheckOnStatedShapes(const Graph& graph,
                               const GraphFacts& any_request,
                               const Limits& limits, Findings& findings);

// For a file that states none. Only warns if no size fits, since a sound model
// may need another. Returns the facts for open extents of 1, if those fit.
std::optional<GraphFacts> TryCommonSizes(const Graph& graph,
                                         const Limits& limits,
                                         Findings& findings);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_PASSES_EXAMPLE_SIZES_H_
