add_library(assay_remote INTERFACE)
