#include "validator/ir/strided_slice.h"

#include <algorithm>
#include <optional>

#include "absl/strings/str_format.h"
#include "base/status_macros.h"

namespace assay {
namespace {

// One entry of the index expression. A masked end is absent.
struct Entry {
  std::optional<Dim> begin;
  std::optional<Dim> end;
  Dim step;
};

template <typename... Args>
absl::Status Invalid(const absl::FormatSpec<Args...>& format,
                     const Args&... args) {
  return absl::InvalidArgumentError(absl::StrFormat(format, args...));
}

bool HasBit(uint32_t mask, int bit) {
  return bit < 32 && (mask >> bit & 1) != 0;
}

Dim AtLeastZero(Dim constant) { return std::max<int64_t>(constant.value(), 0); }

// `position` counted from the front, and kept to where a walk along the axis
// can start or stop.
Dim Clamp(Dim position, Dim extent, bool forward) {
  if (forward && (position.is(0) || position == extent)) return position;
  if (!position.is_constant() || !extent.is_constant()) return {};
  const int64_t value = position.value();
  const int64_t least = forward ? 0 : -1;
  return std::clamp(value < 0 ? value + extent.value() : value, least,
                    least + extent.value());
}

absl::StatusOr<AxisSlice> TakeOne(const Entry& entry, Dim extent) {
  if (entry.step.value_or(1) < 0) {
    return Invalid("takes one index, so its stride must be above 0, not %s",
                   entry.step);
  }
  const Dim index = entry.begin.value_or(0);
  if (index.is_constant() && extent.is_constant() &&
      (index.value() < -extent.value() || index.value() >= extent.value())) {
    return Invalid("takes index %s of an axis of extent %s", index, extent);
  }
  return AxisSlice{Clamp(index, extent, /*forward=*/true), 1, 1};
}

AxisSlice TakeRange(const Entry& entry, Dim extent) {
  if (!entry.step.is_constant()) return {};
  const bool forward = entry.step.value() > 0;
  const Dim first = forward ? Dim(0) : extent - 1;
  const Dim past_last = forward ? extent : Dim(-1);
  const Dim begin = entry.begin ? Clamp(*entry.begin, extent, forward) : first;
  const Dim end = entry.end ? Clamp(*entry.end, extent, forward) : past_last;
  if (begin.is_constant() && end.is_constant()) {
    return {begin, AtLeastZero(CeilDiv(end - begin, entry.step)), entry.step};
  }
  // Of a symbolic axis, only the length of the whole is known.
  const bool whole = forward ? begin.is(0) && ProvablyEqual(end, extent)
                             : !entry.begin && !entry.end;
  const Dim stride = forward ? entry.step : entry.step * -1;
  return {begin, whole ? CeilDiv(extent, stride) : Dim(), entry.step};
}

// The end counts from the begin, so it alone gives the length.
absl::StatusOr<AxisSlice> TakeLength(const Entry& entry, Dim length,
                                     Dim extent) {
  const AxisSlice rest = TakeRange({entry.begin, {}, entry.step}, extent);
  const Dim count = CeilDiv(length, entry.step);
  if (!count.is_constant()) return AxisSlice{};
  if (count.value() > rest.count.value_or(INT64_MAX)) {
    return Invalid("takes %s indices from %s on, but the axis has extent %s",
                   count, rest.begin, extent);
  }
  return AxisSlice{rest.begin, AtLeastZero(count), entry.step};
}

absl::StatusOr<AxisSlice> Take(const StridedSliceAttributes& attrs, int i,
                               Dim begin, Dim end, Dim step, Dim extent) {
  if (step.is(0)) return Invalid("has a stride of 0");
  Entry entry = {.step = step};
  if (!HasBit(attrs.begin_mask, i)) entry.begin = begin;
  if (!HasBit(attrs.end_mask, i)) entry.end = end;
  if (HasBit(attrs.shrink_mask, i)) return TakeOne(entry, extent);
  if (attrs.end_is_offset) return TakeLength(entry, end, extent);
  return TakeRange(entry, extent);
}

// How many axes of the input no entry names: those that `...` stands for.
absl::StatusOr<int> CountUnnamedAxes(const StridedSliceAttributes& attrs,
                                     int entries, int rank) {
  int named = 0;
  int ellipses = 0;
  for (int i = 0; i < entries; ++i) {
    if (HasBit(attrs.ellipsis_mask, i)) {
      ++ellipses;
    } else if (!HasBit(attrs.new_axis_mask, i)) {
      ++named;
    }
  }
  if (ellipses > 1) {
    return Invalid("%d entries are an ellipsis, but at most one may be",
                   ellipses);
  }
  if (named > rank) {
    return Invalid("%d axes are indexed, but there are only %d", named, rank);
  }
  return rank - named;
}

}  // namespace

Region ResolvedSlice::RegionOf(const Extents& input) const {
  Region region = Region::Whole(input);
  for (int axis = 0; axis < region.rank(); ++axis) {
    const auto& [begin, count, step] = axes[axis];
    region = region.Sliced(axis, begin.value(), count.value(), step.value());
  }
  return region;
}

absl::StatusOr<ResolvedSlice> ResolveStridedSlice(
    const StridedSliceAttributes& attrs, std::span<const Dim> input,
    std::span<const Dim> begins, std::span<const Dim> ends,
    std::span<const Dim> strides) {
  const int entries = static_cast<int>(begins.size());
  ASSIGN_OR_RETURN(int unnamed, CountUnnamedAxes(attrs, entries, input.size()));
  ResolvedSlice slice;
  const auto keep_unnamed_axes = [&] {
    for (; unnamed > 0; --unnamed) {
      slice.output.push_back(input[slice.axes.size()]);
      slice.axes.push_back({0, slice.output.back(), 1});
    }
  };
  for (int i = 0; i < entries; ++i) {
    if (HasBit(attrs.ellipsis_mask, i)) {
      keep_unnamed_axes();
    } else if (HasBit(attrs.new_axis_mask, i)) {
      slice.output.emplace_back(1);
    } else {
      const absl::StatusOr<AxisSlice> axis = Take(
          attrs, i, begins[i], ends[i], strides[i], input[slice.axes.size()]);
      if (!axis.ok()) return Invalid("entry %d %s", i, axis.status().message());
      slice.axes.push_back(*axis);
      if (!HasBit(attrs.shrink_mask, i)) slice.output.push_back(axis->count);
    }
  }
  keep_unnamed_axes();
  return slice;
}

}  // namespace assay
