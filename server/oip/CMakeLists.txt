# Apart, so that the fuzzers need no engine.
assay_library(assay_oip_tensors SOURCES parameters.cc tensors.cc DEPS assay_validator assay_inference_proto)
assay_library(assay_oip SOURCES descriptions.cc handlers.cc infer.cc sent_files.cc shared_regions.cc
  DEPS assay_engine assay_oip_tensors)
