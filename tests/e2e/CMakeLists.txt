find_package(OpenCL REQUIRED)

# Each is loaded into the server and its workers with LD_PRELOAD.
foreach(shim opencl_faults escape_attempts)
  add_library(${shim} MODULE ${shim}.cc)
  set_target_properties(${shim} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endforeach()
target_compile_definitions(opencl_faults PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(opencl_faults PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
