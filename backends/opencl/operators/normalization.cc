#include "validator/ir/attributes/normalization.h"

#include <algorithm>

#include "backends/opencl/kernels/sources.h"
#include "backends/opencl/operators/box.h"
#include "backends/opencl/operators/elements.h"
#include "backends/opencl/operators/teams.h"
#include "validator/ir/attributes/standardization.h"
#include "validator/ir/movement_geometry.h"

namespace assay::opencl {
namespace {

using reference::Lines;

enum Operand : uint8_t { kInput, kScale, kBias, kMean, kVariance };

absl::Status SupportsNorm(const NodeView& node,
                          const Capabilities& /*capabilities*/) {
  if (node.output_count() > 1) return Decline("it gives no statistics");
  if (node.kind() == OpKind::kLayerNorm)
    RETURN_IF_ERROR(SupportsBox(node.output()));
  if (node.kind() == OpKind::kBatchNorm &&
      node.attrs<BatchNormAttributes>().training) {
    return Decline("it does not train");
  }
  return SupportsOnlyFloats(node);
}

NormParameters OfLayerNorm(const Operands& operands, int group_size) {
  const auto& attributes = operands.attrs<LayerNormAttributes>();
  const Extents& dims = operands.output().dims;
  const auto walk = [&](int input) {
    if (!operands.has_input(input)) return Walk();
    return WalkOf(BroadcastRegion(operands.input(input).dims, dims));
  };
  return {
      .teams = TeamsAlong(dims, Lines::From(dims, attributes.axis), group_size),
      .scale = walk(kScale),
      .bias = walk(kBias),
      .epsilon = attributes.epsilon,
      .centered = attributes.centered};
}

NormParameters OfGroupNorm(const Operands& operands, int group_size) {
  const auto& attributes = operands.attrs<GroupNormAttributes>();
  const TensorView& output = operands.output();
  const int64_t sample = output.count() / output.dims[0];
  const int64_t groups =
      attributes.groups == 0 ? output.dims[1] : attributes.groups;
  const auto walk = [&](int input) {
    const int64_t values = operands.input(input).count();
    return ChannelWalk(output.count(), values, sample / values);
  };
  return {.teams = TeamsAlong(output.dims, {sample / groups, 1}, group_size),
          .scale = walk(kScale),
          .bias = walk(kBias),
          .epsilon = attributes.epsilon,
          .centered = true};
}

absl::StatusOr<Planner> CompileStandardize(const NodeView& node,
                                           Device& device) {
  return CompileLines(
      node, "standardize", kBias + 1, device,
      node.kind() == OpKind::kLayerNorm ? OfLayerNorm : OfGroupNorm);
}

NormParameters OfL2Norm(const Operands& operands, int group_size) {
  const auto [epsilon, axis, order] = operands.attrs<L2NormAttributes>();
  const Extents& dims = operands.output().dims;
  return {.teams = TeamsAlong(dims, Lines::Along(dims, axis), group_size),
          .epsilon = epsilon,
          .order = order};
}

absl::StatusOr<Planner> CompileL2Norm(const NodeView& node, Device& device) {
  return CompileLines(node, "divide_by_length", 1, device, OfL2Norm);
}

absl::StatusOr<Planner> CompileBatchNorm(const NodeView& node, Device& device) {
  ASSIGN_OR_RETURN(cl_program program, ProgramFor(node, source::kMap, device));
  ASSIGN_OR_RETURN(auto tensors, PlaceInputs(node, kVariance + 1, device));
  tensors.emplace_back(Output{0});
  return [=](const Operands& operands, Plan& plan) {
    const TensorView& output = operands.output();
    const int64_t channels = operands.input(kScale).count();
    const int64_t plane = output.count() / output.dims[0] / channels;
    const ChannelParameters p = {
        .channels = ChannelWalk(output.count(), channels, plane),
        .epsilon = operands.attrs<BatchNormAttributes>().epsilon};
    return plan.Add({program, "batch_norm"}, VectorsOf(p.channels.box), p,
                    tensors);
  };
}

absl::StatusOr<Planner> CompileLocalResponse(const NodeView& node,
                                             Device& device) {
  ASSIGN_OR_RETURN(cl_program program,
                   ProgramFor(node, source::kReduction, device));
  ASSIGN_OR_RETURN(const Place input, PlaceInput(node, kInput, device));
  return [=](const Operands& operands, Plan& plan) {
    const auto& attributes = operands.attrs<LocalResponseNormAttributes>();
    const Lines lines = Lines::Along(operands.output().dims, attributes.axis);
    const auto radius =
        static_cast<unsigned>(std::min(attributes.radius, lines.length));
    const LocalResponseParameters p = {
        .count = static_cast<unsigned>(operands.output().count()),
        .extent = static_cast<unsigned>(lines.length),
        .inner = static_cast<unsigned>(lines.stride),
        .before = radius,
        .after = attributes.even ? radius + 1 : radius,
        .bias = attributes.bias,
        .alpha = attributes.alpha,
        .beta = attributes.beta};
    return plan.Add({program, "local_response"}, Items{p.count}, p,
                    {input, Output{0}});
  };
}

constexpr OperatorEntry kOperators[] = {
    {OpKind::kLayerNorm, SupportsNorm, CompileStandardize},
    {OpKind::kGroupNorm, SupportsNorm, CompileStandardize},
    {OpKind::kBatchNorm, SupportsNorm, CompileBatchNorm},
    {OpKind::kL2Norm, SupportsNorm, CompileL2Norm},
    {OpKind::kLocalResponseNorm, SupportsNorm, CompileLocalResponse},
};

}  // namespace

std::span<const OperatorEntry> NormalizationOperators() { return kOperators; }

}  // namespace assay::opencl
