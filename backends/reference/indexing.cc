#include "validator/ir/attributes/indexing.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "backends/reference/copy.h"
#include "backends/reference/families.h"
#include "backends/reference/temporary_memory.h"
#include "backends/reference/wide_values.h"
#include "validator/ir/elements.h"

namespace assay::reference {
namespace {

// The row-major position that one row of `indices` names in axes with these
// extents.
absl::StatusOr<int64_t> Position(const TensorView& indices, int64_t row,
                                 std::span<const int64_t> extents) {
  int64_t position = 0;
  int64_t element = row * std::ssize(extents);
  for (const int64_t extent : extents) {
    const int64_t index = LoadInteger(indices.dtype, indices.data, element);
    if (index < 0 || index >= extent) {
      return DataError("element %d of the indices is %d but must be in [0, %d)",
                       element, index, extent);
    }
    position = position * extent + index;
    ++element;
  }
  return position;
}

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
      ASSIGN_OR_RETURN(const int64_t index, Position(indices, first_pick + pick,
                                                     dims.subspan(axis, 1)));
      CopyRun(data, (row * dims[axis] + index) * length, context.output(),
              (row * picks + pick) * length, length);
    }
  }
  return absl::OkStatus();
}

absl::Status RunGatherNd(KernelContext& context) {
  const TensorView& data = context.input(0);
  const TensorView& indices = context.input(1);
  const std::span<const int64_t> dims = data.dims;
  const int64_t length = Product(dims.subspan(indices.dims.back()));
  const int64_t rows = context.output().count() / length;
  for (int64_t row = 0; row < rows; ++row) {
    ASSIGN_OR_RETURN(const int64_t slice,
                     Position(indices, row, dims.first(indices.dims.back())));
    CopyRun(data, slice * length, context.output(), row * length, length);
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

// An integer that compares as the element does. All NaNs are equal, and larger
// than any number.
int64_t OrderKey(const TensorView& tensor, int64_t index) {
  if (tensor.dtype != DataType::kFloat32) {
    return LoadInteger(tensor.dtype, tensor.data, index);
  }
  const float value = tensor.as<const float>()[index];
  if (std::isnan(value)) return INT64_MAX;
  const int64_t magnitude = std::bit_cast<int32_t>(std::abs(value));
  return value < 0 ? -magnitude : magnitude;
}

// A sort key and the position that it came from.
using Keyed = std::pair<int64_t, int64_t>;

// The `k` largest of `length` elements from `first` on, the largest first.
std::vector<Keyed> Largest(const TensorView& input, int64_t first,
                           int64_t length, int64_t k) {
  // Keys are inverted, so the top of the heap is the next to be dropped.
  std::vector<Keyed> heap;
  for (int64_t i = 0; i < length; ++i) {
    const Keyed candidate = {~OrderKey(input, first + i), i};
    if (i >= k) {
      if (heap.front() < candidate) continue;
      std::pop_heap(heap.begin(), heap.end());
      heap.pop_back();
    }
    heap.push_back(candidate);
    std::push_heap(heap.begin(), heap.end());
  }
  std::sort_heap(heap.begin(), heap.end());
  return heap;
}

absl::Status RunTopK(KernelContext& context) {
  const TensorView& input = context.input(0);
  const int64_t length = input.dims.back();
  const int64_t k = context.output(0).dims.back();
  int64_t written = 0;
  for (int64_t first = 0; first < input.count(); first += length) {
    for (const auto& [key, index] : Largest(input, first, length, k)) {
      CopyRun(input, first + index, context.output(0), written, 1);
      StoreInteger(context.output(1), written++, index);
    }
  }
  return absl::OkStatus();
}

absl::Status RunNonZero(KernelContext& context) {
  const TensorView& input = context.input(0);
  const int64_t total = input.count();
  int64_t count = 0;
  for (int64_t i = 0; i < total; ++i) count += OrderKey(input, i) != 0 ? 1 : 0;
  RETURN_IF_ERROR(context.AllocateOutput(0, {count, input.rank()}));
  int64_t* row = context.output().as<int64_t>();
  for (int64_t i = 0; i < total; ++i) {
    if (OrderKey(input, i) == 0) continue;
    int64_t rest = i;
    for (int axis = input.rank() - 1; axis >= 0; --axis) {
      row[axis] = rest % input.dims[axis];
      rest /= input.dims[axis];
    }
    row += input.rank();
  }
  return absl::OkStatus();
}

// For each element, the position of the first that equals it.
std::vector<int64_t> FirstAppearances(const TensorView& input) {
  std::vector<Keyed> order(input.count());
  for (int64_t i = 0; i < std::ssize(order); ++i)
    order[i] = {OrderKey(input, i), i};
  std::sort(order.begin(), order.end());
  std::vector<int64_t> firsts(order.size());
  for (size_t i = 0, group = 0; i < order.size(); ++i) {
    if (order[i].first != order[group].first) group = i;
    firsts[order[i].second] = order[group].second;
  }
  return firsts;
}

absl::Status RunUnique(KernelContext& context) {
  const TensorView& input = context.input(0);
  const int64_t total = input.count();
  RETURN_IF_ERROR(
      ChargeTemporary(context, total * (sizeof(Keyed) + sizeof(int64_t))));
  const std::vector<int64_t> firsts = FirstAppearances(input);
  int64_t count = 0;
  for (int64_t i = 0; i < total; ++i) count += firsts[i] == i ? 1 : 0;
  RETURN_IF_ERROR(context.AllocateOutput(0, {count}));
  RETURN_IF_ERROR(context.AllocateOutput(1, {total}));
  const TensorView& positions = context.output(1);
  for (int64_t i = 0, next = 0; i < total; ++i) {
    if (firsts[i] == i) {
      CopyRun(input, i, context.output(0), next, 1);
      StoreInteger(positions, i, next++);
    } else {
      CopyRun(positions, firsts[i], positions, i, 1);
    }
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
    {OpKind::kUnique, RunUnique},
};

}  // namespace

std::span<const KernelEntry> IndexingKernels() { return kKernels; }

}  // namespace assay::reference
