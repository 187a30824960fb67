assay_test(base_test SOURCES *_test.cc)
