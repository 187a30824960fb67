#include "validator/ir/attributes/indexing.h"

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "backends/cpu/families.h"
#include "backends/cpu/memory.h"
#include "backends/cpu/simd/moves.h"
#include "backends/cpu/tasks.h"
#include "backends/cpu/tuned_kernel.h"
#include "backends/reference/index_rows.h"
#include "validator/ir/attributes/scatter.h"
#include "validator/ir/movement_geometry.h"

namespace assay::cpu {
namespace {

// False if any index is out of range.
template <typename Index>
bool FindPositions(const Index* indices, std::span<const int64_t> extents,
                   bool negative_indices, std::span<int32_t> positions) {
  for (int32_t& position : positions) {
    int64_t found = 0;
    for (const int64_t extent : extents) {
      int64_t index = *indices++;
      if (index < 0 && negative_indices) index += extent;
      if (index < 0 || index >= extent) return false;
      found = found * extent + index;
    }
    position = static_cast<int32_t>(found);
  }
  return true;
}

void AddSlices(std::span<const int32_t> positions, int64_t width,
               const float* updates, float* output) {
  for (const int32_t position : positions) {
    float* slice = output + position * width;
    std::transform(slice, slice + width, updates, slice, std::plus());
    updates += width;
  }
}

// Gathers and scatters whole slices. The data is [rows, indexed axes..., run].
class IndexingLayer {
 public:
  struct Plan {
    int64_t rows;
    Extents indexed;
    int64_t run_bytes;
    // How many slices each row has, and how many of them are addressed.
    int64_t slices;
    int64_t picks;
    // Those of constant indices, after the first run.
    mutable std::vector<int32_t> positions;
  };

  IndexingLayer(const NodeView& node, Target target)
      : target_(target), kind_(node.kind()) {
    if (kind_ == OpKind::kGather)
      negative_indices_ = node.attrs<GatherAttributes>().negative_indices;
    if (kind_ == OpKind::kGatherNd)
      negative_indices_ = node.attrs<GatherNdAttributes>().negative_indices;
  }

  Plan MakePlan(const Operands& operands, int /*threads*/) const {
    const std::span<const int64_t> dims = operands.input(0).dims;
    const std::span<const int64_t> indices = operands.input(1).dims;
    const bool is_nd = kind_ != OpKind::kGather;
    const int axis =
        is_nd ? 0
              : AxisFromFront(operands.attrs<GatherAttributes>().axis,
                              std::ssize(dims));
    const auto indexed = dims.subspan(axis, is_nd ? indices.back() : 1);
    return {.rows = Product(dims.first(axis)),
            .indexed = {indexed.begin(), indexed.end()},
            .run_bytes = ByteSize(operands.output().dtype,
                                  Product(dims.subspan(axis + indexed.size()))),
            .slices = Product(indexed),
            .picks = Product(indices.first(indices.size() - (is_nd ? 1 : 0)))};
  }

  size_t ScratchBytes(const Operands& operands) const {
    return MakePlan(operands, 1).picks * sizeof(int32_t);
  }

  absl::Status Run(const Plan& plan, KernelContext& context) const {
    std::span positions = plan.positions;
    if (positions.empty()) {
      positions = {context.scratch().as<int32_t>(),
                   static_cast<size_t>(plan.picks)};
      RETURN_IF_ERROR(ReadIndices(plan, context.input(1), positions));
      if (context.node().input(1).is_constant() && !plan.indexed.empty())
        plan.positions.assign(positions.begin(), positions.end());
    }
    const std::byte* data = context.input(0).data;
    std::byte* output = context.output().data;
    if (kind_ == OpKind::kUpdateNd) {
      std::copy_n(data, plan.slices * plan.run_bytes, output);
      if (context.attrs<ScatterAttributes>().reduction ==
          ScatterReduction::kAdd) {
        AddSlices(positions, plan.run_bytes / kWordBytes,
                  context.input(2).as<const float>(),
                  context.output().as<float>());
      } else {
        CopyIndexed(target_, {positions, plan.run_bytes, /*scatters=*/true},
                    context.input(2).data, output);
      }
      return absl::OkStatus();
    }
    const double work = kElementWork * DivideUp(plan.run_bytes, kWordBytes);
    const int64_t row_bytes = plan.slices * plan.run_bytes;
    if (plan.rows == 1) {
      return ForEachPart(
          context, plan.picks, work, [&](int64_t first, int64_t count) {
            CopyIndexed(target_,
                        {positions.subspan(first, count), plan.run_bytes}, data,
                        output + first * plan.run_bytes);
          });
    }
    return ForEachPart(context, plan.rows, work * plan.picks,
                       [&](int64_t first, int64_t count) {
                         CopyIndexed(
                             target_,
                             {.positions = positions,
                              .run_bytes = plan.run_bytes,
                              .rows = count,
                              .row_bytes = row_bytes},
                             data + first * row_bytes,
                             output + first * plan.picks * plan.run_bytes);
                       });
  }

 private:
  absl::Status ReadIndices(const Plan& plan, const TensorView& indices,
                           std::span<int32_t> positions) const {
    if (indices.dtype == DataType::kInt32
            ? FindPositions(indices.as<const int32_t>(), plan.indexed,
                            negative_indices_, positions)
            : FindPositions(indices.as<const int64_t>(), plan.indexed,
                            negative_indices_, positions)) {
      return absl::OkStatus();
    }
    return reference::FirstIndexError(indices, plan.indexed, negative_indices_);
  }

  Target target_;
  OpKind kind_;
  bool negative_indices_ = true;
};

absl::Status SupportsIndexing(const NodeView& node) {
  if (BitWidth(node.output().dtype) < 8 ||
      !kIndexTypes.contains(node.input(1).dtype))
    return Decline(
        "it takes only types of 8 bits or more, and indices of 32 or 64");
  if (node.kind() == OpKind::kUpdateNd) return SupportsScatterReduction(node);
  const int batch_axes = node.kind() == OpKind::kGather
                             ? node.attrs<GatherAttributes>().batch_axes
                             : node.attrs<GatherNdAttributes>().batch_axes;
  return batch_axes == 0 ? absl::OkStatus() : Decline("it takes no batch axes");
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kGather, SupportsIndexing, Compile<IndexingLayer>},
    {OpKind::kGatherNd, SupportsIndexing, Compile<IndexingLayer>},
    {OpKind::kUpdateNd, SupportsIndexing, Compile<IndexingLayer>},
};

}  // namespace

std::span<const KernelEntry> IndexingKernels() { return kKernels; }

}  // namespace assay::cpu
