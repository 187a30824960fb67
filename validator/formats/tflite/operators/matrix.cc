#include "validator/ir/attributes/matrix.h"

#include "validator/formats/tflite/operator_reader.h"
#include "validator/formats/tflite/operators/families.h"
#include "validator/formats/tflite/operators/layer_options.h"

namespace assay::tflite {
namespace {

// With shuffled weights, a second output is scratch memory for LiteRT's kernel.
absl::Status DropWorkspace(bool shuffled_weights, Node& node) {
  const size_t needed = shuffled_weights ? 2 : 1;
  if (node.outputs.size() != needed) {
    return Fault(node.rule, "it has %d outputs, but with %s weights it has %d",
                 node.outputs.size(), shuffled_weights ? "shuffled" : "plain",
                 needed);
  }
  node.outputs.resize(1);
  return absl::OkStatus();
}

absl::Status ImportFullyConnected(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options, reader.Options<fb::FullyConnected>(
                                            fb::Options::FullyConnected));
  if (SizeOf(options->quantization_spec()) > 0)
    return Unsupported("its weights follow a custom quantization scheme");
  ASSIGN_OR_RETURN(
      const int weights_format,
      OperatorReader::Enum("weights_format", options->weights_format(), 2));
  FullyConnectedAttributes attributes = {
      .keep_rank = options->keep_rank(),
      .asymmetric_inputs = options->asymmetric_inputs(),
      .shuffled_weights = weights_format == 1};
  const bool hybrid =
      kFloatTypes.contains(reader.tensor(node.inputs[0]).dtype) &&
      kIntegerTypes.contains(reader.tensor(node.inputs[1]).dtype);
  ASSIGN_OR_RETURN(
      attributes.activation,
      hybrid ? OperatorReader::AnyActivation(options->activation())
             : OperatorReader::ClampActivation(options->activation()));
  ASSIGN_OR_RETURN(attributes.sum_type, ReadSumType(options->bias_type()));
  node.attributes = attributes;
  return DropWorkspace(attributes.shuffled_weights, node);
}

absl::Status ImportBatchMatMul(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options,
                   reader.Options<fb::BatchMatMul>(fb::Options::BatchMatMul));
  node.attributes =
      MatMulAttributes{.transpose_a = options->transpose_a(),
                       .transpose_b = options->transpose_b(),
                       .asymmetric_inputs = options->asymmetric_inputs()};
  return absl::OkStatus();
}

constexpr OperatorRow kRows[] = {
    {"FULLY_CONNECTED", OpKind::kFullyConnected, Rule::kFullyConnected,
     Arity(2, 3), Arity(1, 2), ImportFullyConnected, OperandLimits(),
     Slots({2})},
    {"BATCH_MATMUL", OpKind::kMatMul, Rule::kBatchMatmul, 2, 1,
     ImportBatchMatMul},
};

}  // namespace

std::span<const OperatorRow> MatrixRows() { return kRows; }

}  // namespace assay::tflite
