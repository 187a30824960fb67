#ifndef ASSAY_VALIDATOR_FORMATS_TFLITE_OPERATOR_ROW_H_
#define ASSAY_VALIDATOR_FORMATS_TFLITE_OPERATOR_ROW_H_

#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "absl/status/status.h"
#include "validator/ir/graph.h"
#include "validator/report/rule.h"

namespace assay::tflite {

class OperatorReader;

// How many operands an operator takes.
struct Arity {
  static constexpr int kAny = INT32_MAX;

  constexpr Arity(int exactly)  // NOLINT(google-explicit-constructor)
      : least(exactly), most(exactly) {}
  constexpr Arity(int least, int most) : least(least), most(most) {}

  int least;
  int most;
};

// A mask for OperatorRow::optional_inputs.
constexpr uint64_t Slots(std::initializer_list<int> slots) {
  uint64_t mask = 0;
  for (const int slot : slots) mask |= uint64_t{1} << slot;
  return mask;
}

// How one TFLite operator becomes a node.
struct OperatorRow {
  // A name from AllBuiltins(), or a custom operator's code.
  const char* name;
  OpKind kind;
  Rule rule;
  Arity inputs;
  Arity outputs;
  // Sets the node's attributes and subgraphs, and puts its operands in the
  // order that the kind documents. The node arrives with this row's fields and
  // the file's operands, counted and in range. Null if that is all.
  absl::Status (*import)(OperatorReader& reader, Node& node) = nullptr;
  // What LiteRT's kernel takes.
  OperandLimits limits = {};
  // The inputs that may be -1.
  uint64_t optional_inputs = 0;
};

// Null if Assay lacks the operator.
const OperatorRow* FindRow(std::string_view name);

}  // namespace assay::tflite

#endif  // ASSAY_VALIDATOR_FORMATS_TFLITE_OPERATOR_ROW_H_
