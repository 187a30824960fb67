#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_RECURRENT_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_RECURRENT_H_

#include <cstdint>

#include "validator/ir/attributes/activation.h"

namespace assay {

enum class SequenceLayout : uint8_t {
  // [batch, features]
  kOneStep,
  // [steps, batch, features]
  kTimeMajor,
  // [batch, steps, features]
  kBatchMajor,
};

// kLstm: the operands of namespace lstm -> output.
// kRnn: the operands of namespace rnn -> output.
// kBidirectionalLstm, kBidirectionalRnn: all the operands of the forward
// direction, then all those of the backward one -> an output for each, or one
// that holds the features of both.
// The output has the input's layout. With a float input, 8-bit weights hold
// signed values, whichever type they are declared with.
struct RecurrentAttributes {
  SequenceLayout layout = SequenceLayout::kOneStep;
  // An integer LSTM always uses tanh.
  Activation activation = Activation::kNone;
  // With float input and integer weights, each row is quantized with a zero
  // point.
  bool asymmetric_inputs = false;
  // The largest magnitudes in an LSTM, or 0 for no bound.
  float cell_clip = 0;
  float projection_clip = 0;
};

// With b batch, i input features, c cells and o output features.
namespace lstm {

// A gate's operand is at its group's slot plus the gate.
enum Gate { kInputGate, kForgetGate, kCellGate, kOutputGate, kGateCount };

inline constexpr int kInput = 0;
// [c,i]. Without any operand of the input gate, that gate is 1 - forget (CIFG).
inline constexpr int kWeights = 1;
// [c,o], or [c] for a diagonal matrix.
inline constexpr int kRecurrentWeights = 5;
// [c], optional. The cell gate has none.
constexpr int PeepholeSlot(int gate) {
  return gate == kOutputGate ? 11 : 9 + gate;
}
// [c]
inline constexpr int kBias = 12;
// [o,c] and [o], optional.
inline constexpr int kProjection = 16;
inline constexpr int kProjectionBias = 17;
// Variables with b * o and b * c elements.
inline constexpr int kOutputState = 18;
inline constexpr int kCellState = 19;
// [c], optional: the gains of layer normalization.
inline constexpr int kNorm = 20;
// An optional second input with its own weights.
inline constexpr int kAuxInput = 24;
inline constexpr int kAuxWeights = 25;
inline constexpr int kSlotCount = 29;

// An int8 LSTM has one of two sets of intermediates. With 16-bit products: the
// sum of each gate, then the result before projection.
inline constexpr int kWideIntermediates = 5;
inline constexpr int kHiddenIntermediate = 4;
// With 8-bit products: the sum, the input's product and the state's product of
// each gate.
inline constexpr int kNarrowIntermediates = 12;
inline constexpr int kIntermediatesPerGate = 3;

}  // namespace lstm

// kBasicLstm: (input [b,i], output state [b,c], weights [4c,i+c], bias [4c],
// cell state [b,c]) -> (output, new cell state, input and output state side by
// side, the gates' sums). Its gates are ordered input, cell, forget, output. A
// state that is a variable is also updated.
namespace basic_lstm {
enum Input { kInput, kOutputState, kWeights, kBias, kCellState };
enum Output { kOutput, kNewCellState, kJoined, kSums };
}  // namespace basic_lstm

// With u units: weights [u,i], recurrent weights [u,u], bias [u], a variable
// [b,u], and an optional second input with its own weights.
namespace rnn {
enum Input {
  kInput,
  kWeights,
  kRecurrentWeights,
  kBias,
  kState,
  kAuxInput,
  kAuxWeights,
  kSlotCount
};
}  // namespace rnn

// kSvdf: (input [b,i], feature weights [f,i], time weights [f,m], bias [u]?,
// variable [b,f*m]) -> output [b,u]. Each of f filters remembers its last m
// responses, and a unit sums `rank` filters.
struct SvdfAttributes {
  int32_t rank = 1;
  // The int8 form only saturates.
  Activation activation = Activation::kNone;
  bool asymmetric_inputs = false;
};

namespace svdf {
enum Input { kInput, kFeatureWeights, kTimeWeights, kBias, kState };
}  // namespace svdf

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_RECURRENT_H_
