#ifndef ASSAY_VALIDATOR_IR_QUANTIZATION_H_
#define ASSAY_VALIDATOR_IR_QUANTIZATION_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace assay {

// Scales and zero points that live in constant tensors of the same subgraph,
// one for each block of elements.
struct BlockQuantization {
  int32_t scales = -1;
  // -1 when all are 0.
  int32_t zero_points = -1;
  // Elements in a block, along the last axis.
  int64_t block_size = 0;

  friend bool operator==(const BlockQuantization&,
                         const BlockQuantization&) = default;
};

// real = scale * (stored - zero_point). After validation there are as many zero
// points as scales: none, one, or one for each index of `axis`.
struct Quantization {
  std::vector<float> scales;
  std::vector<int64_t> zero_points;
  int axis = 0;
  std::optional<BlockQuantization> blocks;

  bool empty() const { return scales.empty(); }
  bool per_axis() const { return scales.size() > 1; }

  // Of one channel, or of the whole tensor. Both are 0 when empty().
  float scale(int64_t channel = 0) const {
    return empty() ? 0 : scales[per_axis() ? channel : 0];
  }
  int32_t zero_point(int64_t channel = 0) const {
    return empty()
               ? 0
               : static_cast<int32_t>(zero_points[per_axis() ? channel : 0]);
  }

  // "scale 0.5 and zero point 3", "8 scales on axis 0" or "no scale".
  std::string ToString() const;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_QUANTIZATION_H_
