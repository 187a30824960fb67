find_package(hwy CONFIG REQUIRED)

assay_library(assay_cpu SOURCES *.cc simd/*.cc DEPS assay_reference hwy::hwy)
# Every target costs compile time. simd/target.h lists those that are left.
target_compile_definitions(assay_cpu PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
