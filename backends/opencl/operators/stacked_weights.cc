#include "backends/opencl/operators/stacked_weights.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "validator/ir/attributes/recurrent.h"

namespace assay::opencl {
namespace {

// `inputs` have `size` bytes each.
absl::StatusOr<Constant> UploadStack(const NodeView& node,
                                     std::span<const int> inputs, size_t size,
                                     Device& device) {
  std::vector<std::byte> stack(inputs.size() * size);
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!node.has_input(inputs[i])) continue;
    std::ranges::copy(node.input(inputs[i]).data, stack.data() + i * size);
  }
  return device.Upload(stack);
}

std::vector<ChannelScale> ScalesOf(const NodeView& node,
                                   std::span<const int> matrices,
                                   int64_t units) {
  std::vector<ChannelScale> scales;
  for (const int matrix : matrices) {
    const float scale =
        node.has_input(matrix) ? node.input(matrix).quantization.scale() : 0;
    scales.insert(scales.end(), units, {.scale = scale});
  }
  return scales;
}

}  // namespace

absl::StatusOr<StackedWeights> StackedWeights::Compile(
    const NodeView& node, int data, std::span<const int> matrices,
    std::span<const int> biases, Device& device) {
  using enum ProductKernels::Elements;
  const Tensor& last = node.input(matrices.back());
  const Extents dims = last.shape.extents();
  const bool floats = last.dtype == DataType::kFloat32;
  StackedWeights stack;
  ProductParameters& p = stack.product_ =
      MatrixProduct(0, std::ssize(matrices) * dims[0], dims[1]);
  ASSIGN_OR_RETURN(stack.kernels_,
                   ProductKernels::Build(device, floats ? kFloats : kBytes));
  ASSIGN_OR_RETURN(stack.tensors_.weights,
                   UploadStack(node, matrices, last.data.size(), device));
  ASSIGN_OR_RETURN(stack.tensors_.bias,
                   UploadStack(node, biases, dims[0] * sizeof(float), device));
  if (node.input(data).dtype == DataType::kInt8) {
    p.input.sign_bit = p.weights.sign_bit = kSignBit;
    p.input.zero_point = node.input(data).quantization.zero_point();
    p.output.finish = kFinishSum;
  } else if (!floats) {
    RowQuantizer::Describe(p.depth, p);
    ASSIGN_OR_RETURN(stack.tensors_.scales,
                     device.Upload(ScalesOf(node, matrices, dims[0])));
    ASSIGN_OR_RETURN(
        stack.quantizer_,
        RowQuantizer::Build(
            device, node.attrs<RecurrentAttributes>().asymmetric_inputs));
  }
  return stack;
}

absl::Status StackedWeights::AddTo(Plan& plan, int64_t rows, Place data,
                                   Place sums, float bound) const {
  ProductParameters p = product_;
  p.rows = Narrow(rows);
  p.output.function.min = -bound;
  p.output.function.max = bound;
  ProductTensors tensors = tensors_;
  tensors.input = std::move(data);
  tensors.output = std::move(sums);
  if (quantizer_) {
    RETURN_IF_ERROR(quantizer_->AddTo(plan, rows, p.depth, tensors));
  }
  return kernels_.AddTo(plan, p, tensors);
}

}  // namespace assay::opencl
