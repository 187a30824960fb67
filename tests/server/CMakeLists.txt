# The engine, the pool and the store are compiled anew with ThreadSanitizer, and tested without
# gRPC. What they call, and the workers' side of the pool, come from the ordinary libraries.
foreach(library assay_engine assay_pool assay_store)
  get_target_property(sources ${library} SOURCES)
  list(APPEND threaded ${sources})
endforeach()
list(FILTER threaded EXCLUDE REGEX
     "/(worker_(main|serving|reply|confinement)|address|listener|supervisor|paging|tls|tokens)\\.cc$")
# So is what the threads of one run share.
foreach(file thread_pool runtime/executor runtime/frame runtime/memory runtime/row_sharing)
  list(APPEND threaded ${PROJECT_SOURCE_DIR}/backends/${file}.cc)
endforeach()
add_library(assay_threaded OBJECT ${threaded})
# clang-tidy has seen them already.
set_target_properties(assay_threaded PROPERTIES EXPORT_COMPILE_COMMANDS FALSE)
target_compile_definitions(assay_threaded PRIVATE ASSAY_VERSION="${PROJECT_VERSION}")
target_compile_options(assay_threaded PUBLIC -fsanitize=thread -O0 -gline-tables-only)
target_link_options(assay_threaded PUBLIC -fsanitize=thread)
target_link_libraries(assay_threaded PUBLIC assay_engine)

assay_test(threads_test SOURCES *.cc ../backends/pool/*.cc ../backends/runtime/row_sharing_test.cc
  DEPS assay_threaded)
set_tests_properties(threads_test PROPERTIES ENVIRONMENT TSAN_OPTIONS=halt_on_error=1)
