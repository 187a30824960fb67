#ifndef ASSAY_VALIDATOR_FORMATS_ONNX_GRAPH_IMPORTER_H_
#define ASSAY_VALIDATOR_FORMATS_ONNX_GRAPH_IMPORTER_H_

#include <optional>
#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "validator/formats/onnx/messages.h"
#include "validator/formats/onnx/model_context.h"
#include "validator/formats/onnx/scope.h"
#include "validator/ir/graph.h"

namespace assay::onnx {

// As subgraph 0, with the way to call it.
EntryPoint ImportMainGraph(const GraphMessage& graph, ModelContext& model);

struct NestedGraph {
  std::string_view attribute;
  const GraphMessage& graph;
};

// Makes each graph one of the node's subgraphs. All that any of them reads of
// `outer` becomes further inputs of each of them and of the node; returns how
// many. Without `input_types`, inputs have the types that they declare.
absl::StatusOr<int> ImportNestedGraphs(
    std::span<const NestedGraph> graphs,
    std::optional<std::span<const DataType>> input_types, Scope& outer,
    Node& node);

}  // namespace assay::onnx

#endif  // ASSAY_VALIDATOR_FORMATS_ONNX_GRAPH_IMPORTER_H_
