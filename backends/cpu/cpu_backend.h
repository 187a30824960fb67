#ifndef ASSAY_BACKENDS_CPU_CPU_BACKEND_H_
#define ASSAY_BACKENDS_CPU_CPU_BACKEND_H_

#include <memory>

#include "backends/backend.h"
#include "backends/cpu/simd/target.h"

namespace assay {

DeviceInfo DescribeCpu();

// Tuned kernels, for the best SIMD target that this processor has.
std::shared_ptr<const Backend> MakeCpuBackend();
// For one of cpu::SupportedTargets().
std::shared_ptr<const Backend> MakeCpuBackend(cpu::Target target);

}  // namespace assay

#endif  // ASSAY_BACKENDS_CPU_CPU_BACKEND_H_
