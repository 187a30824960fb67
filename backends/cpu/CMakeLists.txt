assay_library(assay_cpu SOURCES *.cc DEPS assay_reference)
