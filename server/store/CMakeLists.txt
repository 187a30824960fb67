assay_library(assay_store SOURCES *.cc DEPS assay_validator assay_remote assay_store_proto)
