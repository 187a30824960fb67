find_package(hwy CONFIG REQUIRED)

# Instrumenting the unrolled loops in full takes minutes for each file. They keep AddressSanitizer.
if(ASSAY_FUZZ)
  file(GLOB loops simd/*.cc)
  set_property(SOURCE ${loops} PROPERTY COMPILE_OPTIONS -fno-sanitize=undefined,fuzzer-no-link)
  set(options NO_COMMON_HEADERS)
endif()
assay_library(assay_cpu ${options} SOURCES *.cc simd/*.cc DEPS assay_reference)

# Only Highway's headers are used: its shared library times the processor's clock
# for milliseconds in every process that loads it. Its assertions live there too.
target_include_directories(assay_cpu SYSTEM PRIVATE
  $<TARGET_PROPERTY:hwy::hwy,INTERFACE_INCLUDE_DIRECTORIES>)
# Every target costs compile time. simd/target.h lists those that are left.
target_compile_definitions(assay_cpu PRIVATE HWY_IS_DEBUG_BUILD=0
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
