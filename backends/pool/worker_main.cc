#include "backends/pool/worker_main.h"

namespace assay {

int WorkerMain() { return 2; }

}  // namespace assay
