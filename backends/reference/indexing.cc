#include "validator/ir/attributes/indexing.h"

#include <algorithm>
#include <span>

#include "backends/reference/copy.h"
#include "backends/reference/families.h"
#include "backends/reference/index_rows.h"
#include "backends/reference/searching.h"
#include "backends/reference/wide_values.h"
#include "validator/ir/elements.h"

namespace assay::reference {
namespace {

absl::Status RunGather(KernelContext& context) {
  const auto& attrs = context.attrs<GatherAttributes>();
  const TensorView& data = context.input(0);
  const TensorView& indices = context.input(1);
  const int axis = attrs.axis + (attrs.axis < 0 ? data.rank() : 0);
  const int batch_axes =
      attrs.batch_axes + (attrs.batch_axes < 0 ? indices.rank() : 0);
  const std::span<const int64_t> dims = data.dims;
  const int64_t rows = Product(dims.first(axis));
  const int64_t rows_per_batch = rows / Product(dims.first(batch_axes));
  const int64_t picks = Product(std::span(indices.dims).subspan(batch_axes));
  const int64_t length = Product(dims.subspan(axis + 1));
  for (int64_t row = 0; row < rows; ++row) {
    const int64_t first_pick = row / rows_per_batch * picks;
    for (int64_t pick = 0; pick < picks; ++pick) {
      ASSIGN_OR_RETURN(const int64_t index,
                       Position(indices, first_pick + pick,
                                dims.subspan(axis, 1), attrs.negative_indices));
      CopyRun(data, (row * dims[axis] + index) * length, context.output(),
              (row * picks + pick) * length, length);
    }
  }
  return absl::OkStatus();
}

absl::Status RunGatherNd(KernelContext& context) {
  const auto [batch_axes, negative_indices] =
      context.attrs<GatherNdAttributes>();
  const TensorView& data = context.input(0);
  const TensorView& indices = context.input(1);
  const std::span<const int64_t> dims = data.dims;
  const auto indexed = dims.subspan(batch_axes, indices.dims.back());
  const int64_t slices_per_batch = Product(indexed);
  const int64_t length = Product(dims.subspan(batch_axes + indexed.size()));
  const int64_t rows = context.output().count() / length;
  const int64_t rows_per_batch = rows / Product(dims.first(batch_axes));
  for (int64_t row = 0; row < rows; ++row) {
    ASSIGN_OR_RETURN(const int64_t slice,
                     Position(indices, row, indexed, negative_indices));
    CopyRun(data, (row / rows_per_batch * slices_per_batch + slice) * length,
            context.output(), row * length, length);
  }
  return absl::OkStatus();
}

// Integers wrap around, and a sum of bools is their disjunction.
void Accumulate(const TensorView& from, int64_t from_index,
                const TensorView& to, int64_t to_index) {
  if (to.dtype == DataType::kFloat32) {
    to.as<float>()[to_index] += from.as<const float>()[from_index];
    return;
  }
  const uint64_t a = LoadInteger(to.dtype, to.data, to_index);
  const uint64_t b = LoadInteger(from.dtype, from.data, from_index);
  StoreInteger(
      to, to_index,
      static_cast<int64_t>(to.dtype == DataType::kBool ? a | b : a + b));
}

absl::Status RunScatterNd(KernelContext& context) {
  const TensorView& indices = context.input(0);
  const TensorView& updates = context.input(1);
  const TensorView& output = context.output();
  const std::span<const int64_t> dims = output.dims;
  const int64_t length = Product(dims.subspan(indices.dims.back()));
  const int64_t rows = updates.count() / length;
  std::fill_n(output.data, output.byte_size(), std::byte{0});
  for (int64_t row = 0; row < rows; ++row) {
    ASSIGN_OR_RETURN(const int64_t slice,
                     Position(indices, row, dims.first(indices.dims.back())));
    for (int64_t i = 0; i < length; ++i) {
      Accumulate(updates, row * length + i, output, slice * length + i);
    }
  }
  return absl::OkStatus();
}

absl::Status RunSparseToDense(KernelContext& context) {
  const TensorView& indices = context.input(0);
  const TensorView& values = context.input(2);
  const TensorView& output = context.output();
  const int64_t rows = indices.rank() == 0 ? 1 : indices.dims[0];
  // Rows without indices take no memory, and only the last one counts.
  const int64_t first = output.rank() == 0 ? std::max<int64_t>(rows - 1, 0) : 0;
  FillWith(context.input(3), output);
  for (int64_t row = first; row < rows; ++row) {
    ASSIGN_OR_RETURN(const int64_t position,
                     Position(indices, row, output.dims));
    CopyRun(values, values.rank() == 0 ? 0 : row, output, position, 1);
  }
  return absl::OkStatus();
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kGather, RunGather},
    {OpKind::kGatherNd, RunGatherNd},
    {OpKind::kScatterNd, RunScatterNd},
    {OpKind::kSparseToDense, RunSparseToDense},
    {OpKind::kTopK, RunTopK},
    {OpKind::kNonZero, RunNonZero},
    {OpKind::kUnique, RunUnique, SupportsUnique},
};

}  // namespace

std::span<const KernelEntry> IndexingKernels() { return kKernels; }

}  // namespace assay::reference
