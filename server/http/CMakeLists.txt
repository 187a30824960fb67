pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

assay_library(assay_http NO_COMMON_HEADERS SOURCES *.cc DEPS assay_oip PkgConfig::httplib)
