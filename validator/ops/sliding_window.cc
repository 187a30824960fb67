#include "validator/ops/sliding_window.h"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace assay {
namespace {

Dim PositionsAlong(const WindowAxis& along, WindowFit fit, Dim extent,
                   Dim input) {
  const Dim surplus =
      Dim(along.pad_before) + along.pad_after - WindowSpan(along, extent);
  const Dim room = input + (surplus + along.stride);
  if (!room.is_constant()) return FloorDiv(room, along.stride);
  // Both LiteRT and ONNX Runtime round toward 0, but not the same number.
  const Dim slack = input + surplus;
  if (fit == WindowFit::kOnlyOverhangs)
    return Dim(slack.value() / along.stride) + 1;
  if (fit != WindowFit::kLastOverhangs) return room.value() / along.stride;
  const Dim steps = CeilDiv(slack, along.stride);
  const Dim last_start = steps * along.stride - along.pad_before;
  return last_start.value() < input.value() ? steps + 1 : steps;
}

Dim ReachAlong(const WindowAxis& along, bool same_padding, Dim extent,
               Dim positions) {
  const Dim beyond =
      WindowSpan(along, extent) + along.output_padding - along.stride;
  const Dim steps = positions * along.stride;
  if (!same_padding)
    return steps + (beyond - along.pad_before - along.pad_after);
  if (!beyond.is_constant()) return {};
  return steps + std::min<int64_t>(beyond.value(), 0);
}

}  // namespace

const char* SpatialAxisName(size_t axis, size_t spatial_rank) {
  constexpr const char* kFromInnermost[] = {"width", "height", "depth"};
  const size_t from_innermost = spatial_rank - 1 - axis;
  return from_innermost < std::size(kFromInnermost)
             ? kFromInnermost[from_innermost]
             : "outer axes";
}

Dim WindowSpan(const WindowAxis& along, Dim extent) {
  return (extent - 1) * along.dilation + 1;
}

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

absl::StatusOr<SlidingWindow> RankedWindow(const OpContext& op,
                                           const SlidingWindow& window,
                                           std::initializer_list<int> inputs) {
  if (!window.axes.empty()) return window;
  for (const int input : inputs) {
    if (!op.shape(input).has_rank()) continue;
    RETURN_IF_ERROR(op.ShapeOfRank(input, 3, INT32_MAX).status());
    return window.WithRank(op.shape(input).rank() - 2);
  }
  return OpContext::Postpone();
}

absl::StatusOr<ImageShape> InputImage(const OpContext& op,
                                      const SlidingWindow& window) {
  ASSIGN_OR_RETURN(const Dims dims,
                   op.ShapeOfRank(0, static_cast<int>(window.axes.size()) + 2));
  return ImageShape::Of(dims, window.layout);
}

absl::Status CheckWindow(OpContext& op, const SlidingWindow& window,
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
                   SpatialAxisName(axis, window.axes.size()), number);
    }
  }
  if (window.crops()) {
    op.Warn(Fault(Rule::kWindow,
                  "the padding around %s is negative, which not every runtime "
                  "takes for cropping",
                  op.Name(0)));
  }
  return absl::OkStatus();
}

Dims WindowPositions(const SlidingWindow& window, std::span<const Dim> extents,
                     const Dims& spatial) {
  Dims positions(spatial.size());
  for (size_t axis = 0; axis < spatial.size(); ++axis) {
    const WindowAxis& along = window.axes[axis];
    positions[axis] =
        window.same_padding
            ? CeilDiv(spatial[axis], along.stride)
            : PositionsAlong(along, window.fit, extents[axis], spatial[axis]);
  }
  return positions;
}

Dims WindowReach(const SlidingWindow& window, std::span<const Dim> extents,
                 const Dims& positions) {
  Dims spatial(positions.size());
  for (size_t axis = 0; axis < positions.size(); ++axis) {
    spatial[axis] = ReachAlong(window.axes[axis], window.same_padding,
                               extents[axis], positions[axis]);
  }
  return spatial;
}

absl::StatusOr<Dims> SlideOverInput(OpContext& op, const SlidingWindow& window,
                                    std::span<const Dim> extents,
                                    const Dims& spatial) {
  RETURN_IF_ERROR(CheckWindow(op, window, extents));
  Dims positions = WindowPositions(window, extents, spatial);
  for (size_t axis = 0; axis < spatial.size(); ++axis) {
    const WindowAxis& along = window.axes[axis];
    const Dim padded = spatial[axis] + along.pad_before + along.pad_after;
    const Dim span = WindowSpan(along, extents[axis]);
    const int64_t count = positions[axis].value_or(1);
    const bool overhangs =
        window.may_overhang() && (padded - span).value_or(0) < 0;
    if (count > 0 && !overhangs) continue;
    if (count == 0 && spatial[axis].is(0)) continue;
    absl::Status fault = Fault(
        Rule::kWindow,
        "%s has a %s of %s%s, but the window spans %s and so fits nowhere",
        op.Name(0), SpatialAxisName(axis, spatial.size()), spatial[axis],
        padded == spatial[axis] ? "" : absl::StrFormat(" (%s padded)", padded),
        span);
    if (count < 0 || window.fit == WindowFit::kInside) return fault;
    op.Warn(std::move(fault));
  }
  return positions;
}

absl::StatusOr<Dims> SpreadFromInput(const OpContext& op,
                                     const SlidingWindow& window,
                                     std::span<const Dim> extents,
                                     const Dims& positions) {
  Dims spatial = WindowReach(window, extents, positions);
  for (size_t axis = 0; axis < positions.size(); ++axis) {
    if (!positions[axis].is(0) && spatial[axis].value_or(1) > 0) continue;
    return Fault(Rule::kWindow,
                 "%s has a %s of %s, which the window and its padding turn "
                 "into %s, but both must be at least 1",
                 op.Name(0), SpatialAxisName(axis, positions.size()),
                 positions[axis], spatial[axis]);
  }
  return spatial;
}

}  // namespace assay
