assay_library(assay_server SOURCES *.cc DEPS assay_pool)
