#ifndef ASSAY_SERVER_POOL_EVENTS_H_
#define ASSAY_SERVER_POOL_EVENTS_H_

#include "backends/pool/pool.h"
#include "server/metrics.h"

namespace assay {

// A pool of the devices that a worker finds, whose events are logged and
// counted. `metrics` must outlive it.
Pool StartObservedPool(const Limits& limits, const SandboxOptions& sandbox,
                       Metrics& metrics);

}  // namespace assay

#endif  // ASSAY_SERVER_POOL_EVENTS_H_
