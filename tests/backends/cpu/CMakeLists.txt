assay_test(cpu_test SOURCES *.cc DEPS assay_cpu)
