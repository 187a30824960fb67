#ifndef ASSAY_BACKENDS_POOL_SEQUENCES_H_
#define ASSAY_BACKENDS_POOL_SEQUENCES_H_

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "backends/pool/model_worker.h"
#include "backends/pool/run_settings.h"

namespace assay {

// Its state is in the session at the other end of its lane.
struct Sequence {
  // Held for a step, and guards the rest.
  std::timed_mutex turn;
  // Null until the first step has succeeded. It keeps the worker from being
  // evicted.
  std::shared_ptr<ModelWorker> worker;
  const DeviceInfo* device = nullptr;
  std::optional<Lane> lane;
  std::atomic<Clock::time_point> last_use = Clock::now();
};

// The sequences that have started and not ended. Thread-safe.
class Sequences {
 public:
  explicit Sequences(const Limits& limits) : limits_(limits) {}

  // A step that starts replaces any sequence of its id. INVALID_ARGUMENT if
  // another finds none; RESOURCE_EXHAUSTED at Limits::max_sequences.
  absl::StatusOr<std::shared_ptr<Sequence>> Find(const std::string& model_id,
                                                 const Caller& caller,
                                                 const SequenceStep& step);

  void Remove(const Sequence& sequence);
  void RemoveModel(const std::string& model_id);
  // Those past Limits::max_sequence_idle_seconds.
  void RemoveIdle();
  int size() const;

 private:
  // The model's id, the caller's identity and the sequence's id.
  using Key = std::tuple<std::string, std::string, std::string>;
  using Entry = std::pair<const Key, std::shared_ptr<Sequence>>;

  void RemoveIf(absl::FunctionRef<bool(const Entry&)> condition);

  const Limits limits_;
  // A sequence may be a worker's last user, so none is destroyed under this.
  mutable std::mutex mutex_;
  std::map<Key, std::shared_ptr<Sequence>> open_;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_POOL_SEQUENCES_H_
