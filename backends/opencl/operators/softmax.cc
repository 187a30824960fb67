#include "backends/opencl/kernels/sources.h"
#include "backends/opencl/operators/elements.h"
#include "backends/opencl/operators/teams.h"
#include "backends/reference/quantized_softmax.h"
#include "validator/ir/attributes/normalization.h"

namespace assay::opencl {
namespace {

// A shorter row would leave a group more barriers than work.
constexpr int64_t kLongRow = 512;

bool IsAlongRows(const NodeView& node) {
  return node.attrs<SoftmaxAttributes>().IsAlongLastAxis(node.input(0).shape);
}

absl::Status SupportsSoftmax(const NodeView& node,
                             const Capabilities& /*capabilities*/) {
  return node.kind() == OpKind::kSoftmax && IsAlongRows(node)
             ? SupportsElements(node)
             : SupportsOnlyFloats(node);
}

// An 8-bit element lies at one of 256 distances below the greatest of its row.
absl::StatusOr<Constant> UploadExponentials(const NodeView& node,
                                            const Device& device) {
  if (node.input(0).dtype == DataType::kFloat32) return Constant();
  const reference::SoftmaxTable table(node.attrs<SoftmaxAttributes>().beta,
                                      node.input(0).quantization.scale());
  return device.Upload(std::as_bytes(std::span(table.exponentials)));
}

absl::StatusOr<Planner> CompileAlongLines(const NodeView& node,
                                          Device& device) {
  return CompileLines(
      node, "softmax_lines", 1, device,
      [](const Operands& operands, int group_size) {
        const auto [beta, axis, flatten] = operands.attrs<SoftmaxAttributes>();
        const Extents& dims = operands.output().dims;
        return NormParameters{
            .teams = TeamsAlong(dims,
                                flatten ? reference::Lines::From(dims, axis)
                                        : reference::Lines::Along(dims, axis),
                                group_size),
            .beta = beta,
            .logarithm = operands.node().kind() == OpKind::kLogSoftmax};
      });
}

absl::StatusOr<Planner> CompileSoftmax(const NodeView& node, Device& device) {
  if (!IsAlongRows(node)) return CompileAlongLines(node, device);
  ASSIGN_OR_RETURN(cl_program program,
                   ProgramFor(node, source::kSoftmax, device));
  ASSIGN_OR_RETURN(const Place input, PlaceInput(node, 0, device));
  ASSIGN_OR_RETURN(const Constant table, UploadExponentials(node, device));
  return [=](const Operands& operands, Plan& plan) {
    const int64_t length = operands.output().dims.back();
    const SoftmaxParameters p = {
        .rows = static_cast<unsigned>(operands.output().count() / length),
        .length = static_cast<unsigned>(length),
        .beta = operands.attrs<SoftmaxAttributes>().beta};
    const std::vector<Place> tensors = {input, table, Output{0}};
    return length < kLongRow ? plan.Add({program, "softmax_serial"},
                                        Items{p.rows}, p, tensors)
                             : plan.Add({program, "softmax_by_groups"},
                                        Groups{p.rows}, p, tensors);
  };
}

constexpr OperatorEntry kOperators[] = {
    {OpKind::kSoftmax, SupportsSoftmax, CompileSoftmax},
    {OpKind::kLogSoftmax, SupportsSoftmax, CompileAlongLines},
};

}  // namespace

std::span<const OperatorEntry> SoftmaxOperators() { return kOperators; }

}  // namespace assay::opencl
