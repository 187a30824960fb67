assay_library(assay_wire SOURCES wire.cc DEPS assay_validator assay_service_proto)

file(GLOB pool_sources CONFIGURE_DEPENDS *.cc)
list(FILTER pool_sources EXCLUDE REGEX "/wire\\.cc$")
assay_library(assay_pool SOURCES ${pool_sources}
  DEPS assay_wire assay_trial assay_sandbox assay_worker_proto absl::cord)
