include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
find_package(CLI11 CONFIG REQUIRED)

assay_library(assay_client NO_COMMON_HEADERS
  SOURCES library/*.cc DEPS assay_service_proto_grpc absl::statusor)
target_include_directories(assay_client PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(assay_client PUBLIC cxx_std_20)
set_target_properties(assay_client PROPERTIES EXPORT_NAME client)

find_package(PkgConfig REQUIRED)
pkg_check_modules(zip REQUIRED IMPORTED_TARGET GLOBAL libzip)

# Apart, so that the fuzzers need no gRPC.
assay_library(assay_numpy SOURCES cli/numpy/*.cc DEPS assay_validator PkgConfig::zip)
target_include_directories(assay_numpy PUBLIC include)

assay_library(assay_commands NO_COMMON_HEADERS
  SOURCES cli/batch/*.cc cli/commands/*.cc cli/engine/*.cc cli/gate/*.cc cli/io/*.cc
  DEPS assay_cli_proto assay_client assay_http_transport assay_numpy)

file(GLOB grammar CONFIGURE_DEPENDS cli/grammar/*.cc)
add_executable(assay cli/main.cc ${grammar})
target_compile_definitions(assay PRIVATE ASSAY_VERSION="${PROJECT_VERSION}")
# Not -O0: the linker would take these files' copies of the standard library's inline functions for
# the whole program.
target_compile_options(assay PRIVATE -O1)
target_link_libraries(assay PRIVATE assay_commands assay_server CLI11::CLI11)

install(TARGETS assay COMPONENT program)
install(TARGETS assay_client assay_report_proto assay_service_proto assay_service_proto_grpc
        EXPORT AssayTargets)
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES ${ASSAY_GENERATED_DIR}/assay/v1/report.pb.h
              ${ASSAY_GENERATED_DIR}/assay/v1/service.pb.h
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/assay/v1)
install(EXPORT AssayTargets NAMESPACE Assay:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/Assay)
write_basic_package_version_file(AssayConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES AssayConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/AssayConfigVersion.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/Assay)
