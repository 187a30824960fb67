#ifndef ASSAY_BACKENDS_REFERENCE_SUPPRESSION_H_
#define ASSAY_BACKENDS_REFERENCE_SUPPRESSION_H_

#include <algorithm>
#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "backends/kernel.h"

namespace assay::reference {

struct Box {
  float top;
  float left;
  float bottom;
  float right;

  float area() const { return (bottom - top) * (right - left); }
};

// Any two opposite corners describe a box.
Box BoxAt(const TensorView& boxes, int64_t index);

inline float IntersectionOverUnion(const Box& a, const Box& b) {
  if (a.area() <= 0 || b.area() <= 0) return 0;
  const float height = std::min(a.bottom, b.bottom) - std::max(a.top, b.top);
  const float width = std::min(a.right, b.right) - std::max(a.left, b.left);
  const float shared = std::max(height, 0.0F) * std::max(width, 0.0F);
  return shared / (a.area() + b.area() - shared);
}

struct Candidate {
  // Never NaN, which would break the ordering.
  float score;
  int32_t box;
  int32_t label = 0;
};

// Ties go to the lower label, then to the lower box.
inline bool Better(const Candidate& a, const Candidate& b) {
  return std::tie(b.score, a.label, a.box) < std::tie(a.score, b.label, b.box);
}

// The best `most` candidates that overlap no better one too much.
absl::StatusOr<std::vector<Candidate>> KeepBest(
    KernelContext& context, std::span<const Box> boxes,
    std::vector<Candidate> candidates, float iou_threshold, int64_t most);

// Runs a kClassSuppression, with KeepBest() or a function that equals it.
absl::Status SuppressByClass(KernelContext& context,
                             absl::FunctionRef<decltype(KeepBest)> keep_best);

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_SUPPRESSION_H_
