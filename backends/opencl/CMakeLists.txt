find_package(OpenCL REQUIRED)

file(GLOB kernels CONFIGURE_DEPENDS kernels/*.cl kernels/*parameters.h)
set(embedded ${ASSAY_GENERATED_DIR}/opencl_sources.cc)
add_custom_command(OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} "-DFILES=${kernels}" -DOUTPUT=${embedded}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS ${kernels} embed.cmake
  VERBATIM)

assay_library(assay_opencl SOURCES *.cc operators/*.cc DEPS assay_reference assay_runtime OpenCL::OpenCL)
target_sources(assay_opencl PRIVATE ${embedded})
target_compile_definitions(assay_opencl PUBLIC CL_TARGET_OPENCL_VERSION=120)
