// Resizing. The host works out, as the reference does, which elements each
// position is made from, so the two agree on every rounding of a position.

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "backends/opencl/kernels/sources.h"
#include "backends/opencl/operators/box.h"
#include "backends/opencl/operators/elements.h"
#include "backends/opencl/operators/indexing.h"
#include "backends/reference/resample_taps.h"
#include "backends/reference/resized_axis.h"
#include "validator/ir/attributes/resample.h"

namespace assay::opencl {
namespace {

// Changes one axis after another, with the results between in scratch memory.
class Passes {
 public:
  Passes(cl_program program, const Place& input, const Operands& operands,
         size_t count, Plan& plan)
      : program_(program),
        plan_(plan),
        type_(operands.output().dtype),
        left_(count),
        place_(input),
        dims_(operands.input(0).dims) {}

  absl::Status Pick(int axis, const std::vector<int32_t>& positions) {
    const GatherParameters p = GatherAlong(dims_, axis, std::ssize(positions));
    ASSIGN_OR_RETURN(const Constant indices, plan_.device().Upload(positions));
    const Place from = Advance(axis, std::ssize(positions));
    // No index is out of range, so there is no record for faults.
    return plan_.Add({program_, "gather"}, VectorsOf(p.box), p,
                     {from, indices, Constant(), place_});
  }

  absl::Status Filter(const reference::ResampledAxis& axis,
                      const reference::AxisTaps& taps) {
    std::vector<unsigned> starts = {0};
    std::vector<FilterTap> table;
    for (int64_t i = 0; i < axis.to; ++i) {
      for (const auto& [index, weight] : taps[i])
        table.push_back(
            {static_cast<unsigned>(index), static_cast<float>(weight)});
      starts.push_back(table.size());
    }
    ASSIGN_OR_RETURN(const Constant starts_there,
                     plan_.device().Upload(starts));
    ASSIGN_OR_RETURN(const Constant table_there, plan_.device().Upload(table));
    const Place from = Advance(axis.axis, axis.to);
    const FilterParameters p = {
        static_cast<unsigned>(Product(dims_)), static_cast<unsigned>(axis.from),
        static_cast<unsigned>(axis.to),
        static_cast<unsigned>(
            Product(std::span(dims_).subspan(axis.axis + 1)))};
    return plan_.Add({program_, "filter_axis"}, Items{p.count}, p,
                     {from, starts_there, table_there, place_});
  }

 private:
  // Moves on to the result of a pass, and gives the place of its input.
  Place Advance(int axis, int64_t extent) {
    dims_[axis] = extent;
    return std::exchange(
        place_, --left_ == 0
                    ? Place(Output{0})
                    : Place(plan_.Reserve(ByteSize(type_, Product(dims_)))));
  }

