# assay_proto(NAME FILE [GRPC] [DEPS target...]). FILE is relative to this folder.
function(assay_proto name file)
  cmake_parse_arguments(ARG "GRPC" "" "DEPS" ${ARGN})
  string(REGEX REPLACE "\\.proto$" "" stem ${ASSAY_GENERATED_DIR}/${file})
  set(outputs ${stem}.pb.cc ${stem}.pb.h)
  set(flags --cpp_out=${ASSAY_GENERATED_DIR})
  if(ARG_GRPC)
    list(APPEND outputs ${stem}.grpc.pb.cc ${stem}.grpc.pb.h)
    list(APPEND flags --grpc_out=${ASSAY_GENERATED_DIR}
         --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
  endif()
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND protobuf::protoc -I${CMAKE_CURRENT_SOURCE_DIR} ${flags} ${file}
    DEPENDS ${file})
  add_library(${name} STATIC ${stem}.pb.cc)
  target_compile_options(${name} PRIVATE -w)
  target_link_libraries(${name} PUBLIC protobuf::libprotobuf ${ARG_DEPS})
  if(ARG_GRPC)
    # Apart from the messages, so that code which needs only those does not link gRPC.
    add_library(${name}_grpc STATIC ${stem}.grpc.pb.cc)
    target_compile_options(${name}_grpc PRIVATE -w)
    target_link_libraries(${name}_grpc PUBLIC ${name} gRPC::grpc++)
  endif()
endfunction()

find_package(gRPC CONFIG REQUIRED GLOBAL)
file(MAKE_DIRECTORY ${ASSAY_GENERATED_DIR})

assay_proto(assay_report_proto assay/v1/report.proto)
assay_proto(assay_cli_proto assay/v1/cli.proto DEPS assay_service_proto)
assay_proto(assay_service_proto assay/v1/service.proto GRPC DEPS assay_report_proto)
assay_proto(assay_store_proto assay/v1/store.proto DEPS assay_service_proto)
assay_proto(assay_worker_proto assay/internal/worker.proto DEPS assay_service_proto)
assay_proto(assay_diff_proto assay/v1/diff.proto DEPS assay_report_proto)
assay_proto(assay_inference_proto inference/inference.proto GRPC)
assay_proto(assay_rpc_status_proto assay/internal/rpc_status.proto)
