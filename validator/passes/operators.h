#ifndef ASSAY_VALIDATOR_PASSES_OPERATORS_H_
#define ASSAY_VALIDATOR_PASSES_OPERATORS_H_

#include <optional>

#include "validator/ir/graph.h"
#include "validator/ir/limits.h"
#include "validator/passes/inference.h"
#include "validator/report/findings.h"

namespace assay {

struct OperatorFacts {
  // With a symbol for each open extent of an input.
  GraphFacts any_request;
  // On the input shapes that the file states, if it leaves any open and is
  // valid.
  std::optional<GraphFacts> stated_request;
};

// Checks every operator, and warns of those that cannot be checked.
OperatorFacts CheckOperators(const Graph& graph, const Limits& limits,
                             Findings& findings);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_PASSES_OPERATORS_H_
