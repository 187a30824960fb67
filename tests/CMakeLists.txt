find_package(GTest CONFIG REQUIRED GLOBAL)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Regex REQUIRED IMPORTED_TARGET GLOBAL re2)

assay_library(assay_test_support NO_COMMON_HEADERS SOURCES support/*.cc
  DEPS assay_runtime assay_reference flatbuffers::flatbuffers PkgConfig::Regex GTest::gmock)
set_property(SOURCE support/model_text.cc PROPERTY COMPILE_DEFINITIONS
  ASSAY_TFLITE_SCHEMA="${PROJECT_SOURCE_DIR}/validator/formats/tflite/tflite.fbs")

# Each folder with C++ tests lists its own.
file(GLOB_RECURSE lists CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(REMOVE_ITEM lists CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
