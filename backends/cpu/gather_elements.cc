#include <atomic>
#include <cstdint>

#include "backends/cpu/families.h"
#include "backends/cpu/loops.h"
#include "backends/cpu/tuned_kernel.h"
#include "backends/reference/index_rows.h"
#include "validator/ir/attributes/scatter.h"
#include "validator/ir/movement_geometry.h"

namespace assay::cpu {
namespace {

template <typename Element, typename Index>
class GatherElementsLayer {
 public:
  struct Plan {
    // Walks the data, but not along the axis.
    LoopNest others;
    int64_t extent;
    int64_t stride;
  };

  static Plan MakePlan(const Operands& operands, int /*threads*/) {
    const Extents& dims = operands.input(0).dims;
    const Extents& picks = operands.output().dims;
    const int axis = AxisFromFront(operands.attrs<ScatterAttributes>().axis,
                                   std::ssize(dims));
    Extents strides = StridesOf(dims, dims.size());
    const int64_t stride = std::exchange(strides[axis], 0);
    return {
        {picks, strides, StridesOf(picks, picks.size()), /*kernel_loops=*/1},
        dims[axis],
        stride};
  }

  static absl::Status Run(const Plan& plan, KernelContext& context) {
    std::atomic<bool> is_in_range = true;
    RETURN_IF_ERROR(ForEachPart(
        context, plan.others.outer_count(), kElementWork * plan.others[0].count,
        [&](int64_t first, int64_t count) {
          for (int64_t row = first; row < first + count; ++row) {
            if (!GatherRow(plan, context, row)) is_in_range = false;
          }
        }));
    // The reference words the fault.
    for (int64_t i = 0; !is_in_range; ++i) {
      RETURN_IF_ERROR(reference::Position(context.input(1), i,
                                          {&plan.extent, 1},
                                          /*negative_indices=*/true)
                          .status());
    }
    return absl::OkStatus();
  }

 private:
  static bool GatherRow(const Plan& plan, const Operands& operands,
                        int64_t row) {
    const LoopNest::Offsets start = plan.others.Start(row);
    const Loop along = plan.others[0];
    const int64_t extent = plan.extent;
    const int64_t stride = plan.stride;
    const auto* data = operands.input(0).as<const Element>();
    const Index* indices = operands.input(1).as<const Index>() + start.b;
    Element* output = operands.output().as<Element>() + start.b;
    for (int64_t i = 0; i < along.count; ++i) {
      const int64_t index = indices[i] + (indices[i] < 0 ? extent : 0);
      if (index < 0 || index >= extent) return false;
      output[i] = data[start.a + i * along.a_stride + index * stride];
    }
    return true;
  }
};

absl::Status SupportsGatherElements(const NodeView& node) {
  const int bits = BitWidth(node.output().dtype);
  if (node.output().dtype == DataType::kString || (bits != 32 && bits != 64) ||
      !kIndexTypes.contains(node.input(1).dtype))
    return Decline("it takes only elements and indices of 32 or 64 bits");
  return absl::OkStatus();
}

template <typename Element>
std::unique_ptr<Kernel> CompileFor(DataType indices) {
  return indices == DataType::kInt32
             ? MakeKernel(GatherElementsLayer<Element, int32_t>())
             : MakeKernel(GatherElementsLayer<Element, int64_t>());
}

std::unique_ptr<Kernel> CompileGatherElements(const NodeView& node,
                                              Target /*target*/) {
  return BitWidth(node.output().dtype) == 32
             ? CompileFor<uint32_t>(node.input(1).dtype)
             : CompileFor<uint64_t>(node.input(1).dtype);
}

}  // namespace

const KernelEntry kGatherElementsKernel = {
    OpKind::kGatherElements, SupportsGatherElements, CompileGatherElements};

}  // namespace assay::cpu
