find_package(CURL REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(pugixml CONFIG REQUIRED)

assay_library(assay_remote SOURCES *.cc
  DEPS assay_base absl::time CURL::libcurl OpenSSL::Crypto pugixml::pugixml)
