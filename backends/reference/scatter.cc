#include "validator/ir/attributes/scatter.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/numeric/int128.h"
#include "backends/reference/copy.h"
#include "backends/reference/families.h"
#include "backends/reference/index_rows.h"
#include "backends/reference/searching.h"
#include "backends/reference/strided_walk.h"
#include "backends/reference/temporary_memory.h"
#include "backends/reference/wide_values.h"
#include "validator/ir/movement_geometry.h"

namespace assay::reference {
namespace {

constexpr int kData = 0;
constexpr int kIndices = 1;
constexpr int kUpdates = 2;

// Is told that `count` elements of the updates, or of what is gathered, from
// `own` on, belong to as many of the data from `addressed` on.
using Visit =
    absl::FunctionRef<void(int64_t own, int64_t addressed, int64_t count)>;

absl::Status VisitElements(const KernelContext& context, Visit visit) {
  const TensorView& indices = context.input(kIndices);
  const Region data = Region::Whole(context.input(kData).dims);
  const int axis =
      AxisFromFront(context.attrs<ScatterAttributes>().axis, data.rank());
  StridedWalk others;
  for (int i = data.rank() - 1; i >= 0; --i) {
    others.AddOuterAxis(indices.dims[i], i == axis ? 0 : data.strides[i]);
  }
  for (int64_t i = 0; i < others.count(); ++i) {
    ASSIGN_OR_RETURN(const int64_t index,
                     Position(indices, i, {&data.extents[axis], 1},
                              /*negative_indices=*/true));
    visit(i, others.Next() + index * data.strides[axis], 1);
  }
  return absl::OkStatus();
}

absl::Status VisitSlices(const KernelContext& context, Visit visit) {
  const TensorView& indices = context.input(kIndices);
  const std::span<const int64_t> dims = context.input(kData).dims;
  const int64_t length = Product(dims.subspan(indices.dims.back()));
  const int64_t rows = context.input(kUpdates).count() / length;
  for (int64_t row = 0; row < rows; ++row) {
    ASSIGN_OR_RETURN(const int64_t slice,
                     Position(indices, row, dims.first(indices.dims.back()),
                              /*negative_indices=*/true));
    visit(row * length, slice * length, length);
  }
  return absl::OkStatus();
}

absl::Status VisitUpdates(const KernelContext& context, Visit visit) {
  return context.node().kind() == OpKind::kUpdateNd
             ? VisitSlices(context, visit)
             : VisitElements(context, visit);
}

absl::Status RunGatherElements(KernelContext& context) {
  return VisitElements(
      context, [&](int64_t own, int64_t addressed, int64_t count) {
        CopyRun(context.input(kData), addressed, context.output(), own, count);
      });
}

bool IsNan(const TensorView& tensor, int64_t index) {
  return std::isnan(Load<double>(tensor, index));
}

// A NaN is both the largest and the smallest.
void Combine(ScatterReduction reduction, const TensorView& updates, int64_t own,
             const TensorView& output, int64_t addressed) {
  using enum ScatterReduction;
  if (reduction == kAdd || reduction == kMultiply) {
    Widen(output.dtype, [&]<typename Wide>() {
      const Wide a = Load<Wide>(output, addressed);
      const Wide b = Load<Wide>(updates, own);
      Store(output, addressed, reduction == kAdd ? Plus(a, b) : Times(a, b));
    });
  } else if (!IsNan(output, addressed)) {
    const bool larger = OrderKey(updates, own) > OrderKey(output, addressed);
    if (IsNan(updates, own) || larger == (reduction == kMaximum)) {
      CopyRun(updates, own, output, addressed, 1);
    }
  }
}

// Of floats, or exactly of integers.
class Mean {
 public:
  void Add(const TensorView& tensor, int64_t index) {
    ++count_;
    if (kFloatTypes.contains(tensor.dtype)) {
      real_sum_ += Load<double>(tensor, index);
    } else if (tensor.dtype == DataType::kUint64) {
      integer_sum_ += tensor.as<const uint64_t>()[index];
    } else {
      integer_sum_ += Load<int64_t>(tensor, index);
    }
  }

  void StoreAt(const TensorView& tensor, int64_t index) const {
    if (kFloatTypes.contains(tensor.dtype)) {
      StoreReal(tensor, index, static_cast<double>(real_sum_ / count_));
      return;
    }
    const absl::int128 floor =
        integer_sum_ / count_ - (integer_sum_ % count_ < 0 ? 1 : 0);
    StoreInteger(tensor, index, static_cast<int64_t>(absl::Int128Low64(floor)));
  }

