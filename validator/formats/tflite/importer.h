#ifndef ASSAY_VALIDATOR_FORMATS_TFLITE_IMPORTER_H_
#define ASSAY_VALIDATOR_FORMATS_TFLITE_IMPORTER_H_

#include "base/bytes.h"
#include "validator/ir/graph.h"
#include "validator/ir/limits.h"
#include "validator/report/findings.h"
#include "validator/validated_model.h"

namespace assay::tflite {

bool HasIdentifier(ByteSpan bytes);

// As Import(), for a file that has the identifier.
bool ImportModel(const ModelFiles& files, const Limits& limits, Graph& graph,
                 Findings& findings);

}  // namespace assay::tflite

#endif  // ASSAY_VALIDATOR_FORMATS_TFLITE_IMPORTER_H_
