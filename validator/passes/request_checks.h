#ifndef ASSAY_VALIDATOR_PASSES_REQUEST_CHECKS_H_
#define ASSAY_VALIDATOR_PASSES_REQUEST_CHECKS_H_

#include <vector>

#include "absl/status/statusor.h"
#include "validator/ir/graph.h"
#include "validator/ir/limits.h"
#include "validator/request.h"

namespace assay {

// A request that fits its model. Points into both.
struct CheckedRequest {
  const EntryPoint* entry = nullptr;
  // For each of the entry point's inputs.
  std::vector<const TensorData*> inputs;
  // In the order asked for.
  std::vector<const Port*> outputs;
};

// Checks names, types, shapes and sizes, but leaves strings to DecodeStrings().
absl::StatusOr<CheckedRequest> CheckRequest(const Graph& graph,
                                            const Request& request,
                                            const Limits& limits);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_PASSES_REQUEST_CHECKS_H_
