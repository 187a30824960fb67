find_package(PkgConfig REQUIRED)
pkg_check_modules(seccomp REQUIRED IMPORTED_TARGET GLOBAL libseccomp)
assay_library(assay_sandbox SOURCES *.cc DEPS assay_base PkgConfig::seccomp)
