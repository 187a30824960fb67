#include "validator/ir/attributes/movement.h"

#include <vector>

#include "backends/opencl/kernels/sources.h"
#include "backends/opencl/operators/box.h"
#include "backends/opencl/operators/common.h"
#include "validator/ir/elements.h"

namespace assay::opencl {
namespace {

constexpr int kPaddings = 1;
constexpr int kPadValue = 2;

// Plans a copy of the tensor at `place` into the box of the output that has
// these `extents` and starts at `corner`.
absl::Status Insert(cl_program program, const Place& place,
                    const Extents& extents, const TensorView& output,
                    const Extents& corner, Plan& plan) {
  if (Product(extents) == 0) return absl::OkStatus();
  const Region target = Region::Box(output.dims, corner, extents);
  const BoxLayout layout = BoxLayout::OfVectors(target);
  const InsertParameters p = {layout.box, layout.a,
                              static_cast<unsigned>(target.offset)};
  return plan.Add({program, "insert"}, layout.items(), p, {place, Output{0}});
}

absl::Status SupportsConcat(const NodeView& node,
                            const Capabilities& /*capabilities*/) {
  RETURN_IF_ERROR(SupportsElements(node));
  const Tensor& output = node.output();
  for (int i = 0; output.dtype == DataType::kUint8 && i < node.input_count();
       ++i) {
    const Quantization& part = node.input(i).quantization;
    if (part.scale() != output.quantization.scale() ||
        part.zero_point() != output.quantization.zero_point()) {
      return Decline("it does not rescale the parts");
    }
  }
  return SupportsBox(output);
}

absl::StatusOr<Planner> CompileConcat(const NodeView& node, Device& device) {
  ASSIGN_OR_RETURN(cl_program program,
                   ProgramFor(node, source::kMovement, device));
  std::vector<Place> parts(node.input_count());
  for (int i = 0; i < node.input_count(); ++i) {
    ASSIGN_OR_RETURN(parts[i], PlaceInput(node, i, device));
  }
  return [=](const Operands& operands, Plan& plan) {
    const TensorView& output = operands.output();
    const int axis =
        (operands.attrs<AxisAttributes>().axis + output.rank()) % output.rank();
    const int64_t slice = output.count() / output.dims[axis];
    Extents corner(output.rank());
    Extents extents = output.dims;
    for (int i = 0; i < operands.input_count(); ++i) {
      // By count, since scalars have no such axis.
      extents[axis] = operands.input(i).count() / slice;
      RETURN_IF_ERROR(Insert(program, parts[i], extents, output, corner, plan));
      corner[axis] += extents[axis];
    }
    return absl::OkStatus();
  };
}

absl::Status SupportsPad(const NodeView& node,
                         const Capabilities& /*capabilities*/) {
  RETURN_IF_ERROR(SupportsElements(node));
  if (node.attrs<PadAttributes>().mode != PadMode::kConstant) {
    return Decline("it pads only with one value");
  }
  if (node.attrs<PadAttributes>().listed_by_side) {
    return Decline("it takes only paddings that are listed by axis");
  }
  if (!node.input(kPaddings).is_constant()) {
    return Decline("it takes only constant paddings");
  }
  return SupportsBox(node.output());
}

absl::StatusOr<Place> PlacePadValue(const NodeView& node, Device& device) {
  if (node.has_input(kPadValue)) return PlaceInput(node, kPadValue, device);
  const Tensor& output = node.output();
  if (output.dtype == DataType::kFloat32)
    return device.Upload(std::vector{0.0F});
  return device.Upload(
      std::vector{static_cast<uint8_t>(output.quantization.zero_point())});
}

absl::StatusOr<Planner> CompilePad(const NodeView& node, Device& device) {
  ASSIGN_OR_RETURN(cl_program program,
                   ProgramFor(node, source::kMovement, device));
  ASSIGN_OR_RETURN(const Place input, PlaceInput(node, 0, device));
  ASSIGN_OR_RETURN(const Place value, PlacePadValue(node, device));
  const Tensor& paddings = node.input(kPaddings);
  Extents corner(node.output().shape.rank());
  for (int axis = 0; axis < std::ssize(corner); ++axis) {
    corner[axis] = LoadInteger(paddings.dtype, paddings.data.data(), 2 * axis);
  }
  return [=](const Operands& operands, Plan& plan) {
    const TensorView& output = operands.output();
    const FillParameters p = {static_cast<unsigned>(output.count())};
    RETURN_IF_ERROR(plan.Add({program, "fill"}, Items{VectorCount(p.count)}, p,
                             {value, Output{0}}));
    return Insert(program, input, operands.input(0).dims, output, corner, plan);
  };
}

constexpr OperatorEntry kOperators[] = {
    {OpKind::kConcat, SupportsConcat, CompileConcat},
    {OpKind::kPad, SupportsPad, CompilePad},
};

}  // namespace

std::span<const OperatorEntry> MovementOperators() { return kOperators; }

}  // namespace assay::opencl
