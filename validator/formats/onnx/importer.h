#ifndef ASSAY_VALIDATOR_FORMATS_ONNX_IMPORTER_H_
#define ASSAY_VALIDATOR_FORMATS_ONNX_IMPORTER_H_

#include "validator/ir/graph.h"
#include "validator/ir/limits.h"
#include "validator/report/findings.h"
#include "validator/validated_model.h"

namespace assay::onnx {

// See Import().
bool ImportModel(const ModelFiles& files, const Limits& limits, Graph& graph,
                 Findings& findings);

}  // namespace assay::onnx

#endif  // ASSAY_VALIDATOR_FORMATS_ONNX_IMPORTER_H_
