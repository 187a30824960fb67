#ifndef ASSAY_BACKENDS_POOL_LAUNCHER_H_
#define ASSAY_BACKENDS_POOL_LAUNCHER_H_

#include <string>
#include <vector>

#include "backends/pool/worker_event.h"
#include "validator/ir/limits.h"

namespace assay {

struct SandboxOptions {
  bool is_on = true;
  // A worker with a driver can open system files, and no other worker any.
  // These paths are withheld from it, and added for it.
  std::vector<std::string> hidden;
  std::vector<std::string> allowed;
};

// What every worker is started with.
struct Launcher {
  Limits limits;
  SandboxOptions sandbox;
  WorkerObserver observer = [](const WorkerEvent&) {};
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_POOL_LAUNCHER_H_
