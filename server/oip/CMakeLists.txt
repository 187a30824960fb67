assay_library(assay_oip SOURCES *.cc DEPS assay_engine assay_inference_proto)
