#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_CONTROL_FLOW_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_CONTROL_FLOW_H_

#include <cstdint>
#include <vector>

namespace assay {

// kCase: (index, arguments...) -> results, with one subgraph for each index.
//   Any other index takes the last.
// kWhile: (state...) -> state, with subgraphs {condition, body}.
// kCall: (arguments...) -> results, with one subgraph.
// kCallOnce: () -> (), which runs its subgraph the first time that a request
//   reaches it.

// kIf: (condition, arguments...) -> results, with subgraphs {then, else}. The
// attributes may be unset.
struct BranchAttributes {
  // A branch that a known condition rules out need not fit the arguments'
  // shapes. Exporters branch on a rank or an extent in this way.
  bool spares_dead_branch = false;
};

// kLoop: (trip count?, condition?, state..., arguments...) -> (state...,
// stacks...). Its subgraph maps (turn, condition, state..., arguments...) to
// (condition, state..., one value for each stack). A stack has the turns as its
// first axis.
struct LoopAttributes {
  int states = 0;
  // The subgraph takes it with shape [1], not as a scalar.
  bool counter_is_vector = false;
  bool condition_is_vector = false;
};

inline constexpr int kLoopTripCount = 0;
inline constexpr int kLoopCondition = 1;
inline constexpr int kLoopFirstState = 2;

struct ScanAxis {
  // May be negative.
  int axis = 0;
  bool reverse = false;
};

// kScan: (state..., scanned..., arguments...) -> (state..., stacks...). Its
// subgraph takes the same, with one slice of each scanned input, and yields the
// state and one value for each stack. The state keeps its shapes.
struct ScanAttributes {
  int states = 0;
  // For each scanned input, and for each stack.
  std::vector<ScanAxis> inputs;
  std::vector<ScanAxis> outputs;
  // All but the arguments have a further first axis, of independent sequences.
  bool batched = false;
};

// kVariableHandle: () -> handle.
// kReadVariable: (handle) -> value.
// kAssignVariable: (handle, value) -> ().
struct VariableAttributes {
  // Of a handle. The same throughout the model for one variable.
  int32_t id = 0;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_CONTROL_FLOW_H_
