assay_test(trial_test SOURCES *.cc DEPS assay_trial)
