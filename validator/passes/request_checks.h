#ifndef ASSAY_VALIDATOR_PASSES_REQUEST_CHECKS_H_
#define ASSAY_VALIDATOR_PASSES_REQUEST_CHECKS_H_

#include <cstdint>
#include <span>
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

// CheckRequest(), but an input may be missing, and is then null.
absl::StatusOr<CheckedRequest> CheckPartialRequest(const Graph& graph,
                                                   const Request& request,
                                                   const Limits& limits);

// Of all the tensors' data.
int64_t TotalBytes(std::span<const TensorData> tensors);

// RESOURCE_EXHAUSTED past Limits::max_request_bytes.
absl::Status CheckInputBytes(int64_t bytes, const Limits& limits);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_PASSES_REQUEST_CHECKS_H_
