// Operators whose outputs are regions of their inputs.

#include <algorithm>
#include <utility>
#include <vector>

#include "backends/opencl/kernels/sources.h"
#include "backends/opencl/operators/box.h"
#include "backends/opencl/operators/elements.h"
#include "backends/reference/moves.h"
#include "validator/ir/attributes/elementwise.h"
#include "validator/ir/movement_geometry.h"

namespace assay::opencl {
namespace {

// With a shorter side, most of a tile would be empty.
constexpr unsigned kLeastTransposed = 8;

// Makes axis 1 the one that is contiguous in the source, if that lets tiles
// keep both reads and writes contiguous.
bool ArrangeForTiles(CopyParameters& p) {
  if (p.from.along[0] <= 1 || p.box.extents[0] < kLeastTransposed) return false;
  for (int axis = 1; axis < p.box.rank; ++axis) {
    if (p.from.along[axis] != 1 || p.box.extents[axis] < kLeastTransposed)
      continue;
    for (unsigned* along : {p.box.extents, p.from.along, p.to.along})
      std::swap(along[1], along[axis]);
    return true;
  }
  return false;
}

struct Part {
  Place place;
  Region region;
};

absl::Status PlanCopy(cl_program program, const Part& from, const Part& to,
                      Plan& plan) {
  if (Product(to.region.extents) == 0) return absl::OkStatus();
  const BoxLayout layout = BoxLayout::Of(from.region, to.region);
  CopyParameters p = {layout.box, layout.a, layout.b,
                      static_cast<unsigned>(from.region.offset),
                      static_cast<unsigned>(to.region.offset)};
  if (p.to.along[0] != 1) {
    // One column of a matrix. A row of the kernel's is contiguous.
    p.box = Rows(p.box.extents[0], 1);
    p.from = {{1, p.from.along[0]}};
    p.to = {{1, p.to.along[0]}};
  }
  if (!ArrangeForTiles(p)) {
    return plan.Add({program, "copy"}, VectorsOf(p.box), p,
                    {from.place, to.place});
  }
  const Groups tiles = {p.box.rows / p.box.extents[1] *
                        DivideRoundingUp(p.box.extents[0], kTransposeTile) *
                        DivideRoundingUp(p.box.extents[1], kTransposeTile)};
  return plan.Add({program, "transpose"}, tiles, p, {from.place, to.place});
}

absl::Status SupportsAnyRank(const NodeView& node,
                             const Capabilities& /*capabilities*/) {
  return SupportsMoving(node.output());
}

absl::Status SupportsRegion(const NodeView& node,
                            const Capabilities& /*capabilities*/) {
  RETURN_IF_ERROR(SupportsMoving(node.output()));
  return SupportsBox(node.kind() == OpKind::kBroadcastTo ? node.output()
                                                         : node.input(0));
}

absl::Status SupportsConcat(const NodeView& node,
                            const Capabilities& /*capabilities*/) {
  for (int i = 0; i < node.input_count(); ++i) {
    if (reference::NeedsRescaling(node.input(i), node.output()))
      return Decline("it does not rescale the parts");
  }
  return SupportsMoving(node.output());
}

// One launch for each copy. All of them are from an input to an output.
absl::StatusOr<Planner> CompileMoves(reference::Moves* moves,
                                     const NodeView& node, Device& device) {
  ASSIGN_OR_RETURN(cl_program program,
                   MovingProgramFor(node, source::kMovement, device));
  ASSIGN_OR_RETURN(const auto inputs,
                   PlaceInputs(node, node.input_count(), device));
  return [=](const Operands& operands, Plan& plan) {
    absl::Status planned;
    const auto copy = [&](const TensorView& from, const Region& source,
                          const TensorView& to, const Region& target) {
      const Output output = {static_cast<int>(&to - &operands.output(0))};
      planned.Update(PlanCopy(program,
                              {inputs[&from - &operands.input(0)], source},
                              {output, target}, plan));
    };
    RETURN_IF_ERROR(moves(operands, reference::Mover(copy)));
    return planned;
  };
}

template <reference::Moves* kMoves>
absl::StatusOr<Planner> Compile(const NodeView& node, Device& device) {
  return CompileMoves(kMoves, node, device);
}

absl::Status SupportsSelect(const NodeView& node,
                            const Capabilities& /*capabilities*/) {
  RETURN_IF_ERROR(SupportsMoving(node.output()));
  return SupportsBox(node.output());
}

absl::StatusOr<Planner> CompileSelect(const NodeView& node, Device& device) {
  ASSIGN_OR_RETURN(cl_program program,
                   MovingProgramFor(node, source::kMovement, device));
  ASSIGN_OR_RETURN(auto tensors, PlaceInputs(node, 3, device));
  tensors.emplace_back(Output{0});
  return [=](const Operands& operands, Plan& plan) {
    const Extents& output = operands.output().dims;
    SelectParameters p = {UnmergedWalk(Region::Whole(output)).box};
    for (int i = 0; i < 3; ++i) {
      Extents dims = operands.input(i).dims;
      // A vector then lines up with the first axis rather than the last.
      if (!operands.attrs<SelectAttributes>().broadcasts)
        dims.resize(output.size(), 1);
      p.operands[i] = UnmergedWalk(BroadcastRegion(dims, output)).strides;
    }
    return plan.Add({program, "choose"}, VectorsOf(p.box), p, tensors);
  };
}

constexpr OperatorEntry kOperators[] = {
    {OpKind::kTranspose, SupportsRegion, Compile<reference::MoveTranspose>},
    {OpKind::kSlice, SupportsRegion, Compile<reference::MoveSlice>},
    {OpKind::kStridedSlice, SupportsRegion,
     Compile<reference::MoveStridedSlice>},
    {OpKind::kAxisSlice, SupportsRegion, Compile<reference::MoveAxisSlice>},
    {OpKind::kReverse, SupportsRegion, Compile<reference::MoveReverse>},
    {OpKind::kBroadcastTo, SupportsRegion, Compile<reference::MoveBroadcastTo>},
    {OpKind::kSpaceToDepth, SupportsAnyRank,
     Compile<reference::MoveDepthBlocks>},
    {OpKind::kDepthToSpace, SupportsAnyRank,
     Compile<reference::MoveDepthBlocks>},
    {OpKind::kFill, SupportsAnyRank, Compile<reference::MoveFill>},
    {OpKind::kConcat, SupportsConcat, Compile<reference::MoveJoin>},
    {OpKind::kStack, SupportsAnyRank, Compile<reference::MoveJoin>},
    {OpKind::kSplit, SupportsAnyRank, Compile<reference::MoveSplit>},
    {OpKind::kUnstack, SupportsAnyRank, Compile<reference::MoveUnstack>},
    {OpKind::kSelect, SupportsSelect, CompileSelect},
};

}  // namespace

std::span<const OperatorEntry> MovementOperators() { return kOperators; }

}  // namespace assay::opencl
