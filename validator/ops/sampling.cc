#include "validator/ir/attributes/sampling.h"

#include <algorithm>
#include <cmath>

#include "validator/ir/elements.h"
#include "validator/ops/data_checks.h"
#include "validator/ops/expect.h"
#include "validator/ops/families.h"
#include "validator/ops/shape_operands.h"

namespace assay {
namespace {

// `results` is how many values are read from each channel of the image.
absl::Status CheckHasPixels(const OpContext& op, const Dims& image,
                            Dim results) {
  if (!Product(std::span(image).subspan(2)).is(0) || results.value_or(0) == 0)
    return absl::OkStatus();
  return op.Fail("%s has shape %s, so it has no pixel to sample", op.Name(0),
                 op.shape(0));
}

absl::Status InferGridSample(OpContext& op) {
  ASSIGN_OR_RETURN(
      const Dims ranked,
      op.ShapeOfRank(op.shape(0).has_rank() ? 0 : 1, 3, INT32_MAX));
  const int rank = static_cast<int>(ranked.size());
  ASSIGN_OR_RETURN(const Dims image, op.ShapeOfRank(0, rank));
  ASSIGN_OR_RETURN(Dims grid, op.ShapeOfRank(1, rank));
  Dims result = {Merge(image[0], grid[0]), image[1]};
  result.insert(result.end(), grid.begin() + 1, grid.end() - 1);
  grid.front() = image[0];
  grid.back() = rank - 2;
  RETURN_IF_ERROR(ExpectShape(
      op, 1, grid, "[batch,points...,a coordinate for each spatial axis]"));
  RETURN_IF_ERROR(CheckHasPixels(op, image, Product(result)));
  return op.SetOutput(0, op.type(0), result);
}

absl::Status InferAffineGrid(OpContext& op) {
  ASSIGN_OR_RETURN(const Dims matrices, op.ShapeOfRank(0, 3));
  ASSIGN_OR_RETURN(Dims size, ExtentVector(op, 1));
  const int64_t axes = std::ssize(size) - 2;
  if (axes != 2 && axes != 3) {
    return op.Fail("%s has %d elements, but must be (N,C,H,W) or (N,C,D,H,W)",
                   op.Name(1), size.size());
  }
  RETURN_IF_ERROR(ExpectShape(op, 0, {size[0], axes, axes + 1},
                              "an affine matrix for each image of the size"));
  Dims grid = {Merge(size[0], matrices[0])};
  grid.insert(grid.end(), size.begin() + 2, size.end());
  grid.push_back(axes);
  RETURN_IF_ERROR(op.SetOutput(0, op.type(0), grid));
  return PostponeUnlessConstant(size);
}

absl::Status CheckRoiOptions(const OpContext& op) {
  const auto& options = op.attrs<RoiAttributes>();
  if (options.height < 1 || options.width < 1) {
    return op.Fail("it pools to %d by %d bins, but needs at least 1 by 1",
                   options.height, options.width);
  }
  if (!std::isfinite(options.scale) || options.scale <= 0) {
    return op.Fail("spatial_scale is %g but must be finite and above 0",
                   options.scale);
  }
  if (options.samples >= 0) return absl::OkStatus();
  return op.Fail("sampling_ratio is %d but must be at least 0",
                 options.samples);
}

// Of constant regions that start with their batch index.
absl::Status CheckLeadingIndices(const OpContext& op, Dim batch) {
  const std::byte* regions = op.Constant(roi::kRegions);
  if (regions == nullptr) return absl::OkStatus();
  const int64_t count =
      std::min(op.shape(roi::kRegions)[0].value(), kMaxElementsCheckedAtUpload);
  for (int64_t i = 0; i < count; ++i) {
    const double index = LoadNumber(op.type(roi::kRegions), regions, 5 * i);
    if (index > -1 && index < static_cast<double>(batch.value_or(INT64_MAX)))
      continue;
    return op.Fail("region %d of %s has batch index %g, outside [0, %s)", i,
                   op.Name(roi::kRegions), index, batch);
  }
  return absl::OkStatus();
}

absl::Status InferRoi(OpContext& op) {
  RETURN_IF_ERROR(CheckRoiOptions(op));
  ASSIGN_OR_RETURN(const Dims image, op.ShapeOfRank(roi::kImage, 4));
  ASSIGN_OR_RETURN(const Dims regions, op.ShapeOfRank(roi::kRegions, 2));
  Dim count = regions[0];
  if (op.kind() == OpKind::kRoiAlign) {
    RETURN_IF_ERROR(ExpectShape(op, roi::kRegions, {count, 4}, "[regions,4]"));
    RETURN_IF_ERROR(ExpectShape(op, roi::kBatchIndices, {count}, "[regions]"));
    RETURN_IF_ERROR(CheckConstantIndices(op, roi::kBatchIndices,
                                         std::span(image).first(1)));
    RETURN_IF_ERROR(CheckHasPixels(op, image, count));
    count = Merge(count, op.shape(roi::kBatchIndices).ElementCount());
  } else {
    RETURN_IF_ERROR(ExpectShape(op, roi::kRegions, {count, 5}, "[regions,5]"));
    RETURN_IF_ERROR(CheckLeadingIndices(op, image[0]));
  }
  const auto& options = op.attrs<RoiAttributes>();
  return op.SetOutput(0, op.type(roi::kImage),
                      {count, image[1], options.height, options.width});
}

constexpr OpDefinition kOps[] = {
    {OpKind::kGridSample, InferGridSample},
    {OpKind::kAffineGrid, InferAffineGrid},
    {OpKind::kRoiAlign, InferRoi},
    {OpKind::kRoiPool, InferRoi},
};

}  // namespace

std::span<const OpDefinition> SamplingOps() { return kOps; }

}  // namespace assay
