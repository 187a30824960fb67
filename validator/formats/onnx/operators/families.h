#ifndef ASSAY_VALIDATOR_FORMATS_ONNX_OPERATORS_FAMILIES_H_
#define ASSAY_VALIDATOR_FORMATS_ONNX_OPERATORS_FAMILIES_H_

#include <span>
#include <string_view>

#include "absl/status/status.h"
#include "validator/formats/onnx/node_reader.h"
#include "validator/ir/graph.h"
#include "validator/report/rule.h"

namespace assay::onnx {

// How one operator of the default domain, in all of its versions, becomes a
// node.
struct OperatorRow {
  const char* name;
  OpKind kind;
  Rule rule;
  // Sets the node's attributes, and puts its operands in the order that the
  // kind documents. May choose another kind or rule. Null if there is nothing
  // to do. The node arrives with the file's operands, which fit the operator's
  // signature: an omitted input is kNoTensor or missing at the end, and an
  // omitted output is an unnamed tensor or missing at the end.
  absl::Status (*import)(NodeReader& reader, Node& node) = nullptr;
};

// Null if Assay knows no more of the operator than its signature.
const OperatorRow* FindRow(std::string_view name);

std::span<const OperatorRow> ElementwiseRows();
std::span<const OperatorRow> ReductionRows();
std::span<const OperatorRow> ConversionRows();
std::span<const OperatorRow> LinearQuantizationRows();
std::span<const OperatorRow> LinearAlgebraRows();
std::span<const OperatorRow> ConvolutionRows();
std::span<const OperatorRow> PoolingRows();
std::span<const OperatorRow> MatrixRows();
std::span<const OperatorRow> UnfoldingRows();
std::span<const OperatorRow> ShapeRows();
std::span<const OperatorRow> MovementRows();
std::span<const OperatorRow> CroppingRows();
std::span<const OperatorRow> IndexingRows();
std::span<const OperatorRow> NormalizationRows();
std::span<const OperatorRow> AttentionRows();
std::span<const OperatorRow> LossRows();
std::span<const OperatorRow> RecurrentRows();
std::span<const OperatorRow> ResampleRows();
std::span<const OperatorRow> DetectionRows();
std::span<const OperatorRow> SpectrumRows();
std::span<const OperatorRow> RandomRows();
std::span<const OperatorRow> TextRows();
std::span<const OperatorRow> ControlFlowRows();

}  // namespace assay::onnx

#endif  // ASSAY_VALIDATOR_FORMATS_ONNX_OPERATORS_FAMILIES_H_
