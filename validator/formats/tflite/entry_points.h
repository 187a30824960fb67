#ifndef ASSAY_VALIDATOR_FORMATS_TFLITE_ENTRY_POINTS_H_
#define ASSAY_VALIDATOR_FORMATS_TFLITE_ENTRY_POINTS_H_

#include "validator/formats/tflite/file.h"
#include "validator/ir/graph.h"
#include "validator/report/findings.h"

namespace assay::tflite {

// Adds the main graph's entry point, then one for each signature that can be
// called.
void ImportEntryPoints(File& file, Graph& graph, Findings& findings);

}  // namespace assay::tflite

#endif  // ASSAY_VALIDATOR_FORMATS_TFLITE_ENTRY_POINTS_H_
