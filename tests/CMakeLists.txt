find_package(GTest CONFIG REQUIRED GLOBAL)

assay_library(assay_test_support SOURCES support/*.cc
  DEPS assay_runtime assay_reference flatbuffers::flatbuffers GTest::gmock)

# Each folder with C++ tests lists its own.
file(GLOB_RECURSE lists CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(REMOVE_ITEM lists CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
