assay_test(runtime_test SOURCES *_test.cc)
