#ifndef ASSAY_BACKENDS_TRIAL_SEEDED_INPUTS_H_
#define ASSAY_BACKENDS_TRIAL_SEEDED_INPUTS_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "backends/trial/input_shapes.h"
#include "backends/trial/owned_tensor.h"
#include "validator/ir/limits.h"

namespace assay {

struct SeededInput {
  OwnedTensor value;
  // Such as "from -1 to 1". Empty if the value was supplied.
  std::string recipe;
};

enum class Seeding : uint8_t {
  // Floats of both signs, indices that cover the table they index, masks of
  // ones, and lengths and rates as their names suggest.
  kLikely,
  // For a model that refuses those: positive floats, and zeros for integers.
  kCautious,
};

// The same values each time, for each input that `supplied` lacks or has null
// for. RESOURCE_EXHAUSTED past Limits::max_request_bytes.
absl::StatusOr<std::vector<SeededInput>> SeedInputs(
    const Graph& graph, const EntryPoint& entry, const InputShapes& shapes,
    Seeding seeding, const Limits& limits,
    std::span<const TensorData* const> supplied = {});

}  // namespace assay

#endif  // ASSAY_BACKENDS_TRIAL_SEEDED_INPUTS_H_
