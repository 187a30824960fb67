find_package(OpenSSL REQUIRED GLOBAL)
assay_library(assay_base SOURCES *.cc
  DEPS absl::status absl::statusor absl::str_format absl::strings protobuf::libprotobuf
       OpenSSL::Crypto)
# RapidJSON 1.1 adds to a null pointer, only to compare it, while its stack is empty.
set_property(SOURCE json_reader.cc json_writer.cc
  PROPERTY COMPILE_OPTIONS -fno-sanitize=pointer-overflow)
