#ifndef ASSAY_BACKENDS_RUNTIME_SESSION_H_
#define ASSAY_BACKENDS_RUNTIME_SESSION_H_

#include <array>
#include <cstdint>
#include <memory>
#include <span>

#include "absl/status/statusor.h"
#include "backends/backend_kind.h"
#include "backends/runtime/cancellation.h"
#include "validator/request.h"

namespace assay {

class Executor;
class Profile;
class Program;

// What one backend's own kernels did in a run.
struct Work {
  // Source operators, each counted once however often a loop ran it.
  int32_t operations = 0;
  int64_t macs = 0;
};

struct RunResult {
  // In the order asked for. They last until the session runs again.
  std::span<const TensorData> outputs;
  // By BackendKind.
  std::array<Work, kBackendKindCount> placement;
};

// The memory and the cached plans for running a program, one request at a time.
// State starts fresh for each request, unless SetContinuing() says otherwise.
class Session {
 public:
  // `threads` share the work of each run.
  explicit Session(std::shared_ptr<const Program> program, int threads = 1);
  ~Session();

  // INVALID_ARGUMENT for a fault in the request or in its data,
  // RESOURCE_EXHAUSTED past the memory limit, DEADLINE_EXCEEDED or CANCELLED.
  // Anything else is Assay's or a device's failure. The session stays usable.
  absl::StatusOr<RunResult> Run(const Request& request,
                                const Cancellation& cancellation = {});

  // Has later runs keep to the calling thread, or no longer.
  void SetSerial(bool serial);

  // Has later runs start from the state that the run before left, or no longer.
  // After one that failed midway, they are FAILED_PRECONDITION.
  void SetContinuing(bool continuing);

  // Has later runs time each node into `profile`, or no longer if it is null.
  void SetProfile(Profile* profile);

 private:
  std::unique_ptr<Executor> executor_;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_RUNTIME_SESSION_H_
