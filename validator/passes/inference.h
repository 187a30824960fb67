#ifndef ASSAY_VALIDATOR_PASSES_INFERENCE_H_
#define ASSAY_VALIDATOR_PASSES_INFERENCE_H_

#include <functional>
#include <vector>

#include "validator/ir/graph.h"
#include "validator/ir/limits.h"
#include "validator/report/findings.h"

namespace assay {

// What holds of one subgraph over all the ways that it is called. Empty for one
// that was never reached.
struct SubgraphFacts {
  // For each tensor.
  std::vector<Shape> shapes;
  // For each node, without its subgraphs.
  std::vector<Dim> macs;
};

// For each subgraph.
using GraphFacts = std::vector<SubgraphFacts>;

// Gives an entry point's input the shape to check the model on.
using InputShapeChoice = std::function<Shape(const Tensor& input)>;

// Runs each operator's check-and-infer function, from each entry point on.
// Linear in the size of the graph. Relies on all the passes of passes.h that
// find errors.
GraphFacts InferGraph(const Graph& graph, const InputShapeChoice& choose,
                      const Limits& limits, Findings& findings);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_PASSES_INFERENCE_H_
