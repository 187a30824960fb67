#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_CONTROL_FLOW_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_CONTROL_FLOW_H_

#include <cstdint>

namespace assay {

// kIf: (condition, arguments...) -> results, with subgraphs {then, else}.
// kCase: (index, arguments...) -> results, with one subgraph for each index.
// Any other index takes the last. kWhile: (state...) -> state, with subgraphs
// {condition, body}. kCall: (arguments...) -> results, with one subgraph.
// kCallOnce: () -> (), which runs its subgraph the first time that a request
// reaches it.

// kVariableHandle: () -> handle.
// kReadVariable: (handle) -> value.
// kAssignVariable: (handle, value) -> ().
struct VariableAttributes {
  // Of a handle. The same throughout the model for one variable.
  int32_t id = 0;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_CONTROL_FLOW_H_
