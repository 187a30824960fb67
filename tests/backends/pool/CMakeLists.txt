assay_test(pool_test SOURCES *.cc DEPS assay_pool)
