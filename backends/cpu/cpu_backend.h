#ifndef ASSAY_BACKENDS_CPU_CPU_BACKEND_H_
#define ASSAY_BACKENDS_CPU_CPU_BACKEND_H_

#include <memory>

#include "backends/backend.h"

namespace assay {

DeviceInfo DescribeCpu();

// Tuned kernels, for the best SIMD target that this processor has.
std::shared_ptr<const Backend> MakeCpuBackend();

}  // namespace assay

#endif  // ASSAY_BACKENDS_CPU_CPU_BACKEND_H_
