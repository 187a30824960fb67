#ifndef ASSAY_CLIENT_CLI_ENGINE_SAMPLE_INPUTS_H_
#define ASSAY_CLIENT_CLI_ENGINE_SAMPLE_INPUTS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "assay/tensor.h"
#include "validator/ir/graph.h"
#include "validator/ir/limits.h"

namespace assay::cli {

// The same inputs each time, in the shapes that the file states. Where it gives
// no example, a batch is 1 and another open extent is 64. Floats lie in [-1,
// 1), bools and 8- and 16-bit integers cover their range, and the rest is zero
// or empty, since a wider integer is mostly an index. Empty for a signature
// that the model lacks, which a run then reports.
absl::StatusOr<std::vector<client::Tensor>> SampleInputs(
    const Graph& graph, const std::string& signature, const Limits& limits);

}  // namespace assay::cli

#endif  // ASSAY_CLIENT_CLI_ENGINE_SAMPLE_INPUTS_H_
