assay_library(assay_store SOURCES *.cc DEPS assay_validator assay_store_proto OpenSSL::Crypto)
