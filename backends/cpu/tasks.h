#ifndef ASSAY_BACKENDS_CPU_TASKS_H_
#define ASSAY_BACKENDS_CPU_TASKS_H_

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "backends/kernel.h"

namespace assay::cpu {

// What moving one element through memory costs, in multiply-adds.
inline constexpr double kElementWork = 8;

// How many of `threads` are worth their synchronization, for work that is
// counted in multiply-adds or takes as long.
int ThreadsFor(double work, int threads);

// Calls `task` for each index below `count`, on the run's threads if `threads`
// is above 1. Stops between tasks if the request is cancelled or out of time.
absl::Status ForEachTask(KernelContext& context, int threads, int64_t count,
                         absl::FunctionRef<void(int64_t index)> task);

// Splits `count` items of equal `work` between the threads that they are worth.
absl::Status ForEachPart(
    KernelContext& context, int64_t count, double work,
    absl::FunctionRef<void(int64_t begin, int64_t size)> task);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_TASKS_H_
