// Gathers and scatters. Their kernels check each index.

#include "backends/opencl/operators/indexing.h"

#include <algorithm>
#include <utility>

#include "backends/opencl/kernels/sources.h"
#include "backends/opencl/operators/box.h"
#include "backends/opencl/operators/elements.h"
#include "validator/ir/attributes/indexing.h"
#include "validator/ir/attributes/scatter.h"
#include "validator/ir/movement_geometry.h"

namespace assay::opencl {
namespace {

constexpr int kData = 0;
constexpr int kIndices = 1;
constexpr int kUpdates = 2;

Indexing IndexingOf(DataType type, std::span<const int64_t> extents,
                    bool negative_indices) {
  Indexing indexing = {.type = IntegerTypeOf(type),
                       .width = static_cast<int>(extents.size()),
                       .negative_indices = negative_indices};
  std::ranges::copy(extents, indexing.extents);
  return indexing;
}

absl::Status SupportsIndexed(const NodeView& node,
                             const Capabilities& /*capabilities*/) {
  RETURN_IF_ERROR(SupportsMoving(node.output()));
  RETURN_IF_ERROR(SupportsType(node.input(kIndices),
                               kIndexTypes | TypeSet{DataType::kInt16}));
  if (node.kind() == OpKind::kUpdateNd &&
      node.attrs<ScatterAttributes>().reduction != ScatterReduction::kNone) {
    return Decline("it only replaces elements");
  }
  return node.kind() == OpKind::kGather ? absl::OkStatus()
                                        : SupportsBox(node.input(kData));
}

GatherParameters OfGather(const Operands& operands) {
  const auto& attributes = operands.attrs<GatherAttributes>();
  const TensorView& data = operands.input(kData);
  const TensorView& indices = operands.input(kIndices);
  const int batch_axes = AxisFromFront(attributes.batch_axes, indices.rank());
  const int64_t batches = Product(std::span(data.dims).first(batch_axes));
  GatherParameters p =
      GatherAlong(data.dims, AxisFromFront(attributes.axis, data.rank()),
                  indices.count() / batches);
  p.indexing.type = IntegerTypeOf(indices.dtype);
  p.indexing.negative_indices = attributes.negative_indices;
  p.sharers /= batches;
  return p;
}

GatherParameters OfGatherNd(const Operands& operands) {
  const auto [batch_axes, negative_indices] =
      operands.attrs<GatherNdAttributes>();
  const TensorView& indices = operands.input(kIndices);
  const std::span<const int64_t> dims = operands.input(kData).dims;
  const auto indexed = dims.subspan(batch_axes, indices.dims.back());
  const Box box = Rows(operands.output().count(),
                       Product(dims.subspan(batch_axes + indexed.size())));
  return {.box = box,
          .indexing = IndexingOf(indices.dtype, indexed, negative_indices),
          .slices = static_cast<unsigned>(Product(indexed)),
          .picks =
              static_cast<unsigned>(box.rows / Product(dims.first(batch_axes))),
          .sharers = 1};
}

GatherElementsParameters OfGatherElements(const Operands& operands) {
  const TensorView& indices = operands.input(kIndices);
  const Extents& dims = operands.input(kData).dims;
  const int axis =
      AxisFromFront(operands.attrs<ScatterAttributes>().axis, indices.rank());
  Region others = Region::Whole(dims);
  others.extents = indices.dims;
  const int64_t stride = std::exchange(others.strides[axis], 0);
  return {
      WalkOf(others),
      IndexingOf(indices.dtype, {&dims[axis], 1}, /*negative_indices=*/true),
      static_cast<unsigned>(indices.count()), static_cast<unsigned>(stride)};
}

absl::StatusOr<Planner> CompileGather(const NodeView& node, Device& device) {
  ASSIGN_OR_RETURN(cl_program program,
                   MovingProgramFor(node, source::kIndexing, device));
  ASSIGN_OR_RETURN(auto tensors, PlaceInputs(node, 2, device));
  tensors.insert(tensors.end(), {FaultRecord(), Output{0}});
  return [=, kind = node.kind()](const Operands& operands, Plan& plan) {
    if (kind == OpKind::kGatherElements) {
      const GatherElementsParameters p = OfGatherElements(operands);
      return plan.Add({program, "gather_elements"}, Items{p.count}, p, tensors);
    }
    const GatherParameters p =
        kind == OpKind::kGather ? OfGather(operands) : OfGatherNd(operands);
    return plan.Add({program, "gather"}, VectorsOf(p.box), p, tensors);
  };
}

absl::StatusOr<Planner> CompileUpdate(const NodeView& node, Device& device) {
  ASSIGN_OR_RETURN(cl_program program,
                   MovingProgramFor(node, source::kIndexing, device));
  ASSIGN_OR_RETURN(const auto inputs, PlaceInputs(node, 3, device));
  return [=](const Operands& operands, Plan& plan) {
    const TensorView& indices = operands.input(kIndices);
    const std::span<const int64_t> dims = operands.output().dims;
    const int64_t length = Product(dims.subspan(indices.dims.back()));
    const Box slices = Rows(operands.output().count(), length);
    const Scratch owners = plan.Reserve(sizeof(cl_uint) * slices.rows);
    RETURN_IF_ERROR(plan.Add({program, "clear_owners"}, Items{slices.rows},
                             ClaimParameters{.rows = slices.rows}, {owners}));
    const ClaimParameters claims = {
        IndexingOf(indices.dtype, dims.first(indices.dims.back()),
                   /*negative_indices=*/true),
        static_cast<unsigned>(operands.input(kUpdates).count() / length)};
    RETURN_IF_ERROR(plan.Add({program, "claim_slices"}, Items{claims.rows},
                             claims,
                             {inputs[kIndices], FaultRecord(), owners}));
    return plan.Add({program, "update_slices"}, VectorsOf(slices), slices,
                    {inputs[kData], inputs[kUpdates], owners, Output{0}});
  };
}

constexpr OperatorEntry kOperators[] = {
    {OpKind::kGather, SupportsIndexed, CompileGather},
    {OpKind::kGatherNd, SupportsIndexed, CompileGather},
    {OpKind::kGatherElements, SupportsIndexed, CompileGather},
    {OpKind::kUpdateNd, SupportsIndexed, CompileUpdate},
};

}  // namespace

GatherParameters GatherAlong(const Extents& dims, int axis, int64_t picks) {
  const int64_t outer = Product(std::span(dims).first(axis));
  const int64_t length = Product(std::span(dims).subspan(axis + 1));
  return {.box = Rows(outer * picks * length, length),
          .indexing = IndexingOf(DataType::kInt32, {&dims[axis], 1},
                                 /*negative_indices=*/false),
          .slices = static_cast<unsigned>(dims[axis]),
          .picks = static_cast<unsigned>(picks),
          .sharers = static_cast<unsigned>(outer)};
}

std::span<const OperatorEntry> IndexingOperators() { return kOperators; }

}  // namespace assay::opencl
