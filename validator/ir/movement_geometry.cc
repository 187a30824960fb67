#include "validator/ir/movement_geometry.h"

#include <algorithm>
#include <numeric>

namespace assay {
namespace {

// No request has a longer axis.
constexpr int64_t kLongestAxis = INT32_MAX;

// batch of 3*batch, and 1 of a constant.
Dim SymbolsOf(Dim dim) {
  Dim product = 1;
  for (const uint16_t id : dim.symbols()) product = product * Dim::Symbol(id);
  return product;
}

// `position` counted from the front, and kept within [least, most].
int64_t Clamp(int64_t position, int64_t extent, int64_t least, int64_t most) {
  return std::max(least,
                  std::min(position < 0 ? position + extent : position, most));
}

// Where a walk towards the back starts or stops.
Dim ForwardPosition(Dim position, Dim extent) {
  if (position.is(0) || extent.is(0)) return 0;
  if (position.is_unknown()) return {};
  const int64_t amount = CoefficientOf(position);
  if (!extent.is_unknown() && SymbolsOf(position) == SymbolsOf(extent)) {
    const int64_t length = CoefficientOf(extent);
    return SymbolsOf(extent) * Clamp(amount, length, 0, length);
  }
  if (position.is_constant()) {
    if (amount >= kLongestAxis) return extent;
    return amount <= -kLongestAxis ? Dim(0) : Dim();
  }
  // Exporters cut tables of positions and masks to a request's length. That
  // length is taken to fit, or its symbol would be lost for the whole model.
  return extent.value_or(0) > 1 && amount > 0 ? position : Dim();
}

AxisSlice SliceForward(Dim extent, Dim start, Dim end, int64_t step) {
  const Dim begin = ForwardPosition(start, extent);
  const Dim length = ForwardPosition(end, extent) - begin;
  const bool empty = !length.is_unknown() && CoefficientOf(length) < 0;
  return {begin, empty ? Dim(0) : CeilDiv(length, step), step};
}

AxisSlice SliceBackward(Dim extent, Dim start, Dim end, int64_t step) {
  if (extent.is(0)) return {0, 0, step};
  if (!start.is_constant() || !end.is_constant()) return {};
  // As in ONNX Runtime, the largest integer means "no end" in both directions.
  const bool endless = end.is(INT32_MAX) || end.is(INT64_MAX);
  if (!extent.is_constant()) {
    const bool whole = (start.is(-1) || start.value() >= kLongestAxis) &&
                       (endless || end.value() < -kLongestAxis);
    return {Dim(), whole ? CeilDiv(extent * -1, step) : Dim(), step};
  }
  const int64_t size = extent.value();
  const int64_t begin = Clamp(start.value(), size, 0, size - 1);
  const int64_t stop = endless ? -1 : Clamp(end.value(), size, -1, size - 1);
  return {begin, CeilDiv(Dim(std::min<int64_t>(stop - begin, 0)), step), step};
}

}  // namespace

std::vector<int64_t> FirstAxes(int64_t count) {
  std::vector<int64_t> axes(count);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

std::vector<int64_t> ReversedAxes(int rank) {
  std::vector<int64_t> axes = FirstAxes(rank);
  std::ranges::reverse(axes);
  return axes;
}

Region TiledRegion(const Extents& input, const Extents& output) {
  const Region tile = Region::Whole(input);
  Region region;
  for (int axis = 0; axis < tile.rank(); ++axis) {
    region.extents.insert(region.extents.end(),
                          {output[axis] / input[axis], input[axis]});
    region.strides.insert(region.strides.end(), {0, tile.strides[axis]});
  }
  return region;
}

Region BroadcastRegion(Extents input, const Extents& output) {
  input.insert(input.begin(), output.size() - input.size(), 1);
  Region region = Region::Whole(input);
  for (int axis = 0; axis < region.rank(); ++axis) {
    if (input[axis] == 1) region = region.Sliced(axis, 0, output[axis], 0);
  }
  return region;
}

Dims PairAmounts(int rank, std::span<const int64_t> axes,
                 std::span<const Dim> by_side) {
  Dims pairs(2 * rank, 0);
  for (size_t i = 0; i < axes.size(); ++i) {
    const int axis = AxisFromFront(axes[i], rank);
    pairs[2 * axis] = by_side[i];
    pairs[2 * axis + 1] = by_side[axes.size() + i];
  }
  return pairs;
}

AxisSlice Uncropped(int64_t extent, int64_t before, int64_t after) {
  const int64_t begin = -std::clamp<int64_t>(before, -extent, 0);
  const int64_t rest = extent - begin;
  return {begin, rest + std::clamp<int64_t>(after, -rest, 0), 1};
}

ResolvedSlice ResolveAxisSlice(const Dims& input, std::span<const int64_t> axes,
                               std::span<const Dim> starts,
                               std::span<const Dim> ends,
                               std::span<const Dim> steps) {
  ResolvedSlice slice;
  for (const Dim& extent : input) slice.axes.push_back({0, extent, 1});
  for (size_t i = 0; i < axes.size(); ++i) {
    const int axis = AxisFromFront(axes[i], std::ssize(input));
    const auto take = steps[i].value_or(0) > 0 ? SliceForward : SliceBackward;
    slice.axes[axis] = steps[i].is_constant() ? take(input[axis], starts[i],
                                                     ends[i], steps[i].value())
                                              : AxisSlice();
  }
  for (const AxisSlice& axis : slice.axes) slice.output.push_back(axis.count);
  return slice;
}

int64_t CoefficientOf(Dim dim) { return FloorDiv(dim, SymbolsOf(dim)).value(); }

}  // namespace assay
