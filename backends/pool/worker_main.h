#ifndef ASSAY_BACKENDS_POOL_WORKER_MAIN_H_
#define ASSAY_BACKENDS_POOL_WORKER_MAIN_H_

namespace assay {

// The pool starts a worker by running its own executable with this argument.
inline constexpr char kWorkerCommand[] = "worker";

// The whole life of a worker process. Returns its exit status.
int WorkerMain();

}  // namespace assay

#endif  // ASSAY_BACKENDS_POOL_WORKER_MAIN_H_
