#include "validator/ir/attributes/recurrent.h"

#include <algorithm>
#include <utility>

#include "validator/formats/tflite/operator_reader.h"
#include "validator/formats/tflite/operators/families.h"

namespace assay::tflite {
namespace {

constexpr uint64_t kOptionalWeights = Slots({1, 5, 9, 10, 11, 12, 16, 17});
constexpr uint64_t kOptionalInLstm = kOptionalWeights | Slots({20, 21, 22, 23});

// A bidirectional LSTM lists its input, each direction's weights, each one's
// states, the second input, and each one's weights for that.
constexpr int kWeightsPerDirection = 17;
constexpr int kFirstState = 35;
constexpr int kSecondInput = 39;
constexpr uint64_t kOptionalInBidirectionalLstm =
    kOptionalWeights | kOptionalWeights << kWeightsPerDirection |
    Slots({39, 40, 41, 42, 43, 44, 45, 46, 47});

SequenceLayout LayoutOf(bool time_major) {
  return time_major ? SequenceLayout::kTimeMajor : SequenceLayout::kBatchMajor;
}

template <typename Table>
absl::Status SetAttributes(const Table& options, SequenceLayout layout,
                           Node& node) {
  RecurrentAttributes attributes = {
      .layout = layout, .asymmetric_inputs = options.asymmetric_inputs()};
  ASSIGN_OR_RETURN(attributes.activation,
                   OperatorReader::AnyActivation(options.activation()));
  if constexpr (requires { options.cell_clip(); }) {
    attributes.cell_clip = options.cell_clip();
    attributes.projection_clip = options.projection_clip();
  }
  node.attributes = attributes;
  return absl::OkStatus();
}

absl::Status CheckFullLstmArity(const Node& node) {
  if ((node.inputs.size() == 20 || node.inputs.size() == 24) &&
      node.outputs.size() == 1)
    return absl::OkStatus();
  return Fault(
      node.rule,
      "it has %d inputs and %d outputs, but takes 20 or 24 inputs and 1 output",
      node.inputs.size(), node.outputs.size());
}

absl::Status ImportBasicLstm(const OperatorReader& reader, Node& node) {
  node.kind = OpKind::kBasicLstm;
  if (reader.tensor(node.inputs[0]).dtype != DataType::kFloat32)
    node.rule = Rule::kQuantizedLstm;
  if (node.inputs.size() != 5 || node.outputs.size() != 4) {
    return Fault(node.rule,
                 "it has %d inputs and %d outputs, but the basic kernel takes "
                 "5 inputs and 4 outputs",
                 node.inputs.size(), node.outputs.size());
  }
  if (node.inputs[basic_lstm::kOutputState] != kNoTensor)
    return absl::OkStatus();
  return Fault(Rule::kTfliteTensorIndex,
               "input 1 is -1, but the basic kernel needs it");
}

absl::Status ImportLstm(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options,
                   reader.Options<fb::Lstm>(fb::Options::Lstm));
  ASSIGN_OR_RETURN(const int basic,
                   reader.Enum("kernel_type", options->kernel(), 2));
  if (basic) return ImportBasicLstm(reader, node);
  RETURN_IF_ERROR(CheckFullLstmArity(node));
  if (reader.tensor(node.inputs[lstm::kInput]).dtype == DataType::kInt8) {
    node.rule = Rule::kQlstm;
  }
  return SetAttributes(*options, SequenceLayout::kOneStep, node);
}

absl::Status ImportSequenceLstm(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options,
                   reader.Options<fb::SequenceLstm>(fb::Options::SequenceLstm));
  RETURN_IF_ERROR(CheckFullLstmArity(node));
  return SetAttributes(*options, LayoutOf(options->time_major()), node);
}

absl::Status CheckMerging(const Node& node, bool merge_outputs) {
  if (node.outputs.size() == (merge_outputs ? 1 : 2)) return absl::OkStatus();
  return Fault(
      node.rule, "it has %d outputs, but takes %s", node.outputs.size(),
      merge_outputs ? "1 when they are merged" : "2 unless they are merged");
}

// A second input without weights of its own is what the backward direction
// reads in place of the first.
void ResolveSecondInput(int aux_input, int slot_count, Node& node) {
  const auto forward = std::span(node.inputs).first(slot_count);
  const auto backward = std::span(node.inputs).last(slot_count);
  const auto absent = [](TensorId id) { return id == kNoTensor; };
  if (absent(backward[aux_input]) ||
      !std::ranges::all_of(forward.subspan(aux_input + 1), absent) ||
      !std::ranges::all_of(backward.subspan(aux_input + 1), absent)) {
    return;
  }
  backward[0] = backward[aux_input];
  forward[aux_input] = backward[aux_input] = kNoTensor;
}

