#include "backends/reference/resample_taps.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "backends/reference/copy.h"
#include "backends/reference/wide_values.h"

namespace assay::reference {
namespace {

using enum ResampleAttributes::Filter;
using enum ResampleAttributes::Mapping;
using enum ResampleAttributes::Rounding;

// Where an element of the result lies in the input. In single precision, as in
// ONNX Runtime: the rounding decides which element is the nearest.
float Position(ResampleAttributes::Mapping mapping, const ResampledAxis& axis,
               int64_t index) {
  const auto x = static_cast<float>(index);
  const auto from = static_cast<float>(axis.from);
  const auto to = static_cast<float>(axis.to);
  const float middle = (x + 0.5F) / axis.scale;
  switch (mapping) {
    case kHalfPixel:
      return middle - 0.5F;
    case kHalfPixelCentered:
      return static_cast<float>(from / 2 * (1 - to / (axis.scale * from)) +
                                (x + 0.5) / axis.scale - 0.5);
    case kHalfPixelOrFirst:
      return axis.to == 1 ? 0 : middle - 0.5F;
    case kHalfPixelShifted:
      return middle;
    case kAlignCorners:
      // ONNX's own tests put the last corner at the unrounded extent.
      return axis.to == 1 ? 0
                          : x * (from - 1) / (std::max(to, axis.unrounded) - 1);
    case kAsymmetric:
      return x / axis.scale;
    case kCrop:
      if (axis.to == 1) return (axis.start + axis.end) / 2 * (from - 1);
      return axis.start * (from - 1) +
             x * (axis.end - axis.start) * (from - 1) / (to - 1);
  }
}

double Nearest(ResampleAttributes::Rounding rounding, const ResampledAxis& axis,
               double position) {
  switch (rounding) {
    case kHalfDown:
      return std::ceil(position - 0.5);
    case kHalfUp:
      return std::floor(position + 0.5);
    case kDown:
      return std::floor(position);
    case kUp:
      return std::ceil(position);
    case kUpIfShrinking:
      return axis.scale < 1 ? std::ceil(position) : std::floor(position);
  }
}

// What distances are multiplied by before they are weighed.
double Narrowing(const ResampleAttributes& options, const ResampledAxis& axis) {
  return options.antialias ? std::min(axis.scale, 1.0F) : 1;
}

// The distance from which on the filter is 0.
double Radius(const ResampleAttributes& options, const ResampledAxis& axis) {
  return (options.filter == kCubic ? 2 : 1) / Narrowing(options, axis);
}

int64_t MostTaps(const ResampleAttributes& options, const ResampledAxis& axis) {
  if (options.filter == kNearest) return axis.to;
  return axis.to * static_cast<int64_t>(std::ceil(2 * Radius(options, axis)));
}

// The axes that the operands have elements for, with their extents.
std::vector<ResampledAxis> ListedAxes(const Operands& operands) {
  const auto& listed = operands.attrs<ResampleAttributes>().axes;
  const TensorView& input = operands.input(resample::kInput);
  std::vector<ResampledAxis> axes(listed.empty() ? input.rank()
                                                 : listed.size());
  for (int i = 0; i < std::ssize(axes); ++i) {
    const int axis =
        listed.empty() ? i : (listed[i] + input.rank()) % input.rank();
    axes[i] = {axis, input.dims[axis], operands.output().dims[axis]};
  }
  return axes;
}

void SetScales(const Operands& operands, std::span<ResampledAxis> axes) {
  const auto& options = operands.attrs<ResampleAttributes>();
  if (!operands.has_input(resample::kSizes)) {
    const auto* scale = operands.input(resample::kScales).as<const float>();
    for (ResampledAxis& axis : axes) {
      axis.scale = *scale++;
      if (axis.scale < 1) axis.unrounded = axis.scale * axis.from;
    }
  } else if (options.fit == ResampleAttributes::kStretch) {
    for (ResampledAxis& axis : axes)
      axis.scale = static_cast<float>(axis.to) / static_cast<float>(axis.from);
  } else {
    Extents extents;
    for (const ResampledAxis& axis : axes) extents.push_back(axis.from);
    const float scale = options.FittedScale(
        extents, LoadIntegers(operands.input(resample::kSizes)));
    for (ResampledAxis& axis : axes) axis.scale = scale;
  }
}

}  // namespace

double CubicWeight(double distance, double slope) {
  const double x = std::abs(distance);
  if (x <= 1) return (x - 1) * ((slope + 2) * x * x - x - 1);
  return x < 2 ? slope * (x - 1) * (x - 2) * (x - 2) : 0;
}

std::vector<ResampledAxis> ResampledAxes(const Operands& operands) {
  std::vector<ResampledAxis> axes = ListedAxes(operands);
  SetScales(operands, axes);
  if (operands.attrs<ResampleAttributes>().mapping == kCrop &&
      operands.has_input(resample::kRegion)) {
    const TensorView& region = operands.input(resample::kRegion);
    for (size_t i = 0; i < axes.size(); ++i) {
      axes[i].start = Load<float>(region, i);
      axes[i].end = Load<float>(region, axes.size() + i);
    }
  }
  // As in ONNX Runtime, scales that change no extent move nothing.
  const bool same_shape =
      operands.input(resample::kInput).dims == operands.output().dims;
  std::erase_if(axes, [&](const ResampledAxis& axis) {
    return axis.from == axis.to && (same_shape || axis.scale == 1) &&
           axis.start == 0 && axis.end == 1;
  });
  // Inner axes, whose runs are short, are done while the tensor is smallest.
  std::ranges::sort(axes, {}, [](const ResampledAxis& axis) {
    return axis.to < axis.from ? std::pair(0, axis.axis)
                               : std::pair(1, -axis.axis);
  });
  return axes;
}

int64_t AxisTaps::Bytes(const ResampleAttributes& options,
                        const ResampledAxis& axis) {
  return MostTaps(options, axis) * sizeof(Tap) +
         (axis.to + 1) * sizeof(int64_t);
}

AxisTaps::AxisTaps(const ResampleAttributes& options,
                   const ResampledAxis& axis) {
  taps_.reserve(MostTaps(options, axis));
  starts_.reserve(axis.to + 1);
  const auto last = static_cast<double>(axis.from - 1);
  for (int64_t i = 0; i < axis.to; ++i) {
    const double position = Position(options.mapping, axis, i);
    const bool found =
        options.mapping != kCrop || (position >= 0 && position <= last);
    if (found && options.filter == kNearest) {
      const double nearest = Nearest(options.rounding, axis, position);
      taps_.push_back(
          {static_cast<int64_t>(std::clamp(nearest, 0.0, last)), 1});
    } else if (found) {
      AddFiltered(options, axis, position);
    }
    starts_.push_back(std::ssize(taps_));
  }
}

void AxisTaps::AddFiltered(const ResampleAttributes& options,
                           const ResampledAxis& axis, double position) {
  const double radius = Radius(options, axis);
  const size_t first = taps_.size();
  double sum = 0;
  for (auto i = static_cast<int64_t>(std::floor(position - radius)) + 1;
       i < position + radius; ++i) {
    const double distance = (i - position) * Narrowing(options, axis);
    const double weight = options.filter == kCubic
                              ? CubicWeight(distance, options.cubic_slope)
                              : 1 - std::abs(distance);
    const int64_t index = std::clamp<int64_t>(i, 0, axis.from - 1);
    if (weight == 0 || (options.exclude_outside && index != i)) continue;
    taps_.push_back({index, weight});
    sum += weight;
  }
  for (Tap& tap : std::span(taps_).subspan(first)) tap.weight /= sum;
}

}  // namespace assay::reference
