// Gathers and scatters with an index for each element.

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <utility>

#include "backends/cpu/families.h"
#include "backends/cpu/loops.h"
#include "backends/cpu/tuned_kernel.h"
#include "backends/reference/index_rows.h"
#include "validator/ir/attributes/scatter.h"
#include "validator/ir/movement_geometry.h"

namespace assay::cpu {
namespace {

// Finds the element of the data that each index addresses.
class ElementWalk {
 public:
  static ElementWalk Of(const Operands& operands) {
    const Extents& dims = operands.input(0).dims;
    const Extents& picks = operands.input(1).dims;
    const int axis = AxisFromFront(operands.attrs<ScatterAttributes>().axis,
                                   std::ssize(dims));
    Extents strides = StridesOf(dims, dims.size());
    const int64_t stride = std::exchange(strides[axis], 0);
    return {
        {picks, strides, StridesOf(picks, picks.size()), /*kernel_loops=*/1},
        dims[axis],
        stride};
  }

  int64_t rows() const { return others_.outer_count(); }
  int64_t row_length() const { return others_[0].count; }

  // Calls `visit(own, addressed)`. False if an index is out of range.
  template <typename Visit>
  bool VisitRow(const TensorView& indices, int64_t row, Visit visit) const {
    return indices.dtype == DataType::kInt32
               ? VisitRow(indices.as<const int32_t>(), row, visit)
               : VisitRow(indices.as<const int64_t>(), row, visit);
  }

  absl::Status Fault(const TensorView& indices) const {
    return reference::FirstIndexError(indices, {&extent_, 1},
                                      /*negative_indices=*/true);
  }

 private:
  ElementWalk(LoopNest others, int64_t extent, int64_t stride)
      : others_(std::move(others)), extent_(extent), stride_(stride) {}

  template <typename Index, typename Visit>
  bool VisitRow(const Index* indices, int64_t row, Visit visit) const {
    const LoopNest::Offsets start = others_.Start(row);
    const Loop along = others_[0];
    const int64_t extent = extent_;
    const int64_t stride = stride_;
    for (int64_t i = 0; i < along.count; ++i) {
      int64_t index = indices[start.b + i];
      if (index < 0) index += extent;
      if (index < 0 || index >= extent) return false;
      visit(start.b + i, start.a + i * along.a_stride + index * stride);
    }
    return true;
  }

  // Walks the data, but not along the axis.
  LoopNest others_;
  int64_t extent_;
  int64_t stride_;
};

struct WalkingLayer {
  using Plan = ElementWalk;

  static Plan MakePlan(const Operands& operands, int /*threads*/) {
    return ElementWalk::Of(operands);
  }
};

template <typename Element>
struct GatherLayer : WalkingLayer {
  static absl::Status Run(const Plan& walk, KernelContext& context) {
    const auto* data = context.input(0).as<const Element>();
    auto* output = context.output().as<Element>();
    const auto gather = [=](int64_t own, int64_t addressed) {
      output[own] = data[addressed];
    };
    std::atomic<bool> is_in_range = true;
    RETURN_IF_ERROR(
        ForEachPart(context, walk.rows(), kElementWork * walk.row_length(),
                    [&](int64_t first, int64_t count) {
                      for (int64_t row = first; row < first + count; ++row) {
                        if (!walk.VisitRow(context.input(1), row, gather))
                          is_in_range = false;
                      }
                    }));
    return is_in_range ? absl::OkStatus() : walk.Fault(context.input(1));
  }
};

// On one thread, since indices may repeat.
template <typename Element, bool kAdds = false>
struct ScatterLayer : WalkingLayer {
  static absl::Status Run(const Plan& walk, KernelContext& context) {
    const auto* updates = context.input(2).as<const Element>();
    auto* output = context.output().as<Element>();
    std::ranges::copy(context.input(0).elements<const Element>(), output);
    const auto scatter = [=](int64_t own, int64_t addressed) {
      output[addressed] =
          kAdds ? output[addressed] + updates[own] : updates[own];
    };
    if (context.input(1).count() == 0) return absl::OkStatus();
    for (int64_t row = 0; row < walk.rows(); ++row) {
      if (!walk.VisitRow(context.input(1), row, scatter))
        return walk.Fault(context.input(1));
    }
    return absl::OkStatus();
  }
};

absl::Status SupportsElements(const NodeView& node) {
  const DataType type = node.output().dtype;
  if (type == DataType::kString ||
      (BitWidth(type) != 32 && BitWidth(type) != 64) ||
      !kIndexTypes.contains(node.input(1).dtype))
    return Decline("it takes only elements and indices of 32 or 64 bits");
  return SupportsScatterReduction(node);
}

std::unique_ptr<Kernel> CompileGather(const NodeView& node, Target /*target*/) {
  return BitWidth(node.output().dtype) == 32
             ? MakeKernel(GatherLayer<uint32_t>())
             : MakeKernel(GatherLayer<uint64_t>());
}

std::unique_ptr<Kernel> CompileScatter(const NodeView& node,
                                       Target /*target*/) {
  if (node.attrs<ScatterAttributes>().reduction == ScatterReduction::kAdd)
    return MakeKernel(ScatterLayer<float, /*kAdds=*/true>());
  return BitWidth(node.output().dtype) == 32
             ? MakeKernel(ScatterLayer<uint32_t>())
             : MakeKernel(ScatterLayer<uint64_t>());
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kGatherElements, SupportsElements, CompileGather},
    {OpKind::kScatterElements, SupportsElements, CompileScatter},
};

}  // namespace

absl::Status SupportsScatterReduction(const NodeView& node) {
  const ScatterReduction reduction = node.attrs<ScatterAttributes>().reduction;
  if (reduction == ScatterReduction::kNone ||
      (reduction == ScatterReduction::kAdd &&
       node.output().dtype == DataType::kFloat32))
    return absl::OkStatus();
  return Decline("it only replaces elements, or adds to float32");
}

std::span<const KernelEntry> ElementIndexingKernels() { return kKernels; }

}  // namespace assay::cpu
