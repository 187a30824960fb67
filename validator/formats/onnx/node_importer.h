#ifndef ASSAY_VALIDATOR_FORMATS_ONNX_NODE_IMPORTER_H_
#define ASSAY_VALIDATOR_FORMATS_ONNX_NODE_IMPORTER_H_

#include <vector>

#include "validator/formats/onnx/messages.h"
#include "validator/formats/onnx/scope.h"

namespace assay::onnx {

// Adds the nodes of a graph or of a function's body to the scope's subgraph, in
// an order in which they can run. A constant result becomes a tensor, and a
// call its function's nodes.
void ImportNodes(const std::vector<NodeMessage>& nodes, Scope& scope);

}  // namespace assay::onnx

#endif  // ASSAY_VALIDATOR_FORMATS_ONNX_NODE_IMPORTER_H_
