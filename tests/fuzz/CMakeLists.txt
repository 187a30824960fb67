# Without libFuzzer the targets are still compiled, so that lint sees them.
function(assay_fuzzer name)
  if(ASSAY_FUZZ)
    add_executable(${name} ${name}.cc)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name} OBJECT ${name}.cc)
  endif()
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

assay_fuzzer(validate_fuzzer assay_validator)
assay_fuzzer(run_fuzzer assay_runtime assay_cpu)
assay_fuzzer(reader_fuzzer assay_http_parser assay_infer_json assay_numpy assay_runtime assay_reference)
