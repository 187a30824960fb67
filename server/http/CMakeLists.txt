find_package(Boost 1.81 CONFIG REQUIRED GLOBAL)
find_package(ZLIB REQUIRED GLOBAL)

# These two are apart, so that the fuzzers need no engine.
assay_library(assay_http_parser
  SOURCES transport/compression.cc transport/message.cc transport/request_parser.cc
  DEPS assay_validator Boost::headers ZLIB::ZLIB)
assay_library(assay_infer_json SOURCES infer_json/*.cc DEPS assay_oip_tensors)

assay_library(assay_http_transport
  SOURCES transport/connection.cc transport/server.cc transport/socket.cc transport/tls_context.cc
  DEPS assay_engine assay_http_parser OpenSSL::SSL)
assay_library(assay_http SOURCES *.cc DEPS assay_http_transport assay_infer_json assay_oip)
