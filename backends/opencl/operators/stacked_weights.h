#ifndef ASSAY_BACKENDS_OPENCL_OPERATORS_STACKED_WEIGHTS_H_
#define ASSAY_BACKENDS_OPENCL_OPERATORS_STACKED_WEIGHTS_H_

#include <cstdint>
#include <optional>
#include <span>

#include "backends/opencl/operators/product.h"

namespace assay::opencl {

// Constant matrices of a recurrent node, one for each gate, as the weights of
// one product. Float data gives float sums, and int8 data plain int32 sums.
class StackedWeights {
 public:
  // `data` is the input that has the type and zero point of what is multiplied.
  // `matrices` and `biases` are inputs too, of which an absent one is zeros.
  // The last of the matrices is present.
  static absl::StatusOr<StackedWeights> Compile(const NodeView& node, int data,
                                                std::span<const int> matrices,
                                                std::span<const int> biases,
                                                Device& device);

  // Float sums are held within `bound` of 0.
  absl::Status AddTo(Plan& plan, int64_t rows, Place data, Place sums,
                     float bound = kNoFunction.max) const;

 private:
  ProductKernels kernels_;
  ProductParameters product_;
  ProductTensors tensors_;
  std::optional<RowQuantizer> quantizer_;
};

}  // namespace assay::opencl

#endif  // ASSAY_BACKENDS_OPENCL_OPERATORS_STACKED_WEIGHTS_H_
