find_package(yaml-cpp CONFIG REQUIRED GLOBAL)

assay_library(assay_registry SOURCES *.cc DEPS assay_diff_proto assay_service_proto assay_trial yaml-cpp)
target_compile_definitions(assay_registry PRIVATE ASSAY_VERSION="${PROJECT_VERSION}")
