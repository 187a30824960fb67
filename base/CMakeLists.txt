find_package(OpenSSL REQUIRED GLOBAL)
assay_library(assay_base SOURCES *.cc
  DEPS absl::status absl::statusor absl::str_format absl::strings protobuf::libprotobuf
       OpenSSL::Crypto)
