#ifndef ASSAY_BACKENDS_REFERENCE_WEIGHTED_LAYER_H_
#define ASSAY_BACKENDS_REFERENCE_WEIGHTED_LAYER_H_

// Lets a convolution or a matrix product be written once, as sums of products
// of plain numbers. A layer here decodes the operands, and turns the sums into
// the output.

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "backends/kernel.h"
#include "backends/reference/channel_order.h"
#include "backends/reference/layer_parameters.h"

namespace assay::reference {

// An operand as the kernel wants to read it.
struct LayerOperand {
  const TensorView& tensor;
  // Its elements are matrices of this size, each of which is transposed.
  int64_t transposed_rows = 1;
  int64_t transposed_columns = 1;

  bool transposed() const {
    return transposed_rows > 1 && transposed_columns > 1;
  }
};

// `load(i)` for each element of the operand, in the order that it asks for.
template <typename T, typename Load>
std::vector<T> Arrange(const LayerOperand& operand, const Load& load) {
  const int64_t count = operand.tensor.count();
  std::vector<T> arranged(count);
  const int64_t rows = operand.transposed() ? operand.transposed_rows : count;
  const int64_t columns = operand.transposed() ? operand.transposed_columns : 1;
  T* next = arranged.data();
  for (int64_t matrix = 0; matrix < count; matrix += rows * columns) {
    for (int64_t column = 0; column < columns; ++column) {
      for (int64_t row = 0; row < rows; ++row)
        *next++ = static_cast<T>(load(matrix + row * columns + column));
    }
  }
  return arranged;
}

struct LayerPlan {
  LayerOperand input;
  LayerOperand weights;
  // Of the output.
  ChannelOrder channels;
  // For a hybrid layer: how many input elements share a scale, and the groups
  // of a convolution.
  int64_t row_size = 0;
  int64_t groups = 1;
};

// Adds the bias to real sums, applies the activation and the epilogue, and
// writes float32.
class FloatOutput {
 public:
  explicit FloatOutput(const Operands& operands);

  void Store(int64_t index, int64_t channel, float sum) const;

 private:
  const float* bias_;
  const float* residual_;
  Activation activation_;
  FloatRange clamp_;
  std::optional<UnaryAttributes> function_;
  float* output_;
};

class FloatLayer {
 public:
  using Sum = float;

  FloatLayer(const Operands& operands, const LayerPlan& plan);

  const float* input() const { return input_; }
  const float* weights() const { return weights_; }

  // Writes the output's `position`-th vector of channels. `row` is the row of
  // the input that went into it.
  void Store(int64_t position, int64_t row, std::span<const Sum> sums) const;

 private:
  std::vector<float> transposed_input_;
  std::vector<float> transposed_weights_;
  const float* input_;
  const float* weights_;
  ChannelOrder channels_;
  FloatOutput output_;
};

// For integer weights. Zero points are already subtracted.
class IntegerLayer {
 public:
  using Sum = int64_t;

  IntegerLayer(const Operands& operands, const LayerPlan& plan);

  const int16_t* input() const { return input_.data(); }
  const int16_t* weights() const { return weights_.data(); }
  // Of a hybrid layer's input. One without elements has no rows either.
  float row_scale(int64_t row) const {
    return input_.empty() ? 0 : row_scales_[row];
  }

  void Store(int64_t position, int64_t row, std::span<const Sum> sums) const;

 private:
  void QuantizeInput(const LayerPlan& plan);

  const Operands& operands_;
  ChannelOrder channels_;
  LayerArithmetic arithmetic_;
  std::vector<int16_t> input_;
  std::vector<int16_t> weights_;
  // With float input.
  std::vector<float> row_scales_;
  FloatOutput float_output_;
  // With quantized input.
  std::vector<int64_t> bias_;
  Requantization requantization_;
};

// Computes in `Wide`: double, or uint64_t for integers of 32 and 64 bits.
template <typename Wide>
class WideLayer {
 public:
  using Sum = Wide;

  WideLayer(const Operands& operands, const LayerPlan& plan);

  const Wide* input() const { return input_.data(); }
  const Wide* weights() const { return weights_.data(); }

  void Store(int64_t position, int64_t row, std::span<const Sum> sums) const;

 private:
  const Operands& operands_;
  ChannelOrder channels_;
  std::vector<Wide> input_;
  std::vector<Wide> weights_;
};

// Whether the node's layer is a WideLayer.
bool HasWideLayer(const NodeView& node);

// Counts the memory that the node's layer takes against the run's limit.
absl::Status ChargeLayer(KernelContext& context, const LayerPlan& plan);

// Returns `body(layer)`, with the layer for the node's arithmetic.
template <typename Body>
absl::Status WithLayer(KernelContext& context, const LayerPlan& plan,
                       const Body& body) {
  RETURN_IF_ERROR(ChargeLayer(context, plan));
  const bool real = ArithmeticOf(context.node()) == LayerArithmetic::kFloat;
  if (HasWideLayer(context.node())) {
    return real ? body(WideLayer<double>(context, plan))
                : body(WideLayer<uint64_t>(context, plan));
  }
  return real ? body(FloatLayer(context, plan))
              : body(IntegerLayer(context, plan));
}

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_WEIGHTED_LAYER_H_
