find_package(OpenSSL REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)

add_compile_definitions(ASSAY_VERSION="${PROJECT_VERSION}")

assay_library(assay_store SOURCES store/*.cc DEPS assay_validator assay_store_proto OpenSSL::Crypto)

# All but the transports, and so without gRPC.
assay_library(assay_engine
  SOURCES admission.cc engine.cc json.cc log.cc metrics.cc paging.cc oip/*.cc
  DEPS assay_pool assay_store assay_inference_proto absl::time PkgConfig::prometheus)

assay_library(assay_server NO_COMMON_HEADERS
  SOURCES address.cc serve.cc grpc/*.cc http/*.cc
  DEPS assay_engine assay_rpc_status_proto assay_service_proto_grpc assay_inference_proto_grpc
       gRPC::grpc++_reflection PkgConfig::httplib)
