#include "backends/reference/searching.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <compare>
#include <complex>
#include <numeric>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "backends/reference/copy.h"
#include "backends/reference/temporary_memory.h"
#include "backends/reference/wide_values.h"
#include "validator/ir/attributes/indexing.h"
#include "validator/ir/elements.h"
#include "validator/ir/movement_geometry.h"

namespace assay::reference {
namespace {

// A sort key and the position that it came from.
using Keyed = std::pair<int64_t, int64_t>;

// The best `k` of `length` elements that lie `stride` apart from `first` on,
// the best first.
std::vector<Keyed> Best(const TensorView& input, int64_t first, int64_t stride,
                        int64_t length, int64_t k, bool smallest) {
  // The better has the lower key, so the top of the heap is the next to go.
  std::vector<Keyed> heap;
  heap.reserve(k);
  for (int64_t i = 0; i < length; ++i) {
    const int64_t key = OrderKey(input, first + i * stride);
    const Keyed candidate = {smallest ? key : ~key, i};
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

bool IsZero(const TensorView& tensor, int64_t index) {
  switch (tensor.dtype) {
    case DataType::kString:
      return tensor.as<const std::string_view>()[index].empty();
    case DataType::kComplex64:
      return tensor.as<const std::complex<float>>()[index] == 0.0F;
    case DataType::kComplex128:
      return tensor.as<const std::complex<double>>()[index] == 0.0;
    default:
      return LoadNumber(tensor.dtype, tensor.data, index) == 0;
  }
}

// Orders the slices of a tensor along one axis, element by element.
class SliceOrder {
 public:
  explicit SliceOrder(const TensorView& input, const AxisBlocks& blocks)
      : input_(input), blocks_(blocks) {}

  std::strong_ordering operator()(int64_t a, int64_t b) const {
    // Slices without elements can still have a vast number of rows.
    const int64_t rows = blocks_.inner == 0 ? 0 : blocks_.outer;
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t i = 0; i < blocks_.inner; ++i) {
        const auto order =
            Compare(blocks_.Offset(row, a) + i, blocks_.Offset(row, b) + i);
        if (order != 0) return order;
      }
    }
    return std::strong_ordering::equal;
  }

 private:
  std::strong_ordering Compare(int64_t a, int64_t b) const {
    if (input_.dtype != DataType::kString)
      return OrderKey(input_, a) <=> OrderKey(input_, b);
    const auto* strings = input_.as<const std::string_view>();
    return strings[a] <=> strings[b];
  }

  const TensorView& input_;
  AxisBlocks blocks_;
};

// The indices of slices that are equal, in ascending order.
using Group = std::span<const int64_t>;

// Sorts `indices`, and cuts them into groups.
std::vector<Group> GroupEqualSlices(std::vector<int64_t>& indices,
                                    const SliceOrder& order) {
  std::ranges::sort(indices, [&](int64_t a, int64_t b) {
    const std::strong_ordering found = order(a, b);
    return found == 0 ? a < b : found < 0;
  });
  std::vector<Group> groups;
  for (auto begin = indices.begin(); begin != indices.end();) {
    const auto end = std::find_if(begin + 1, indices.end(), [&](int64_t index) {
      return order(*begin, index) != 0;
    });
    groups.emplace_back(std::exchange(begin, end), end);
  }
  return groups;
}

// Fills the outputs of kUnique that follow the first.
absl::Status DescribeGroups(KernelContext& context,
                            std::span<const Group> groups, int64_t slices) {
  constexpr int kFirsts = 1;
  const int positions =
      context.attrs<UniqueAttributes>().with_appearances ? 2 : 1;
  for (int i = 1; i < context.output_count(); ++i) {
    RETURN_IF_ERROR(context.AllocateOutput(
        i, {i == positions ? slices : std::ssize(groups)}));
    const TensorView& output = context.output(i);
    for (int64_t g = 0; g < std::ssize(groups); ++g) {
      if (i == positions) {
        for (const int64_t slice : groups[g]) StoreInteger(output, slice, g);
      } else {
        StoreInteger(output, g,
                     i == kFirsts ? groups[g].front() : std::ssize(groups[g]));
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace

int64_t OrderKey(const TensorView& tensor, int64_t index) {
  if (!kFloatTypes.contains(tensor.dtype)) {
    const int64_t value = LoadInteger(tensor.dtype, tensor.data, index);
    return tensor.dtype == DataType::kUint64 ? value ^ INT64_MIN : value;
  }
  const double value = Load<double>(tensor, index);
  if (std::isnan(value)) return INT64_MAX;
  const int64_t magnitude = std::bit_cast<int64_t>(std::abs(value));
  return value < 0 ? -magnitude : magnitude;
}

absl::Status RunTopK(KernelContext& context) {
  const auto& attrs = context.attrs<TopKAttributes>();
  const TensorView& input = context.input(0);
  const AxisBlocks from(input.dims, attrs.axis);
  const AxisBlocks to(context.output(0).dims, attrs.axis);
  RETURN_IF_ERROR(ChargeTemporary(context, to.extent * sizeof(Keyed)));
  for (int64_t row = 0; row < from.outer; ++row) {
    for (int64_t i = 0; i < from.inner; ++i) {
      int64_t target = to.Offset(row, 0) + i;
      for (const auto& [key, index] :
           Best(input, from.Offset(row, 0) + i, from.inner, from.extent,
                to.extent, attrs.smallest)) {
        CopyRun(input, from.Offset(row, index) + i, context.output(0), target,
                1);
        StoreInteger(context.output(1), target, index);
        target += to.inner;
      }
    }
  }
  return absl::OkStatus();
}

absl::Status RunNonZero(KernelContext& context) {
  const bool row_per_axis = context.attrs<NonZeroAttributes>().row_per_axis;
  const TensorView& input = context.input(0);
  const Extents dims = input.rank() == 0 ? Extents{1} : input.dims;
  const int64_t rank = std::ssize(dims);
  const int64_t total = input.count();
  int64_t count = 0;
  for (int64_t i = 0; i < total; ++i) count += IsZero(input, i) ? 0 : 1;
  RETURN_IF_ERROR(context.AllocateOutput(
      0, row_per_axis ? Extents{rank, count} : Extents{count, rank}));
  int64_t* positions = context.output().as<int64_t>();
  for (int64_t i = 0, found = 0; i < total; ++i) {
    if (IsZero(input, i)) continue;
    for (int64_t axis = rank - 1, rest = i; axis >= 0; --axis) {
      positions[row_per_axis ? axis * count + found : found * rank + axis] =
          rest % dims[axis];
      rest /= dims[axis];
    }
    ++found;
  }
  return absl::OkStatus();
}

absl::Status RunUnique(KernelContext& context) {
  const auto& attrs = context.attrs<UniqueAttributes>();
  const TensorView& input = context.input(0);
  Extents dims = attrs.axis ? input.dims : Extents{input.count()};
  const int axis = AxisFromFront(attrs.axis.value_or(0), std::ssize(dims));
  const AxisBlocks blocks(dims, axis);
  RETURN_IF_ERROR(ChargeTemporary(
      context, blocks.extent * (2 * sizeof(int64_t) + sizeof(Group))));
  std::vector<int64_t> indices(blocks.extent);
  std::iota(indices.begin(), indices.end(), 0);
  std::vector<Group> groups =
      GroupEqualSlices(indices, SliceOrder(input, blocks));
  if (!attrs.sorted)
    std::ranges::sort(groups, {}, [](Group group) { return group.front(); });

  std::vector<int64_t> firsts(groups.size());
  std::ranges::transform(groups, firsts.begin(),
                         [](Group group) { return group.front(); });
  dims[axis] = std::ssize(groups);
  RETURN_IF_ERROR(context.AllocateOutput(0, dims));
  CopySlices(input, blocks, firsts, context.output(0));
  return DescribeGroups(context, groups, blocks.extent);
}

absl::Status SupportsUnique(const NodeView& node) {
  constexpr TypeSet kComplexTypes = {DataType::kComplex64,
                                     DataType::kComplex128};
  return kComplexTypes.contains(node.input(0).dtype)
             ? Decline("it has no order for complex numbers")
             : absl::OkStatus();
}

}  // namespace assay::reference
