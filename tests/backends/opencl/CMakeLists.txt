assay_test(opencl_test SOURCES *.cc DEPS assay_opencl)
