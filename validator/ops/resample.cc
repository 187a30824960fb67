#include "validator/ir/attributes/resample.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "base/saturating.h"
#include "validator/ops/families.h"
#include "validator/ops/shape_operands.h"

namespace assay {
namespace {

// `extent` is whole and not negative.
Dim ToExtent(double extent) {
  return extent < 0x1p63 ? static_cast<int64_t>(extent) : kSaturated;
}

// Rounded down. An inexact product is taken in single precision, as in ONNX
// Runtime, so that 10 times 0.7 is 7.
Dim Scaled(Dim extent, double scale) {
  if (scale == std::floor(scale)) return extent * ToExtent(scale);
  if (int exponent = 0; std::frexp(scale, &exponent) == 0.5)
    return FloorDiv(extent, ToExtent(1 / scale));
  if (!extent.is_constant()) return {};
  return ToExtent(std::floor(static_cast<float>(scale) * extent.value()));
}

absl::StatusOr<std::vector<int>> ResizedAxes(const OpContext& op, int rank) {
  const auto& listed = op.attrs<ResampleAttributes>().axes;
  std::vector<int> axes(listed.empty() ? rank : 0);
  std::iota(axes.begin(), axes.end(), 0);
  for (const int64_t value : listed) {
    ASSIGN_OR_RETURN(const int axis, op.Axis(value, rank));
    if (std::ranges::find(axes, axis) != axes.end())
      return Fault(Rule::kAxis, "axis %d is listed twice", axis);
    axes.push_back(axis);
  }
  return axes;
}

// The operand that gives the result's extents.
absl::StatusOr<int> ScalesOrSizes(const OpContext& op) {
  const Dim scales = op.has_input(resample::kScales)
                         ? op.shape(resample::kScales).ElementCount()
                         : 0;
  if (op.has_input(resample::kSizes)) {
    if (!ProvablyDiffer(scales, 0)) return resample::kSizes;
    return op.Fail("%s gives scales and %s gives sizes, but only one may",
                   op.Name(resample::kScales), op.Name(resample::kSizes));
  }
  if (scales.is(0)) return op.Fail("it needs scales or sizes, but has neither");
  if (op.attrs<ResampleAttributes>().fit == ResampleAttributes::kStretch)
    return resample::kScales;
  return op.Fail("%s gives scales, but keep_aspect_ratio_policy needs sizes",
                 op.Name(resample::kScales));
}

absl::Status CheckCount(const OpContext& op, int input, int64_t axes,
                        int per_axis) {
  const Dim count = op.shape(input).ElementCount();
  if (!ProvablyDiffer(count, axes * per_axis)) return absl::OkStatus();
  return op.Fail("%s has %s elements but must have %d, for %d axes of %s",
                 op.Name(input), count, axes * per_axis, axes,
                 op.Name(resample::kInput));
}

absl::StatusOr<Dims> ExtentsFromScales(OpContext& op, Dims extents) {
  const bool enlarges = op.attrs<ResampleAttributes>().enlarges_only;
  ASSIGN_OR_RETURN(const std::vector<double> scales,
                   op.Numbers(resample::kScales));
  for (size_t i = 0; i < scales.size(); ++i) {
    if (!std::isfinite(scales[i]) || scales[i] <= 0 ||
        (enlarges && scales[i] < 1)) {
      return op.Fail("element %d of %s is %g but must be finite and %s", i,
                     op.Name(resample::kScales), scales[i],
                     enlarges ? "at least 1" : "above 0");
    }
    extents[i] = Scaled(extents[i], scales[i]);
  }
  return extents;
}

absl::StatusOr<Dims> ExtentsFromSizes(OpContext& op, Dims extents) {
  const auto& options = op.attrs<ResampleAttributes>();
  ASSIGN_OR_RETURN(Dims sizes, op.SymbolicIntegers(resample::kSizes));
  RETURN_IF_ERROR(CheckAtLeast(op, resample::kSizes, sizes, 0));
  for (size_t i = 0; i < sizes.size(); ++i) {
    if (!extents[i].is_constant() || !sizes[i].is_constant() ||
        extents[i].is(0) == sizes[i].is(0)) {
      continue;
    }
    return op.Fail(
        "element %d of %s is %s for an extent of %s, but a size is 0 for an "
        "empty axis and for no other",
        i, op.Name(resample::kSizes), sizes[i], extents[i]);
  }
  if (options.fit == ResampleAttributes::kStretch) return sizes;
  if (!Shape(extents).is_static() || !Shape(sizes).is_static())
    return OpContext::Postpone();
  const float scale =
      options.FittedScale(Shape(extents).extents(), Shape(sizes).extents());
  for (Dim& extent : extents)
    extent = ToExtent(std::round(scale * extent.value()));
  return extents;
}

// An input of unknown rank has as many axes as there are scales or sizes.
absl::StatusOr<Dims> InputExtents(const OpContext& op, int list) {
  const int64_t count = op.shape(list).ElementCount().value_or(0);
  if (!op.shape(resample::kInput).has_rank() && count > 0 &&
      count <= kMaxTrackedElements &&
      op.attrs<ResampleAttributes>().axes.empty()) {
    return Dims(count);
  }
  return op.ShapeOfRank(resample::kInput, 1, INT32_MAX);
}

absl::Status InferResample(OpContext& op) {
  const auto& options = op.attrs<ResampleAttributes>();
  if (options.filter == ResampleAttributes::kCubic &&
      !std::isfinite(options.cubic_slope)) {
    return op.Fail("cubic_coeff_a is %g but must be finite",
                   options.cubic_slope);
  }
  ASSIGN_OR_RETURN(const int list, ScalesOrSizes(op));
  ASSIGN_OR_RETURN(Dims dims, InputExtents(op, list));
  ASSIGN_OR_RETURN(const std::vector<int> axes, ResizedAxes(op, dims.size()));
  RETURN_IF_ERROR(CheckCount(op, list, axes.size(), 1));
  if (options.mapping == ResampleAttributes::kCrop &&
      op.has_input(resample::kRegion)) {
    RETURN_IF_ERROR(CheckCount(op, resample::kRegion, axes.size(), 2));
  }

  Dims extents;
  for (const int axis : axes) extents.push_back(std::exchange(dims[axis], {}));
  RETURN_IF_ERROR(op.SetOutput(0, op.type(resample::kInput), dims));
  ASSIGN_OR_RETURN(extents, list == resample::kSizes
                                ? ExtentsFromSizes(op, extents)
                                : ExtentsFromScales(op, extents));
  for (size_t i = 0; i < axes.size(); ++i) dims[axes[i]] = extents[i];
  RETURN_IF_ERROR(op.SetOutput(0, op.type(resample::kInput), dims));
  return PostponeUnlessConstant(extents);
}

constexpr OpDefinition kOps[] = {{OpKind::kResample, InferResample}};

}  // namespace

std::span<const OpDefinition> ResampleOps() { return kOps; }

}  // namespace assay
