#ifndef ASSAY_VALIDATOR_OPS_CALLS_H_
#define ASSAY_VALIDATOR_OPS_CALLS_H_

// What the operators that call subgraphs share.

#include <span>
#include <vector>

#include "absl/status/status.h"
#include "validator/ops/op_context.h"

namespace assay {

// What is known of the inputs from `first` on.
std::vector<Value> ArgumentsFrom(const OpContext& op, int first);

// `mine` are the node's operands, and `theirs` the inputs or the outputs of its
// `index`-th subgraph, as `role` says.
absl::Status MatchOperands(const OpContext& op, int index,
                           std::span<const TensorId> mine,
                           std::span<const TensorId> theirs, const char* role);

// The input is one element of `type`, under flow/condition.
absl::Status CheckSelector(const OpContext& op, int input, DataType type);

// Where a loop's body takes and yields the values that it carries.
struct CarriedValues {
  int first_input = 0;
  int first_output = 0;
  int count = 0;
};

// Shapes may change from turn to turn: widens the carried ones among
// `arguments` until they hold for every turn. Returns what the body then
// yields.
std::vector<Value> InferTurns(OpContext& op, int body, CarriedValues carried,
                              std::vector<Value>& arguments);

absl::Status SetResults(OpContext& op, std::span<const Value> results);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_OPS_CALLS_H_
