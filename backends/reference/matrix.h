#ifndef ASSAY_BACKENDS_REFERENCE_MATRIX_H_
#define ASSAY_BACKENDS_REFERENCE_MATRIX_H_

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "backends/kernel.h"
#include "backends/reference/strided_walk.h"
#include "backends/reference/weighted_layer.h"
#include "validator/ir/attributes/matrix.h"

namespace assay::reference {

// The loops of the product of input 0 by a stack of weights. They run on any
// layer that has FloatLayer's members and arranges its operands as plan() asks.
class MatrixProduct {
 public:
  // Of a kMatMul.
  MatrixProduct(const Operands& operands, const MatMulAttributes& attributes,
                const TensorView& weights);
  // Of a kFullyConnected.
  MatrixProduct(const Operands& operands, const TensorView& weights);

  const LayerPlan& plan() const { return plan_; }
  // Of one matrix of the input, and of the output.
  int64_t rows() const { return rows_; }

  template <typename Layer>
  absl::Status Run(KernelContext& context, const Layer& layer) {
    const int64_t depth = plan_.row_size;
    std::vector<typename Layer::Sum> sums(plan_.channels.count);
    for (int64_t matrix = 0; matrix < inputs_.count(); ++matrix) {
      const int64_t first_row = inputs_.Next() * rows_;
      const auto* weights =
          layer.weights() + weights_.Next() * depth * std::ssize(sums);
      for (int64_t row = 0; row < rows_; ++row) {
        RETURN_IF_ERROR(context.CheckRunning());
        MultiplyRow(layer.input() + (first_row + row) * depth, weights, sums);
        layer.Store(matrix * rows_ + row, first_row + row, sums);
      }
    }
    return absl::OkStatus();
  }

 private:
  // Reads the weights in the order that they are stored in.
  template <typename Value, typename Sum>
  void MultiplyRow(const Value* input, const Value* weights,
                   std::vector<Sum>& sums) const {
    const int64_t depth = plan_.row_size;
    if (units_first_) {
      for (Sum& sum : sums) {
        sum = std::inner_product(input, input + depth, weights, Sum{0});
        weights += depth;
      }
      return;
    }
    std::ranges::fill(sums, 0);
    for (int64_t k = 0; k < depth; ++k) {
      const Value value = input[k];
      for (Sum& sum : sums) sum += value * *weights++;
    }
  }

  LayerPlan plan_;
  int64_t rows_;
  // The weights are [units, depth] and not [depth, units].
  bool units_first_;
  // The matrix of each operand that goes into each of the output.
  StridedWalk inputs_;
  StridedWalk weights_;
};

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_MATRIX_H_
