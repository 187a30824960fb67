find_package(Boost 1.81 CONFIG REQUIRED GLOBAL)
find_package(ZLIB REQUIRED GLOBAL)


assay_library(assay_http_transport SOURCES transport/*.cc DEPS assay_engine Boost::headers OpenSSL::SSL ZLIB::ZLIB)
assay_library(assay_infer_json SOURCES infer_json/*.cc DEPS assay_oip_tensors)
assay_library(assay_http SOURCES *.cc DEPS assay_http_transport assay_infer_json assay_oip)
