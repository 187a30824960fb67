assay_test(validator_test SOURCES *_test.cc)
