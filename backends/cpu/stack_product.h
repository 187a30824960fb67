#ifndef ASSAY_BACKENDS_CPU_STACK_PRODUCT_H_
#define ASSAY_BACKENDS_CPU_STACK_PRODUCT_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "backends/cpu/loops.h"
#include "backends/cpu/simd/gemm.h"
#include "backends/kernel.h"

namespace assay::cpu {

// Matrices of words in the last two axes, or one vector.
struct Stack {
  Extents dims;
  bool is_transposed = false;
};

// Multiplies two stacks that broadcast. The second is packed in each run.
class StackProduct {
 public:
  StackProduct(Target target, Word word, const Stack& a, const Stack& b,
               int threads);

  int64_t columns() const { return columns_; }

  // `store` has the rows of all products, densely, and one multiplier if any.
  // It is not empty, and only floats may have a depth of 0.
  absl::Status Run(KernelContext& context, const std::byte* a,
                   const std::byte* b, const SumStore& store) const;

 private:
  int64_t RowStride() const { return transposes_a_ ? 1 : depth_; }
  // The panel of `matrix` that starts at `column`, in the thread's own memory.
  const std::byte* Pack(const std::byte* matrix, int64_t column,
                        int64_t columns) const;
  void Multiply(const std::byte* a, const std::byte* b, int64_t row,
                int64_t column, const SumStore& store) const;

  Target target_;
  Word word_;
  bool transposes_a_;
  bool transposes_b_;
  LoopNest matrices_;
  // [rows, depth] by [depth, columns].
  int64_t rows_;
  int64_t depth_;
  int64_t columns_;
  int64_t panel_columns_;
  int threads_;
  std::vector<int64_t> row_offsets_;
  std::vector<int64_t> runs_;
};

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_STACK_PRODUCT_H_
