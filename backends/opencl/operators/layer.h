#ifndef ASSAY_BACKENDS_OPENCL_OPERATORS_LAYER_H_
#define ASSAY_BACKENDS_OPENCL_OPERATORS_LAYER_H_

// A convolution or a matrix product apart from its geometry: where its operands
// are, how they are encoded, and what becomes of its sums.

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "backends/opencl/operators/product.h"

namespace assay::opencl {

class Layer {
 public:
  static absl::Status Supports(const NodeView& node);
  // Constant weights are stored with their axes in `order`.
  static absl::StatusOr<Layer> Compile(const NodeView& node,
                                       std::vector<int64_t> order,
                                       Device& device);

  // For each axis of the weights, as the kernels find them.
  std::vector<int64_t> WeightSteps(const Extents& dims) const;
  // As MatrixProduct(), with the layer's arithmetic.
  ProductParameters Product(int64_t rows, int64_t columns, int64_t depth) const;

  // `parts` are what Product() gave, with a geometry, and make up the output.
  // The input has `rows`, each of which a hybrid layer gives a scale.
  absl::Status AddTo(Plan& plan, const Operands& operands, int64_t rows,
                     std::span<ProductParameters> parts) const;

 private:
  absl::Status PlaceWeights(const NodeView& node, bool as_halves,
                            Device& device);
  absl::Status CompileReal(const NodeView& node, Device& device);
  absl::Status CompileHybrid(const NodeView& node, Device& device);
  absl::Status CompileQuantized(const NodeView& node, Device& device);
  absl::Status CompileInteger(const NodeView& node, Device& device);
  absl::Status UploadScales(const std::vector<ChannelScale>& scales,
                            Device& device);

  ProductKernels kernels_;
  ProductTensors tensors_;
  // Only its arithmetic counts.
  ProductParameters pattern_ = MatrixProduct(0, 0, 0);
  // Empty for computed weights.
  std::vector<int64_t> order_;
  std::optional<RowQuantizer> quantizer_;
};

}  // namespace assay::opencl

#endif  // ASSAY_BACKENDS_OPENCL_OPERATORS_LAYER_H_
