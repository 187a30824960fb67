#include "backends/cpu/simd/target.h"

#include "hwy/detect_compiler_arch.h"

namespace assay::cpu {

std::vector<Target> SupportedTargets() {
  std::vector<Target> targets = {Target::kBaseline};
#if HWY_ARCH_X86
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
      !__builtin_cpu_supports("bmi2"))
    return targets;
  targets.push_back(Target::kAvx2);
  if (!__builtin_cpu_supports("avx512bw") ||
      !__builtin_cpu_supports("avx512dq") ||
      !__builtin_cpu_supports("avx512vl"))
    return targets;
  targets.push_back(Target::kAvx512);
  if (__builtin_cpu_supports("avx512vnni"))
    targets.push_back(Target::kAvx512Vnni);
#endif
  return targets;
}

const char* TargetName(Target target) {
  constexpr const char* kNames[] = {HWY_ARCH_ARM ? "NEON" : "portable", "AVX2",
                                    "AVX-512", "AVX-512 VNNI"};
  return kNames[static_cast<int>(target)];
}

}  // namespace assay::cpu
