#ifndef ASSAY_VALIDATOR_PASSES_OPERATORS_H_
#define ASSAY_VALIDATOR_PASSES_OPERATORS_H_

#include <optional>

#include "validator/ir/graph.h"
#include "validator/ir/limits.h"
#include "validator/passes/inference.h"
#include "validator/passes/symbols.h"
#include "validator/report/findings.h"

namespace assay {

struct OperatorFacts {
  // With a symbol for each open extent of an input.
  GraphFacts any_request;
  // If the model is valid and leaves input shapes open: on those that it
  // states, or else with 1 for each open extent, if that fits.
  std::optional<GraphFacts> stated_request;
};

// Checks every operator, and warns of those that cannot be checked. Names the
// open axes of the outputs in the model's own symbols.
OperatorFacts CheckOperators(Graph& graph, const InputSymbols& symbols,
                             const Limits& limits, Findings& findings);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_PASSES_OPERATORS_H_
