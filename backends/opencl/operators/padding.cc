// Operators that surround their input with a value or with more of itself.

#include <algorithm>
#include <vector>

#include "backends/opencl/kernels/sources.h"
#include "backends/opencl/operators/box.h"
#include "backends/opencl/operators/elements.h"
#include "backends/reference/copy.h"
#include "backends/reference/moves.h"
#include "validator/ir/attributes/movement.h"
#include "validator/ir/movement_geometry.h"

namespace assay::opencl {
namespace {

constexpr int kPadValue = 2;

absl::Status SupportsPad(const NodeView& node,
                         const Capabilities& /*capabilities*/) {
  RETURN_IF_ERROR(SupportsMoving(node.output()));
  return SupportsBox(node.output());
}

absl::StatusOr<Place> PlacePadValue(const NodeView& node, Device& device) {
  if (node.kind() == OpKind::kPad && node.has_input(kPadValue))
    return PlaceInput(node, kPadValue, device);
  const Tensor& output = node.output();
  const bool is_integer = kIntegerTypes.contains(output.dtype);
  return UploadScalar(DataType::kInt64,
                      is_integer ? output.quantization.zero_point() : 0,
                      device);
}

PadAxis PadAxisOf(PadMode mode, unsigned before, unsigned extent) {
  if (extent <= 1) return {before, extent, 1};
  if (mode == PadMode::kReflect)
    return {before, extent, 2 * extent - 2, extent - 2};
  return {before, extent, mode == PadMode::kWrap ? extent : 2 * extent,
          extent - 1};
}

// `amounts` are those before and after each axis in turn.
PadParameters PadParametersOf(const Operands& operands, PadMode mode,
                              const Dims& amounts) {
  const Extents& output = operands.output().dims;
  const int rank = operands.output().rank();
  Region source = Region::Whole(operands.input(0).dims);
  // The first axis is that of a scalar.
  PadParameters p = {.axes = {PadAxisOf(mode, 0, 1)}, .margin = kMarginCycle};
  if (mode == PadMode::kConstant) p.margin = kMarginValue;
  if (mode == PadMode::kEdge) p.margin = kMarginEdge;
  for (int axis = 0; axis < rank; ++axis) {
    const int64_t before = amounts[2 * axis].value();
    const AxisSlice kept =
        Uncropped(source.extents[axis], before, amounts[2 * axis + 1].value());
    source.offset += kept.begin.value() * source.strides[axis];
    p.axes[rank - 1 - axis] = PadAxisOf(
        mode, std::clamp<int64_t>(before, 0, output[axis]), kept.count.value());
  }
  source.extents = output;
  p.walk = UnmergedWalk(source);
  p.first = source.offset;
  return p;
}

// A tiling is the input wrapped around.
absl::StatusOr<Planner> CompilePad(const NodeView& node, Device& device) {
  ASSIGN_OR_RETURN(cl_program program,
                   MovingProgramFor(node, source::kMovement, device));
  ASSIGN_OR_RETURN(const Place input, PlaceInput(node, 0, device));
  ASSIGN_OR_RETURN(const Place value, PlacePadValue(node, device));
  return [=](const Operands& operands, Plan& plan) {
    const PadParameters p =
        operands.node().kind() == OpKind::kTile
            ? PadParametersOf(operands, PadMode::kWrap,
                              Dims(2 * operands.output().dims.size(), 0))
            : PadParametersOf(operands, operands.attrs<PadAttributes>().mode,
                              reference::PadAmounts(operands));
    return plan.Add({program, "pad"}, VectorsOf(p.walk.box), p,
                    {input, value, Output{0}});
  };
}

absl::Status SupportsBlocks(const NodeView& node,
                            const Capabilities& /*capabilities*/) {
  const int rank = node.output().shape.rank();
  if (rank != 3 && rank != 4) return Decline("it takes a rank of 3 or 4");
  return SupportsMoving(node.output());
}

BlockParameters BlockParametersOf(const Operands& operands, bool to_batch) {
  const TensorView& output = operands.output();
  const Extents& space = (to_batch ? operands.input(0) : output).dims;
  const Extents& batch = (to_batch ? output : operands.input(0)).dims;
  const std::vector<int64_t> blocks =
      reference::LoadIntegers(operands.input(1));
  const std::vector<int64_t> margins =
      reference::LoadIntegers(operands.input(2));
  const auto axis = [&](size_t i) -> BlockAxis {
    if (i >= blocks.size()) return {.space = 1, .blocks = 1, .block = 1};
    return {.space = static_cast<unsigned>(space[i + 1]),
            .blocks = static_cast<unsigned>(batch[i + 1]),
            .block = static_cast<unsigned>(blocks[i]),
            .margin = static_cast<unsigned>(margins[2 * i])};
  };
  return {Rows(output.count(),
               Product(std::span(space).subspan(1 + blocks.size()))),
          static_cast<unsigned>(space[0]), axis(0), axis(1)};
}

absl::StatusOr<Planner> CompileBlocks(const NodeView& node, Device& device) {
  ASSIGN_OR_RETURN(cl_program program,
                   MovingProgramFor(node, source::kMovement, device));
  ASSIGN_OR_RETURN(auto tensors, PlaceInputs(node, 1, device));
  const bool to_batch = node.kind() == OpKind::kSpaceToBatch;
  if (to_batch) {
    ASSIGN_OR_RETURN(tensors.emplace_back(), PlacePadValue(node, device));
  }
  tensors.emplace_back(Output{0});
  return [=](const Operands& operands, Plan& plan) {
    const BlockParameters p = BlockParametersOf(operands, to_batch);
    return plan.Add({program, to_batch ? "space_to_batch" : "batch_to_space"},
                    VectorsOf(p.box), p, tensors);
  };
}

constexpr OperatorEntry kOperators[] = {
    {OpKind::kPad, SupportsPad, CompilePad},
    {OpKind::kTile, SupportsPad, CompilePad},
    {OpKind::kSpaceToBatch, SupportsBlocks, CompileBlocks},
    {OpKind::kBatchToSpace, SupportsBlocks, CompileBlocks},
};

}  // namespace

std::span<const OperatorEntry> PaddingOperators() { return kOperators; }

}  // namespace assay::opencl
