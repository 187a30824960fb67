find_package(OpenCL REQUIRED)

add_library(opencl_faults MODULE opencl_faults.cc)
target_compile_definitions(opencl_faults PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(opencl_faults PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
set_target_properties(opencl_faults PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