 private:
  long double real_sum_ = 0;
  absl::int128 integer_sum_ = 0;
  int64_t count_ = 0;
};

absl::Status ScatterMeans(KernelContext& context) {
  const TensorView& output = context.output();
  const int64_t total = output.count();
  RETURN_IF_ERROR(ChargeTemporary(context, total * sizeof(Mean)));
  std::vector<Mean> means(total);
  for (int64_t i = 0; i < total; ++i) means[i].Add(context.input(kData), i);
  RETURN_IF_ERROR(
      VisitUpdates(context, [&](int64_t own, int64_t addressed, int64_t count) {
        for (int64_t i = 0; i < count; ++i)
          means[addressed + i].Add(context.input(kUpdates), own + i);
      }));
  for (int64_t i = 0; i < total; ++i) means[i].StoreAt(output, i);
  return absl::OkStatus();
}

absl::Status RunScatter(KernelContext& context) {
  const ScatterReduction reduction =
      context.attrs<ScatterAttributes>().reduction;
  if (reduction == ScatterReduction::kMean) return ScatterMeans(context);
  const TensorView& updates = context.input(kUpdates);
  const TensorView& output = context.output();
  CopyRun(context.input(kData), 0, output, 0, output.count());
  return VisitUpdates(
      context, [&](int64_t own, int64_t addressed, int64_t count) {
        if (reduction == ScatterReduction::kNone) {
          CopyRun(updates, own, output, addressed, count);
          return;
        }
        for (int64_t i = 0; i < count; ++i)
          Combine(reduction, updates, own + i, output, addressed + i);
      });
}

absl::Status SupportsScatter(const NodeView& node) {
  constexpr TypeSet kCombinedTypes =
      kFloatTypes | kIntegerTypes | TypeSet{DataType::kBool};
  if (node.attrs<ScatterAttributes>().reduction == ScatterReduction::kNone ||
      kCombinedTypes.contains(node.output().dtype)) {
    return absl::OkStatus();
  }
  return Decline("it combines only bools and real numbers");
}

absl::Status RunUpdateCache(KernelContext& context) {
  constexpr int kStarts = 2;
  const auto& attrs = context.attrs<CacheAttributes>();
  const TensorView& update = context.input(1);
  const TensorView& output = context.output();
  const AxisBlocks from(update.dims, attrs.axis);
  const AxisBlocks to(output.dims, attrs.axis);
  const int64_t rows_per_batch = to.outer / output.dims[0];
  CopyRun(context.input(kData), 0, output, 0, output.count());
  for (int64_t row = 0; row < to.outer; ++row) {
    const int64_t batch = row / rows_per_batch;
    int64_t start = context.has_input(kStarts)
                        ? Load<int64_t>(context.input(kStarts), batch)
                        : 0;
    if (attrs.circular) {
      start = (start % to.extent + to.extent) % to.extent;
    } else if (start < 0 || start > to.extent - from.extent) {
      return DataError(
          "batch entry %d writes %d steps from %d on, but the cache holds %d",
          batch, from.extent, start, to.extent);
    }
    const int64_t fitting = std::min(from.extent, to.extent - start);
    CopyRun(update, from.Offset(row, 0), output, to.Offset(row, start),
            fitting * to.inner);
    CopyRun(update, from.Offset(row, fitting), output, to.Offset(row, 0),
            (from.extent - fitting) * to.inner);
  }
  return absl::OkStatus();
}

absl::Status RunCompress(KernelContext& context) {
  const std::optional<int> given = context.attrs<CompressAttributes>().axis;
  const TensorView& input = context.input(kData);
  const TensorView& condition = context.input(1);
  Extents dims = given ? input.dims : Extents{input.count()};
  const int axis = AxisFromFront(given.value_or(0), std::ssize(dims));
  const AxisBlocks blocks(dims, axis);
  const int64_t decided = std::min(blocks.extent, condition.count());
  RETURN_IF_ERROR(ChargeTemporary(context, decided * sizeof(int64_t)));
  std::vector<int64_t> kept;
  kept.reserve(decided);
  for (int64_t i = 0; i < decided; ++i) {
    if (Load<int64_t>(condition, i) != 0) kept.push_back(i);
  }
  dims[axis] = std::ssize(kept);
  RETURN_IF_ERROR(context.AllocateOutput(0, dims));
  CopySlices(input, blocks, kept, context.output());
  return absl::OkStatus();
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kGatherElements, RunGatherElements},
    {OpKind::kScatterElements, RunScatter, SupportsScatter},
    {OpKind::kUpdateNd, RunScatter, SupportsScatter},
    {OpKind::kUpdateCache, RunUpdateCache},
    {OpKind::kCompress, RunCompress},
};

}  // namespace

std::span<const KernelEntry> ScatterKernels() { return kKernels; }

}  // namespace assay::reference
