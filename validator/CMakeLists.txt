find_package(FlatBuffers CONFIG REQUIRED GLOBAL)

set(tflite_schema ${CMAKE_CURRENT_SOURCE_DIR}/formats/tflite/tflite.fbs)
add_custom_command(
  OUTPUT ${ASSAY_GENERATED_DIR}/tflite_generated.h
  COMMAND flatc --cpp --scoped-enums -o ${ASSAY_GENERATED_DIR} ${tflite_schema}
  DEPENDS ${tflite_schema})

assay_library(assay_validator
  SOURCES *.cc ir/*.cc ir/attributes/*.cc formats/*.cc formats/*/*.cc formats/*/operators/*.cc
          ops/*.cc passes/*.cc report/*.cc report/rules/*.cc targets/*.cc
  DEPS assay_base assay_report_proto absl::flat_hash_map absl::flat_hash_set)
target_sources(assay_validator PRIVATE ${ASSAY_GENERATED_DIR}/tflite_generated.h)
