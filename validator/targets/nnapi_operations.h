#ifndef ASSAY_VALIDATOR_TARGETS_NNAPI_OPERATIONS_H_
#define ASSAY_VALIDATOR_TARGETS_NNAPI_OPERATIONS_H_

#include "validator/ir/node_view.h"
#include "validator/targets/demands.h"

namespace assay {

// What an operator asks of NNAPI, apart from its operands and its subgraphs.
void AddNnapiOperation(const NodeView& op, const Location& at,
                       Demands& demands);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_TARGETS_NNAPI_OPERATIONS_H_
