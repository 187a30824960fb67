#ifndef ASSAY_VALIDATOR_OPS_SLIDING_WINDOW_H_
#define ASSAY_VALIDATOR_OPS_SLIDING_WINDOW_H_

#include <initializer_list>
#include <span>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "validator/ir/attributes/sliding_window.h"
#include "validator/ops/op_context.h"

namespace assay {

// The shape of a tensor that a window slides over, whatever its layout.
struct ImageShape {
  static ImageShape Of(const Dims& dims, Layout layout);
  Dims In(Layout layout) const;

  Dim batch;
  Dims spatial;
  Dim channels;
};

// `window` with its axes. If it leaves them open, the first of `inputs` whose
// rank is known tells how many there are.
absl::StatusOr<SlidingWindow> RankedWindow(const OpContext& op,
                                           const SlidingWindow& window,
                                           std::initializer_list<int> inputs);

// That of input 0, which must have as many spatial axes as `window`.
absl::StatusOr<ImageShape> InputImage(const OpContext& op,
                                      const SlidingWindow& window);

// "height", for messages.
const char* SpatialAxisName(size_t axis, size_t spatial_rank);

// From the first to the last element that a window of this extent reads.
Dim WindowSpan(const WindowAxis& along, Dim extent);

// Strides, dilations and the window's `extents` are above 0: op/window.
absl::Status CheckWindow(OpContext& op, const SlidingWindow& window,
                         std::span<const Dim> extents);

// How many positions a checked window takes along each axis of `spatial`. Below
// 0 where the window is far too large.
Dims WindowPositions(const SlidingWindow& window, std::span<const Dim> extents,
                     const Dims& spatial);

// The spatial extents that a checked window reaches from its `positions`, less
// the padding.
Dims WindowReach(const SlidingWindow& window, std::span<const Dim> extents,
                 const Dims& positions);

// Checks the window, and gives its positions over input 0.
absl::StatusOr<Dims> SlideOverInput(OpContext& op, const SlidingWindow& window,
                                    std::span<const Dim> extents,
                                    const Dims& spatial);

// WindowReach() from the `positions` of input 0. Fails where either is empty.
absl::StatusOr<Dims> SpreadFromInput(const OpContext& op,
                                     const SlidingWindow& window,
                                     std::span<const Dim> extents,
                                     const Dims& positions);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_OPS_SLIDING_WINDOW_H_
