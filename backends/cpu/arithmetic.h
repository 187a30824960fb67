#ifndef ASSAY_BACKENDS_CPU_ARITHMETIC_H_
#define ASSAY_BACKENDS_CPU_ARITHMETIC_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "backends/cpu/simd/gemm.h"
#include "backends/cpu/simd/requantize.h"
#include "backends/cpu/weights.h"
#include "backends/reference/quantized_math.h"
#include "validator/ir/attributes/weighted_layer.h"

namespace assay::cpu {

// Where a tile's sums belong: `rows` runs of `width` elements of the output.
struct OutputBlock {
  int64_t image;
  int64_t first;
  int64_t rows;
  int64_t width;
  int64_t stride;
};

// What float, quantized and hybrid layers do differently: how the input becomes
// the numbers that are multiplied, and how sums become the output.
class Arithmetic {
 public:
  Arithmetic(const NodeView& node, const Weights& weights, Word word,
             Target target);

  // Microkernels then write the output themselves, and Finish() is not needed.
  bool is_float() const { return kind_ == LayerArithmetic::kFloat; }
  reference::FloatRange clamp() const { return clamp_; }
  // Each image of a batch has its own encoding.
  bool varies_by_image() const {
    return kind_ == LayerArithmetic::kHybrid && row_depth_ == 0;
  }

  size_t ScratchBytes(const Operands& operands) const;
  // Returns the input's elements, which a hybrid layer first quantizes into
  // scratch memory.
  const std::byte* PrepareInput(const KernelContext& context) const;
  ByteEncoding InputEncoding(const KernelContext& context, int64_t image) const;

  // `sums` are dense, and are read up to kWraparound past their end.
  void Finish(const KernelContext& context, const int32_t* sums,
              const OutputBlock& block) const;

 private:
  // The parts of a hybrid layer's input that have a scale of their own.
  int64_t RowCount(const Operands& operands) const;
  void FinishHybrid(const KernelContext& context, const int32_t* sums,
                    const OutputBlock& block) const;

  Target target_;
  LayerArithmetic kind_;
  Word word_;
  int64_t channels_;
  reference::FloatRange clamp_;

  // For kQuantized.
  ByteEncoding encoding_;
  Requantization requantization_;

  // For kHybrid. The depth is 0 for a convolution, whose rows are its images.
  int64_t row_depth_ = 0;
  bool asymmetric_ = false;
  std::vector<int32_t> weight_sums_;
  std::vector<float> weight_scales_;
  std::vector<float> biases_;
};

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_ARITHMETIC_H_
