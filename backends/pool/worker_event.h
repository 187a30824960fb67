#ifndef ASSAY_BACKENDS_POOL_WORKER_EVENT_H_
#define ASSAY_BACKENDS_POOL_WORKER_EVENT_H_

#include <array>
#include <cstddef>
#include <functional>
#include <string>

namespace assay {

// What a worker is for.
struct WorkerRole {
  // "devices", "probe", "validate", "trial" or "run".
  std::string task;
  // A ModelSource::id and a device's id, where they apply.
  std::string model;
  std::string device;
};

struct WorkerEvent {
  enum class Kind {
    kStarted,
    // Ended by the pool, which had no more use for it.
    kReleased,
    // Ended by the pool, because it did not finish or stop in time.
    kStuck,
    // Crashed, was killed from outside, or broke the protocol.
    kDied,
  };

  Kind kind;
  int pid;
  WorkerRole role;
  // For kDied: "signal 11 (Segmentation fault)" or "exit status 1".
  std::string cause;
};

constexpr const char* WorkerEventName(WorkerEvent::Kind kind) {
  constexpr std::array kNames = {"started", "released", "stuck", "died"};
  return kNames[static_cast<size_t>(kind)];
}

// Called from any thread. Must not call the pool.
using WorkerObserver = std::function<void(const WorkerEvent&)>;

}  // namespace assay

#endif  // ASSAY_BACKENDS_POOL_WORKER_EVENT_H_
