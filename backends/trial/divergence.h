#ifndef ASSAY_BACKENDS_TRIAL_DIVERGENCE_H_
#define ASSAY_BACKENDS_TRIAL_DIVERGENCE_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "backends/backend.h"
#include "backends/runtime/cancellation.h"
#include "backends/trial/owned_tensor.h"
#include "validator/excerpts.h"
#include "validator/ir/limits.h"

namespace assay {

// A node that gives another result than the reference does from the same
// operands, by more than rounding explains.
struct Divergence {
  int32_t node = 0;
  // kNoTensor if it refuses operands that the reference takes.
  TensorId tensor = kNoTensor;
  double difference = 0;
  double tolerance = 0;
  // It is right by itself, and wrong only together with the nodes before it.
  bool when_fused = false;
};

// Why a backend's outputs differ from the reference's. Both are unset if they
// did not differ again.
struct Diagnosis {
  std::optional<Divergence> divergence;
  // The first node at which rounding grows past the tolerance, as it does where
  // a value is quantized, ranked or compared.
  std::optional<int32_t> amplifier;
};

using TensorValues = std::map<TensorId, std::shared_ptr<const OwnedTensor>>;

// Runs excerpts on `tested` and on its reference, and bisects for the first cut
// at which they differ. If the node there is right, goes on after it from the
// reference's values. So it needs no tensor that transforms might remove.
absl::StatusOr<Diagnosis> Diagnose(const Excerpts& excerpts,
                                   const TensorValues& inputs,
                                   const BackendChain& tested,
                                   const Limits& limits,
                                   const Cancellation& cancellation);

}  // namespace assay

#endif  // ASSAY_BACKENDS_TRIAL_DIVERGENCE_H_
