// Casts, and quantization whose scales and zero points are operands.

#include "validator/ir/attributes/conversion.h"

#include <algorithm>

#include "backends/opencl/kernels/sources.h"
#include "backends/opencl/operators/box.h"
#include "backends/opencl/operators/elements.h"
#include "backends/reference/lines.h"
#include "validator/ir/attributes/linear_quantization.h"
#include "validator/ops/scale_operands.h"

namespace assay::opencl {
namespace {

using enum LinearQuantizationAttributes::Operand;

// Enough groups to fill a device, and few enough for one group to go over.
constexpr int64_t kMostRanges = 512;
constexpr int64_t kLeastPerItem = 16;

absl::Status SupportsCast(const NodeView& node,
                          const Capabilities& /*capabilities*/) {
  RETURN_IF_ERROR(SupportsType(node.input(0), kNumberTypes));
  return SupportsType(node.output(), kNumberTypes);
}

absl::StatusOr<Planner> CompileCast(const NodeView& node, Device& device) {
  DataType from = node.input(0).dtype;
  DataType to = node.output().dtype;
  // The bits stay.
  if (from == to && to == DataType::kFloat32) from = to = DataType::kInt32;
  ASSIGN_OR_RETURN(cl_program program,
                   device.Program(source::kMap, ElementDefines(to)));
  ASSIGN_OR_RETURN(const Place input, PlaceInput(node, 0, device));
  return [=](const Operands& operands, Plan& plan) {
    const CastParameters p = {
        .count = static_cast<unsigned>(operands.output().count()),
        .from = IntegerTypeOf(from),
        .to_bool = to == DataType::kBool,
        .wraps = operands.attrs<CastAttributes>().narrow_integers_wrap};
    return plan.Add(
        {program, from == DataType::kFloat32 ? "cast_reals" : "cast_integers"},
        Items{VectorCount(p.count)}, p, {input, Output{0}});
  };
}

absl::Status SupportsScales(const NodeView& node) {
  if (node.attrs<LinearQuantizationAttributes>().block_size > 0)
    return Decline("it takes no blocks");
  // Any other would have to be checked in each run.
  if (!node.input(kScale).is_constant())
    return Decline("it takes only constant scales");
  return SupportsType(node.input(kScale), {DataType::kFloat32});
}

absl::Status SupportsQuantize(const NodeView& node,
                              const Capabilities& /*capabilities*/) {
  RETURN_IF_ERROR(SupportsType(node.input(kInput), {DataType::kFloat32}));
  RETURN_IF_ERROR(SupportsType(node.output(), kQuantizedTypes));
  if (node.attrs<LinearQuantizationAttributes>().precision !=
      DataType::kFloat32)
    return Decline("it divides only in float32");
  return SupportsScales(node);
}

absl::Status SupportsDequantize(const NodeView& node,
                                const Capabilities& /*capabilities*/) {
  RETURN_IF_ERROR(SupportsType(node.input(kInput),
                               kQuantizedTypes | TypeSet{DataType::kInt32}));
  RETURN_IF_ERROR(SupportsType(node.output(), {DataType::kFloat32}));
  return SupportsScales(node);
}

Walk WalkToScales(const Operands& operands) {
  const TensorView& input = operands.input(kInput);
  if (operands.input(kScale).count() == 1)
    return ChannelWalk(input.count(), 1, 1);
  const auto lines = reference::Lines::Along(
      input.dims, operands.attrs<LinearQuantizationAttributes>().axis);
  return ChannelWalk(input.count(), lines.length, lines.stride);
}

absl::StatusOr<Planner> CompileLinear(const NodeView& node, Device& device) {
  const Tensor& scales = node.input(kScale);
  const absl::Status fault = CheckScaleValues(node, kScale, scales.data.data(),
                                              Product(scales.shape.extents()));
  if (!fault.ok()) return Failing(fault);
  ASSIGN_OR_RETURN(cl_program program, ProgramFor(node, source::kMap, device));
  ASSIGN_OR_RETURN(auto tensors, PlaceInputs(node, 3, device));
  tensors.emplace_back(Output{0});
  const bool quantizes = node.kind() == OpKind::kQuantizeLinear;
  const IntegerType stored =
      IntegerTypeOf((quantizes ? node.output() : node.input(kInput)).dtype);
  return [=](const Operands& operands, Plan& plan) {
    const ChannelParameters p = {WalkToScales(operands), stored};
    return plan.Add(
        {program, quantizes ? "quantize_linear" : "dequantize_linear"},
        VectorsOf(p.channels.box), p, tensors);
  };
}

absl::Status SupportsDynamic(const NodeView& node,
                             const Capabilities& /*capabilities*/) {
  return SupportsType(node.input(kInput), {DataType::kFloat32});
}

absl::StatusOr<Planner> CompileDynamic(const NodeView& node, Device& device) {
  ASSIGN_OR_RETURN(cl_program program, ProgramFor(node, source::kMap, device));
  ASSIGN_OR_RETURN(const Place input, PlaceInput(node, kInput, device));
  return [=](const Operands& operands, Plan& plan) {
    const auto count = static_cast<unsigned>(operands.input(kInput).count());
    const auto groups = static_cast<unsigned>(std::clamp<int64_t>(
        count / (kLeastPerItem * plan.group_size()), 1, kMostRanges));
    const Scratch ranges = plan.Reserve(2 * sizeof(float) * groups);
    RETURN_IF_ERROR(plan.Add({program, "find_ranges"}, Groups{groups},
                             MapParameters{count}, {input, ranges}));
    RETURN_IF_ERROR(plan.Add({program, "choose_scale"}, Groups{1},
                             MapParameters{groups},
                             {ranges, Output{kScale}, Output{kZeroPoint}}));
    const ChannelParameters p = {ChannelWalk(count, 1, 1),
                                 IntegerTypeOf(DataType::kUint8)};
    return plan.Add({program, "quantize_linear"}, VectorsOf(p.channels.box), p,
                    {input, Output{kScale}, Output{kZeroPoint}, Output{0}});
  };
}

constexpr OperatorEntry kOperators[] = {
    {OpKind::kCast, SupportsCast, CompileCast},
    {OpKind::kQuantizeLinear, SupportsQuantize, CompileLinear},
    {OpKind::kDequantizeLinear, SupportsDequantize, CompileLinear},
    {OpKind::kDynamicQuantize, SupportsDynamic, CompileDynamic},
};

}  // namespace

std::span<const OperatorEntry> ConversionOperators() { return kOperators; }

}  // namespace assay::opencl
