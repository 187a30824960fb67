#ifndef ASSAY_BACKENDS_RUNTIME_SLICING_H_
#define ASSAY_BACKENDS_RUNTIME_SLICING_H_

// Large tensors outgrow the caches between one operator and the next. So the
// cpu backend runs a chain of operators on one slice after the other: on the
// items of a batch, and on bands of an image's rows.

#include <cstdint>
#include <optional>
#include <span>

#include "backends/runtime/band_schedule.h"
#include "backends/tensor_view.h"
#include "validator/ir/node_view.h"

namespace assay {

inline constexpr int kItemAxis = 0;
inline constexpr int kRowAxis = 1;

// A node of the cpu backend that has one output, with a request's shapes.
class Slicing {
 public:
  Slicing(const NodeView& node, std::span<const TensorView> inputs,
          const TensorView& output)
      : node_(node), inputs_(inputs), output_(output) {}

  // Whether a slice of the output needs only a slice of that operand.
  bool Cuts(int input, int axis) const;
  // Whether it can run item by item, and gains from it.
  bool SuitsItems() const;
  // Without its sources. Unset unless it can run band by band within an item,
  // and gains from it.
  std::optional<BandedNode> AsBanded(int threads) const;

  // Of an operand that it Cuts() into rows.
  RowWindow WindowOver(int input) const;
  // The node that yields those rows from the ones that they read.
  Node NodeForBand(Rows band) const;

 private:
  bool TreatsAlike(int axis) const;
  bool CanCut(int axis) const;
  // What each slice reads anew, such as weights.
  int64_t SharedBytes(int axis) const;
  // Along an axis of the window.
  RowWindow WindowAlong(int spatial_axis) const;

  NodeView node_;
  std::span<const TensorView> inputs_;
  const TensorView& output_;
};

// Of one index of `axis`, within one of each axis before it.
int64_t SliceBytes(const TensorView& tensor, int axis);

}  // namespace assay

#endif  // ASSAY_BACKENDS_RUNTIME_SLICING_H_
