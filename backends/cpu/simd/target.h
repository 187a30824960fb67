#ifndef ASSAY_BACKENDS_CPU_SIMD_TARGET_H_
#define ASSAY_BACKENDS_CPU_SIMD_TARGET_H_

#include <cstdint>
#include <vector>

namespace assay::cpu {

// The instruction sets that kernels are compiled for. Each function in this
// folder takes one, which the processor must support.
enum class Target : uint8_t {
  // NEON on Arm, and plain C++ that the compiler vectorizes on x86.
  kBaseline,
  kAvx2,
  kAvx512,
  kAvx512Vnni,
};

// The widest vector of any target. Buffers that kernels read or write past
// their end have this much to spare, times the vectors in one step.
inline constexpr int64_t kMaxVectorBytes = 64;

// Those of this processor, the best last.
std::vector<Target> SupportedTargets();
const char* TargetName(Target target);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_SIMD_TARGET_H_
