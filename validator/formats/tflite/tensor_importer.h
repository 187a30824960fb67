#ifndef ASSAY_VALIDATOR_FORMATS_TFLITE_TENSOR_IMPORTER_H_
#define ASSAY_VALIDATOR_FORMATS_TFLITE_TENSOR_IMPORTER_H_

#include <map>
#include <string>

#include "validator/formats/tflite/file.h"
#include "validator/ir/graph.h"
#include "validator/ir/limits.h"
#include "validator/report/findings.h"

namespace assay::tflite {

// Tensors that are valid but that Assay cannot read, each with the reason.
using UnsupportedTensors = std::map<TensorId, std::string>;

// Fills the tensors of `graph.subgraphs[index]`.
UnsupportedTensors ImportTensors(File& file, int32_t index,
                                 const Limits& limits, Graph& graph,
                                 Findings& findings);

// `id` is the operand at `position` among those with this `role`, such as
// "input".
absl::Status CheckTensorIndex(const Subgraph& subgraph, int64_t id,
                              const char* role, size_t position);

}  // namespace assay::tflite

#endif  // ASSAY_VALIDATOR_FORMATS_TFLITE_TENSOR_IMPORTER_H_
