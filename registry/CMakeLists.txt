add_library(assay_registry INTERFACE)
