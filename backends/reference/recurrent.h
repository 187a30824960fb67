#ifndef ASSAY_BACKENDS_REFERENCE_RECURRENT_H_
#define ASSAY_BACKENDS_REFERENCE_RECURRENT_H_

// What the kernels of the recurrent operators share.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "backends/kernel.h"
#include "validator/ir/attributes/recurrent.h"

namespace assay::reference {

// Row `row` of a tensor with rows of `length` elements.
template <typename T>
std::span<T> Row(const TensorView& tensor, int64_t row, int64_t length) {
  return {tensor.as<T>() + row * length, static_cast<size_t>(length)};
}
// The same along the tensor's last axis.
template <typename T>
std::span<T> Row(const TensorView& tensor, int64_t row) {
  return Row<T>(tensor, row, tensor.dims.back());
}

// The operands of one direction of an LSTM or an RNN.
class Direction {
 public:
  // A backward direction's operands start at a slot above 0.
  Direction(KernelContext& context, int first_slot)
      : context_(context), first_(first_slot) {}

  const RecurrentAttributes& attrs() const {
    return context_.attrs<RecurrentAttributes>();
  }
  bool has(int slot) const { return context_.has_input(first_ + slot); }
  const TensorView& operator[](int slot) const {
    return context_.input(first_ + slot);
  }
  const TensorView& output() const {
    return context_.output(first_ > 0 ? context_.output_count() - 1 : 0);
  }
  size_t intermediate_count() const {
    return context_.node().node().intermediates.size();
  }
  const Quantization& intermediate(int index) const {
    const NodeView& node = context_.node();
    return node.subgraph()
        .tensors[node.node().intermediates[index]]
        .quantization;
  }

  // Calls `step` for each step of each batch in this direction's order, with
  // the input's row. Each call renews that batch's row of `state`, which has
  // `width` elements and is copied to the output.
  absl::Status Scan(
      const TensorView& state, int64_t width,
      absl::FunctionRef<void(int64_t batch, int64_t row)> step) const;

 private:
  KernelContext& context_;
  int first_;
};

// sums += weights * x, for float weights or 8-bit ones that `x` is quantized
// for.
void AddProduct(const TensorView& weights, std::span<const float> x,
                bool asymmetric, std::span<float> sums);
// One element of such weights.
float RealWeight(const TensorView& weights, int64_t index);

// A row of integer weights times (x - zero_point). Wraps around like int32.
template <typename Weight, typename T>
int32_t Dot(std::span<const Weight> weights, std::span<T> x, int32_t zero_point,
            int64_t bias = 0) {
  for (size_t i = 0; i < x.size(); ++i)
    bias += int64_t{weights[i]} * (x[i] - zero_point);
  return static_cast<int32_t>(bias);
}

template <typename T>
T Saturate(int64_t value) {
  return static_cast<T>(std::clamp<int64_t>(
      value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

float Activate(Activation activation, float x);
inline float Logistic(float x) { return 1 / (1 + std::exp(-x)); }

// The functions of an int8 LSTM, in steps of 2^-15. The input has 3 integer
// bits, or as many as stated, up to 6.
int16_t FixedLogistic(int16_t x);
int16_t FixedTanhOf(int integer_bits, int16_t x);

// Defined in lstm.cc, integer_lstm.cc and basic_lstm.cc.
absl::Status RunLstm(KernelContext& context);
absl::Status RunIntegerLstm(const Direction& operands);
absl::Status RunBasicLstm(KernelContext& context);

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_RECURRENT_H_
