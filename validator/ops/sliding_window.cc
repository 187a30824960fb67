#include "validator/ops/sliding_window.h"

#include <utility>

namespace assay {
namespace {

const char* AxisName(size_t axis, size_t spatial_rank) {
  constexpr const char* kFromInnermost[] = {"width", "height", "depth"};
  const size_t from_innermost = spatial_rank - 1 - axis;
  return from_innermost < std::size(kFromInnermost)
             ? kFromInnermost[from_innermost]
             : "outer axes";
}

// From the first to the last element that the window reads.
Dim Reach(const WindowAxis& along, Dim extent) {
  return (extent - 1) * along.dilation + 1;
}

}  // namespace

ImageShape ImageShape::Of(const Dims& dims, Layout layout) {
  if (layout == Layout::kChannelsFirst)
    return {dims[0], Dims(dims.begin() + 2, dims.end()), dims[1]};
  return {dims[0], Dims(dims.begin() + 1, dims.end() - 1), dims.back()};
}

Dims ImageShape::In(Layout layout) const {
  Dims dims = spatial;
  dims.insert(layout == Layout::kChannelsFirst ? dims.begin() : dims.end(),
              channels);
  dims.insert(dims.begin(), batch);
  return dims;
}

absl::StatusOr<ImageShape> InputImage(const OpContext& op,
                                      const SlidingWindow& window) {
  ASSIGN_OR_RETURN(const Dims dims,
                   op.ShapeOfRank(0, static_cast<int>(window.axes.size()) + 2));
  return ImageShape::Of(dims, window.layout);
}

absl::Status CheckWindow(const SlidingWindow& window,
                         std::span<const Dim> extents) {
  for (size_t axis = 0; axis < window.axes.size(); ++axis) {
    const std::pair<const char*, int64_t> numbers[] = {
        {"stride", window.axes[axis].stride},
        {"dilation", window.axes[axis].dilation},
        {"window's extent", extents[axis].value_or(1)}};
    for (const auto& [what, number] : numbers) {
      if (number > 0) continue;
      return Fault(Rule::kWindow,
                   "the %s along the %s is %d but must be at least 1", what,
                   AxisName(axis, window.axes.size()), number);
    }
  }
  return absl::OkStatus();
}

Dims WindowPositions(const SlidingWindow& window, std::span<const Dim> extents,
                     const Dims& spatial) {
  Dims positions(spatial.size());
  for (size_t axis = 0; axis < spatial.size(); ++axis) {
    const WindowAxis& along = window.axes[axis];
    if (window.same_padding) {
      positions[axis] = CeilDiv(spatial[axis], along.stride);
      continue;
    }
    const Dim room =
        spatial[axis] + (Dim(along.pad_before) + along.pad_after +
                         along.stride - Reach(along, extents[axis]));
    // Rounding toward 0 leaves no position for a window that is a little too
    // large, as LiteRT does.
    positions[axis] = room.is_constant() ? room.value() / along.stride
                                         : FloorDiv(room, along.stride);
  }
  return positions;
}

absl::StatusOr<Dims> SlideOverInput(OpContext& op, const SlidingWindow& window,
                                    std::span<const Dim> extents,
                                    const Dims& spatial) {
  RETURN_IF_ERROR(CheckWindow(window, extents));
  Dims positions = WindowPositions(window, extents, spatial);
  for (size_t axis = 0; axis < spatial.size(); ++axis) {
    if (positions[axis].value_or(1) > 0) continue;
    if (positions[axis].is(0) && spatial[axis].is(0)) continue;
    absl::Status fault =
        Fault(Rule::kWindow,
              "%s has a %s of %s, but the window spans %s and so fits nowhere",
              op.Name(0), AxisName(axis, spatial.size()), spatial[axis],
              Reach(window.axes[axis], extents[axis]));
    if (!positions[axis].is(0)) return fault;
    op.Warn(std::move(fault));
  }
  return positions;
}

}  // namespace assay
