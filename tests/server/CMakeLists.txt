assay_test(store_test SOURCES *.cc DEPS assay_store)
