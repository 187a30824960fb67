assay_library(assay_trial SOURCES *.cc DEPS assay_backends)
