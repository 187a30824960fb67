# Without CLBlast there is nothing to compare with, and only scripts/gpu-check asks for it.
add_executable(sgemm_benchmark sgemm_benchmark.cc)
target_link_libraries(sgemm_benchmark PRIVATE assay_opencl)
find_library(CLBLAST clblast)
if(CLBLAST)
  target_link_libraries(sgemm_benchmark PRIVATE ${CLBLAST})
  target_compile_definitions(sgemm_benchmark PRIVATE ASSAY_HAS_CLBLAST)
else()
  set_target_properties(sgemm_benchmark PROPERTIES
    EXCLUDE_FROM_ALL TRUE EXPORT_COMPILE_COMMANDS FALSE)
endif()

add_executable(serving_load serving_load.cc)
target_link_libraries(serving_load PRIVATE assay_base assay_inference_proto_grpc)
