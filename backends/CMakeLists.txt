find_library(FARMHASH farmhash REQUIRED)

assay_library(assay_backend_api SOURCES thread_pool.cc container_limits.cc
  DEPS assay_validator Threads::Threads)
assay_library(assay_reference SOURCES reference/*.cc DEPS assay_backend_api ${FARMHASH})
assay_library(assay_runtime SOURCES runtime/*.cc transforms/*.cc
  DEPS assay_backend_api absl::flat_hash_map)

add_subdirectory(cpu)
add_subdirectory(opencl)

assay_library(assay_backends SOURCES catalog.cc
  DEPS assay_runtime assay_reference assay_cpu assay_opencl)

add_subdirectory(trial)
add_subdirectory(sandbox)
add_subdirectory(pool)
