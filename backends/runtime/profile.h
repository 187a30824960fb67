#ifndef ASSAY_BACKENDS_RUNTIME_PROFILE_H_
#define ASSAY_BACKENDS_RUNTIME_PROFILE_H_

#include <chrono>
#include <cstdint>
#include <map>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "backends/backend_kind.h"
#include "validator/ir/graph.h"

namespace assay {

// The time since some fixed moment.
using Stopwatch = std::chrono::nanoseconds (*)();
std::chrono::nanoseconds ElapsedTime();
// Stands still while the calling thread has no core.
std::chrono::nanoseconds ThreadCpuTime();

// What each node took in the runs that it was passed to.
class Profile {
 public:
  // A subgraph, and a node's position in it after transforms.
  using Position = std::pair<int32_t, int32_t>;

  struct Entry {
    // Points into the program.
    Origin origin;
    BackendKind backend = BackendKind::kReference;
    // Of the first output, when the node first ran.
    Extents dims;
    // Both over all turns of a loop.
    int64_t macs = 0;
    // Without the nodes of subgraphs that it calls.
    std::chrono::nanoseconds time{};
  };

  explicit Profile(Stopwatch stopwatch) : stopwatch_(stopwatch) {}

  // Adds the time of `run`, and `entry.macs`, to a node's entry.
  absl::Status Time(Position position, const Entry& entry,
                    absl::FunctionRef<absl::Status()> run);

  const std::map<Position, Entry>& entries() const { return entries_; }

 private:
  Stopwatch stopwatch_;
  std::map<Position, Entry> entries_;
  // Of the calls of Time() that have ended, without counting any twice.
  std::chrono::nanoseconds total_{};
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_RUNTIME_PROFILE_H_
