#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_GATED_RECURRENT_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_GATED_RECURRENT_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "validator/ir/attributes/elementwise.h"

namespace assay {

struct GateActivation {
  enum class Form : uint8_t {
    kUnary,
    // alpha * x + beta
    kAffine,
    // alpha * tanh(beta * x)
    kScaledTanh,
  };

  Form form = Form::kUnary;
  // The other forms read only its alpha and beta.
  UnaryAttributes unary;
};

// kGatedRecurrent: a recurrent layer whose gates are stacked in one tensor, and
// which keeps no state between runs. Below, d counts directions, g gates and h
// units. Inputs after kRecurrentWeights and all outputs are optional; absent
// numbers are 0.
struct GatedRecurrentAttributes {
  enum Input : uint8_t {
    // [steps,batch,features]
    kInput,
    // [d,g*h,features]
    kWeights,
    // [d,g*h,h]
    kRecurrentWeights,
    // [d,2*g*h]: that of the weights, then that of the recurrent weights.
    kBias,
    // int32 [batch]: how many steps each sample has. It yields zeros past them,
    // and as its last states if it has none.
    kLengths,
    // [d,batch,h]
    kFirstHidden,
    kFirstCell,
    // [d,3*h], for an LSTM's input, output and forget gates.
    kPeepholes,
  };
  enum Output : uint8_t {
    // [steps,d,batch,h]
    kSequence,
    // [d,batch,h]
    kLastHidden,
    kLastCell,
  };
  enum class Cell : uint8_t {
    // One gate and one activation.
    kPlain,
    // Gates: update, reset, candidate. Activations: of the first two, and of
    // the candidate.
    kGru,
    // Gates: input, output, forget, candidate. Activations: of the first three,
    // of the candidate, and of the cell on its way out.
    kLstm,
  };
  enum class Direction : uint8_t { kForward, kReverse, kBoth };

  Cell cell = Cell::kPlain;
  Direction direction = Direction::kForward;
  // h, if it is stated.
  std::optional<int32_t> units;
  // The batch is the first axis of the input, the states and the outputs.
  bool batch_major = false;
  // Those of one direction, then those of the other.
  std::vector<GateActivation> activations;
  // Bounds the magnitude of each gate before its activation.
  std::optional<float> clip;
  // An LSTM's forget gate is 1 less its input gate.
  bool coupled_gates = false;
  // A GRU resets the product of the recurrent weights, with its bias, and not
  // the state that goes into it.
  bool resets_product = false;

  int directions() const { return direction == Direction::kBoth ? 2 : 1; }
  int gates() const {
    return cell == Cell::kLstm ? 4 : cell == Cell::kGru ? 3 : 1;
  }
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_GATED_RECURRENT_H_
