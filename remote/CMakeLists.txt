find_package(CURL REQUIRED GLOBAL)
find_package(pugixml CONFIG REQUIRED GLOBAL)

assay_library(assay_remote SOURCES *.cc DEPS assay_base absl::time CURL::libcurl pugixml::pugixml)
