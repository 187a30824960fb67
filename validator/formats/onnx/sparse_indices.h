#ifndef ASSAY_VALIDATOR_FORMATS_ONNX_SPARSE_INDICES_H_
#define ASSAY_VALIDATOR_FORMATS_ONNX_SPARSE_INDICES_H_

#include "absl/status/statusor.h"
#include "validator/ir/graph.h"

namespace assay::onnx {

// Checks the two constants that a sparse tensor of these extents is stored as,
// and says where its values go. A fault calls the tensor "it".
absl::StatusOr<Sparsity> SparsityOf(const Tensor& values, const Tensor& indices,
                                    const Extents& extents);

}  // namespace assay::onnx

#endif  // ASSAY_VALIDATOR_FORMATS_ONNX_SPARSE_INDICES_H_
