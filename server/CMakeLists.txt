find_package(OpenSSL REQUIRED GLOBAL)
find_package(PkgConfig REQUIRED)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)

add_compile_definitions(ASSAY_VERSION="${PROJECT_VERSION}")

add_subdirectory(store)

# All but the protocols, and so without gRPC.
assay_library(assay_engine
  SOURCES address.cc call.cc engine.cc judge.cc listener.cc log.cc metrics.cc model_statistics.cc
          paging.cc pool_events.cc quota.cc report_cache.cc supervisor.cc watchdog.cc access/*.cc
  DEPS assay_pool assay_registry assay_store absl::time PkgConfig::prometheus)

add_subdirectory(oip)
add_subdirectory(http)

assay_library(assay_server NO_COMMON_HEADERS
  SOURCES serve.cc grpc/*.cc
  DEPS assay_http assay_rpc_status_proto assay_service_proto_grpc assay_inference_proto_grpc
       gRPC::grpc++_reflection)
