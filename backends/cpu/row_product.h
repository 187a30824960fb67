#ifndef ASSAY_BACKENDS_CPU_ROW_PRODUCT_H_
#define ASSAY_BACKENDS_CPU_ROW_PRODUCT_H_

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "backends/cpu/packed_filter.h"

namespace assay::cpu {

// Constant matrices [units, depth] that are stacked, as a recurrent layer's
// gates are, and multiply dense rows.
class RowProduct {
 public:
  // `units` rows of a matrix of float32, or else of signed bytes.
  struct Part {
    const Tensor& matrix;
    int64_t first_row;
    int64_t units;
    // Null for 0. Of the sums' type.
    const std::byte* biases = nullptr;
  };

  // With `quantizes`, floats meet 8-bit weights, and each row is quantized as
  // `asymmetric` says.
  RowProduct(Target target, std::span<const Part> parts, bool quantizes = false,
             bool asymmetric = false);

  int64_t units() const { return units_; }

  // Rows of sums are `stride` apart.
  void Multiply(const float* rows, int64_t count, float* sums,
                int64_t stride) const;
  void Multiply(const int8_t* rows, int32_t zero_point, int64_t count,
                int32_t* sums) const;

 private:
  static constexpr int64_t kBlockRows = 96;

  void MultiplyBlock(const void* rows, int64_t count,
                     const SumStore& store) const;
  void MultiplyHybrid(const float* rows, int64_t count, float* sums,
                      int64_t stride) const;

  Target target_;
  bool asymmetric_;
  int64_t depth_;
  // Of a row as it is multiplied, in words.
  int64_t row_words_;
  int64_t units_ = 0;
  std::array<int64_t, kBlockRows> offsets_;
  std::optional<PackedFilter> filter_;
  // For each unit, if it quantizes.
  std::vector<float> scales_;
  std::vector<float> biases_;
};

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_ROW_PRODUCT_H_
