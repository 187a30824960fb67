#ifndef ASSAY_BACKENDS_CPU_LOOPS_H_
#define ASSAY_BACKENDS_CPU_LOOPS_H_

#include <cstdint>
#include <vector>

#include "validator/ir/shape.h"

namespace assay::cpu {

// One of the nested loops that walk up to three tensors in step.
struct Loop {
  int64_t count = 1;
  int64_t a_stride = 0;
  int64_t b_stride = 0;
  int64_t c_stride = 0;
};

// The strides of a dense tensor, in elements. `dims` is padded in front to
// `rank` axes, and an axis with an extent of 1 gets a stride of 0.
Extents StridesOf(const Extents& dims, size_t rank);

// Nested loops, merged wherever all tensors allow, so that kernels get long
// rows. A kernel runs the innermost few, and Start() the rest.
class LoopNest {
 public:
  // There are at least `kernel_loops` loops.
  LoopNest(const Extents& dims, const Extents& a_strides,
           const Extents& b_strides, int kernel_loops,
           const Extents& c_strides = {});

  // 0 is the innermost.
  const Loop& operator[](int depth) const { return loops_[depth]; }
  // How often the kernel is called.
  int64_t outer_count() const { return outer_count_; }

  struct Offsets {
    int64_t a = 0;
    int64_t b = 0;
    int64_t c = 0;
  };
  Offsets Start(int64_t call) const;

 private:
  int kernel_loops_;
  std::vector<Loop> loops_;
  int64_t outer_count_ = 1;
};

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_LOOPS_H_
