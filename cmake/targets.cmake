# Compiled from standard input in the root folder, the file holds no path of this checkout. So all
# checkouts share one compiler cache, which they would not with target_precompile_headers().
set(common_headers ${PROJECT_SOURCE_DIR}/cmake/common_headers.h)
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
separate_arguments(flags UNIX_COMMAND "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}")
add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/common.pch
  COMMAND ${CMAKE_CXX_COMPILER} ${flags} -std=c++20 -ffp-contract=off -fpch-instantiate-templates
          -Xclang -fno-pch-timestamp -MD -MF ${PROJECT_BINARY_DIR}/common.d
          -x c++-header - -o ${PROJECT_BINARY_DIR}/common.pch < ${common_headers}
  DEPENDS ${common_headers}
  DEPFILE ${PROJECT_BINARY_DIR}/common.d
  WORKING_DIRECTORY /)
add_custom_target(assay_common_headers DEPENDS ${PROJECT_BINARY_DIR}/common.pch)

# assay_library(NAME SOURCES glob... [DEPS target...] [NO_COMMON_HEADERS])
# The last is for a library that is compiled with other flags, such as its dependencies' -pthread.
function(assay_library name)
  cmake_parse_arguments(ARG "NO_COMMON_HEADERS" "" "SOURCES;DEPS" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS ${ARG_SOURCES})
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARG_DEPS})
  if(NOT ARG_NO_COMMON_HEADERS)
    add_dependencies(${name} assay_common_headers)
    target_compile_options(${name} PRIVATE "SHELL:-include-pch common.pch")
    set_property(SOURCE ${sources} APPEND PROPERTY OBJECT_DEPENDS ${PROJECT_BINARY_DIR}/common.pch)
  endif()

endfunction()

# assay_test(NAME SOURCES glob... [DEPS target...])
function(assay_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES;DEPS" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS ${ARG_SOURCES})
  add_executable(${name} ${sources})
  # Optimizing GoogleTest's macros takes longer than running them.
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE ${ARG_DEPS} assay_test_support GTest::gmock_main)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
endfunction()