absl::Status ImportBidirectionalLstm(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options, reader.Options<fb::BidirectionalLstm>(
                                            fb::Options::BidirectionalLstm));
  RETURN_IF_ERROR(CheckMerging(node, options->merge_outputs()));
  const std::vector<TensorId> listed = node.inputs;
  node.inputs.assign(2 * lstm::kSlotCount, kNoTensor);
  for (const int direction : {0, 1}) {
    TensorId* slots = &node.inputs[direction * lstm::kSlotCount];
    slots[lstm::kInput] = listed[0];
    std::copy_n(&listed[1 + direction * kWeightsPerDirection],
                kWeightsPerDirection, slots + lstm::kWeights);
    std::copy_n(&listed[kFirstState + direction * 2], 2,
                slots + lstm::kOutputState);
    slots[lstm::kAuxInput] = listed[kSecondInput];
    std::copy_n(&listed[kSecondInput + 1 + direction * lstm::kGateCount],
                lstm::kGateCount, slots + lstm::kAuxWeights);
  }
  ResolveSecondInput(lstm::kAuxInput, lstm::kSlotCount, node);
  return SetAttributes(
      *options, LayoutOf(reader.has_options() && options->time_major()), node);
}

absl::Status ImportRnn(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options,
                   reader.Options<fb::Rnn>(fb::Options::Rnn));
  return SetAttributes(*options, SequenceLayout::kOneStep, node);
}

absl::Status ImportSequenceRnn(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options,
                   reader.Options<fb::SequenceRnn>(fb::Options::SequenceRnn));
  return SetAttributes(*options, LayoutOf(options->time_major()), node);
}

absl::Status ImportBidirectionalRnn(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options, reader.Options<fb::BidirectionalRnn>(
                                            fb::Options::BidirectionalRnn));
  RETURN_IF_ERROR(CheckMerging(node, options->merge_outputs()));
  const std::vector<TensorId> listed = std::exchange(node.inputs, {});
  for (const int slot : {0, 1, 2, 3, 4, 9, 10})
    node.inputs.push_back(listed[slot]);
  for (const int slot : {0, 5, 6, 7, 8, 9, 11})
    node.inputs.push_back(listed[slot]);
  ResolveSecondInput(rnn::kAuxInput, rnn::kSlotCount, node);
  return SetAttributes(*options, LayoutOf(options->time_major()), node);
}

absl::Status ImportSvdf(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options,
                   reader.Options<fb::Svdf>(fb::Options::Svdf));
  ASSIGN_OR_RETURN(const Activation activation,
                   reader.AnyActivation(options->activation()));
  node.attributes =
      SvdfAttributes{options->rank(), activation, options->asymmetric_inputs()};
  return absl::OkStatus();
}

constexpr OperatorRow kRows[] = {
    {"LSTM",
     OpKind::kLstm,
     Rule::kLstm,
     {5, 24},
     {1, 4},
     ImportLstm,
     {},
     kOptionalInLstm},
    {"UNIDIRECTIONAL_SEQUENCE_LSTM",
     OpKind::kLstm,
     Rule::kSequenceLstm,
     {20, 24},
     1,
     ImportSequenceLstm,
     {},
     kOptionalInLstm},
    {"BIDIRECTIONAL_SEQUENCE_LSTM",
     OpKind::kBidirectionalLstm,
     Rule::kSequenceLstm,
     48,
     {1, 2},
     ImportBidirectionalLstm,
     {},
     kOptionalInBidirectionalLstm},
    {"RNN", OpKind::kRnn, Rule::kRnn, 5, 1, ImportRnn},
    {"UNIDIRECTIONAL_SEQUENCE_RNN", OpKind::kRnn, Rule::kRnn, 5, 1,
     ImportSequenceRnn},
    {"BIDIRECTIONAL_SEQUENCE_RNN",
     OpKind::kBidirectionalRnn,
     Rule::kRnn,
     12,
     {1, 2},
     ImportBidirectionalRnn,
     {},
     Slots({9, 10, 11})},
    {"SVDF",
     OpKind::kSvdf,
     Rule::kSvdf,
     5,
     1,
     ImportSvdf,
     {},
     Slots({svdf::kBias})},
};

}  // namespace

std::span<const OperatorRow> RecurrentRows() { return kRows; }

}  // namespace assay::tflite
