#ifndef ASSAY_BACKENDS_POOL_RUN_SETTINGS_H_
#define ASSAY_BACKENDS_POOL_RUN_SETTINGS_H_

#include <optional>
#include <string>

namespace assay {

// One of the requests to a model that carry its state from each to the next.
struct SequenceStep {
  // Any bytes. Callers of different identities never share a sequence.
  std::string id;
  bool starts = false;
  bool ends = false;
};

// How the pool should run a request.
struct RunSettings {
  // As for ChooseBackend().
  std::string backend;
  // Without one, state starts fresh.
  std::optional<SequenceStep> sequence;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_POOL_RUN_SETTINGS_H_
