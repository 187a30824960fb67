#ifndef ASSAY_BACKENDS_TRIAL_TRIAL_H_
#define ASSAY_BACKENDS_TRIAL_TRIAL_H_

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "assay/v1/report.pb.h"
#include "backends/backend.h"
#include "backends/runtime/cancellation.h"
#include "backends/trial/seeded_inputs.h"
#include "validator/excerpts.h"
#include "validator/passes/request_checks.h"

namespace assay {

// Runs one model on one set of inputs on any number of backends, and compares
// each with the reference. One thread calls it at a time.
class Trial {
 public:
  // `supplied` may hold any of the inputs, and must outlive the trial. Fails as
  // CheckRequest() does if they do not fit the model.
  static absl::StatusOr<Trial> Prepare(const ValidatedModel& model,
                                       const Request& supplied, int64_t seconds,
                                       const Limits& limits);

  // A report with the inputs and one trial, but for its backend, device and
  // fallbacks. The first call also runs the reference, in a time of its own.
  v1::Report Run(const absl::StatusOr<BackendChain>& backends);

 private:
  // One backend's runs on one set of inputs.
  struct Attempt {
    absl::Status status;
    // With times and placement.
    v1::Trial trial;
    std::vector<OwnedTensor> outputs;
  };
  // The reference's attempt on the inputs that suit the model best.
  struct Baseline {
    std::vector<SeededInput> inputs;
    Attempt attempt;
  };

  Trial(const ValidatedModel& model, const CheckedRequest& request,
        std::chrono::seconds time, const Limits& limits);

  const EntryPoint& entry() const;
  Baseline FindBaseline(const Cancellation& cancellation) const;
  Attempt Measure(const BackendChain& backends,
                  const std::vector<SeededInput>& inputs,
                  const Cancellation& cancellation) const;
  v1::Trial Describe(const Attempt& attempt) const;
  v1::Trial Test(const BackendChain& backends,
                 const Cancellation& cancellation) const;
  void Explain(const BackendChain& backends, const Cancellation& cancellation,
               v1::Trial& trial) const;

  Excerpts excerpts_;
  size_t entry_index_;
  // For each input. Null where it is seeded.
  std::vector<const TensorData*> supplied_;
  std::chrono::seconds time_;
  Limits limits_;
  std::optional<Baseline> baseline_;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_TRIAL_TRIAL_H_
