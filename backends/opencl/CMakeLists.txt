assay_library(assay_opencl SOURCES *.cc DEPS assay_reference)