  cl_program program_;
  Plan& plan_;
  DataType type_;
  size_t left_;
  Place place_;
  Extents dims_;
};

bool Picks(const NodeView& node) {
  return node.kind() == OpKind::kResize
             ? node.attrs<ResizeAttributes>().interpolation ==
                   Interpolation::kNearest
             : node.attrs<ResampleAttributes>().filter ==
                   ResampleAttributes::kNearest;
}

absl::Status SupportsResize(const NodeView& node,
                            const Capabilities& /*capabilities*/) {
  return Picks(node) ? SupportsMoving(node.output()) : SupportsElements(node);
}

absl::Status SupportsResample(const NodeView& node,
                              const Capabilities& /*capabilities*/) {
  if (node.attrs<ResampleAttributes>().mapping == ResampleAttributes::kCrop)
    return Decline("it does not crop");
  if (node.output().shape.rank() < 1)
    return Decline("it takes a known rank above 0");
  return Picks(node) ? SupportsMoving(node.output())
                     : SupportsType(node.output(), {DataType::kFloat32});
}

absl::Status PlanNearest(cl_program program, const Place& input,
                         const Operands& operands, Plan& plan) {
  const Extents& from = operands.input(0).dims;
  const Extents& to = operands.output().dims;
  Passes passes(program, input, operands, 2, plan);
  // The result between is then no larger than both input and output.
  const int first = to[1] < from[1] ? 1 : 2;
  for (const int axis : {first, 3 - first}) {
    RETURN_IF_ERROR(CheckTableSize(to[axis] * sizeof(int32_t)));
    const reference::ResizedAxis mapping(operands, axis);
    std::vector<int32_t> positions(to[axis]);
    for (int64_t i = 0; i < to[axis]; ++i) positions[i] = mapping.Nearest(i);
    RETURN_IF_ERROR(passes.Pick(axis, positions));
  }
  return absl::OkStatus();
}

absl::Status PlanBilinear(cl_program program, const Place& input,
                          const Operands& operands, Plan& plan) {
  const Extents& from = operands.input(0).dims;
  const Extents& to = operands.output().dims;
  RETURN_IF_ERROR(CheckTableSize((to[1] + to[2]) * 2 * sizeof(FilterTap)));
  std::vector<FilterTap> taps;
  const auto add = [&](const auto& around) {
    taps.push_back({static_cast<unsigned>(around.before),
                    static_cast<float>(around.of_before)});
    taps.push_back({static_cast<unsigned>(around.after),
                    static_cast<float>(around.of_after)});
  };
  for (const int axis : {1, 2}) {
    const reference::ResizedAxis mapping(operands, axis);
    for (int64_t i = 0; i < to[axis]; ++i) {
      if (operands.output().dtype == DataType::kInt8) {
        add(mapping.FixedAround(i));
      } else {
        add(mapping.Around(i));
      }
    }
  }
  ASSIGN_OR_RETURN(const Constant table, plan.device().Upload(taps));
  const BilinearParameters p = {
      Rows(Product(to), to[3]), static_cast<unsigned>(from[1]),
      static_cast<unsigned>(from[2]), static_cast<unsigned>(to[1]),
      static_cast<unsigned>(to[2])};
  return plan.Add({program, "bilinear"}, VectorsOf(p.box), p,
                  {input, table, Output{0}});
}

absl::Status PlanResample(cl_program program, const Place& input,
                          const Operands& operands, Plan& plan) {
  ResampleAttributes options = operands.attrs<ResampleAttributes>();
  std::vector<reference::ResampledAxis> axes =
      reference::ResampledAxes(operands);
  if (axes.empty()) {
    // A pass that changes nothing is a copy.
    const int64_t extent = operands.output().dims[0];
    axes.push_back({.from = extent, .to = extent});
    options.mapping = ResampleAttributes::kAsymmetric;
  }
  Passes passes(program, input, operands, axes.size(), plan);
  for (const reference::ResampledAxis& axis : axes) {
    RETURN_IF_ERROR(CheckTableSize(reference::AxisTaps::Bytes(options, axis)));
    const reference::AxisTaps taps(options, axis);
    if (!Picks(operands.node())) {
      RETURN_IF_ERROR(passes.Filter(axis, taps));
      continue;
    }
    std::vector<int32_t> positions(axis.to);
    for (int64_t i = 0; i < axis.to; ++i) positions[i] = taps[i][0].index;
    RETURN_IF_ERROR(passes.Pick(axis.axis, positions));
  }
  return absl::OkStatus();
}

absl::StatusOr<Planner> CompileResize(const NodeView& node, Device& device) {
  ASSIGN_OR_RETURN(cl_program program,
                   Picks(node)
                       ? MovingProgramFor(node, source::kIndexing, device)
                       : ProgramFor(node, source::kResize, device));
  ASSIGN_OR_RETURN(const Place input, PlaceInput(node, 0, device));
  if (node.kind() == OpKind::kResample)
    return std::bind_front(PlanResample, program, input);
  return std::bind_front(Picks(node) ? PlanNearest : PlanBilinear, program,
                         input);
}

constexpr OperatorEntry kOperators[] = {
    {OpKind::kResize, SupportsResize, CompileResize},
    {OpKind::kResample, SupportsResample, CompileResize},
};

}  // namespace

std::span<const OperatorEntry> ResizeOperators() { return kOperators; }

}  // namespace assay::opencl
