find_package(FlatBuffers CONFIG REQUIRED GLOBAL)

set(tflite_schema ${CMAKE_CURRENT_SOURCE_DIR}/formats/tflite/tflite.fbs)
add_custom_command(
  OUTPUT ${ASSAY_GENERATED_DIR}/tflite_generated.h
  COMMAND flatc --cpp --scoped-enums -o ${ASSAY_GENERATED_DIR} ${tflite_schema}
  DEPENDS ${tflite_schema})

# The backends' verdicts are part of a report.
file(GLOB_RECURSE judges CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     *.cc *.h ../backends/*.cc ../registry/policy*.cc)
list(FILTER judges EXCLUDE REGEX "^backends/(pool|sandbox)/")
list(TRANSFORM judges PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE judge_paths)
add_custom_command(
  OUTPUT ${ASSAY_GENERATED_DIR}/rule_set.cc
  COMMAND ${CMAKE_COMMAND} "-DSOURCES=${judges}" -DVERSION=${PROJECT_VERSION}
          -DOUTPUT=${ASSAY_GENERATED_DIR}/rule_set.cc -P cmake/rule_set.cmake
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  DEPENDS ${judge_paths} ../cmake/rule_set.cmake
  VERBATIM)
add_library(assay_rule_set STATIC ${ASSAY_GENERATED_DIR}/rule_set.cc)

assay_library(assay_validator
  SOURCES *.cc ir/*.cc ir/attributes/*.cc formats/*.cc formats/*/*.cc formats/*/operators/*.cc
          batching/*.cc ops/*.cc passes/*.cc report/*.cc report/rules/*.cc targets/*.cc
  DEPS assay_base assay_report_proto assay_rule_set absl::flat_hash_map absl::flat_hash_set)
target_sources(assay_validator PRIVATE ${ASSAY_GENERATED_DIR}/tflite_generated.h)
