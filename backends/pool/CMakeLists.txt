assay_library(assay_wire SOURCES wire.cc DEPS assay_validator assay_service_proto)
assay_library(assay_pool SOURCES worker_main.cc DEPS assay_wire assay_backends)
