// An Einsum of two tensors is a stack of matrix products, between copies that
// put the axes in order.

#include "validator/ir/einsum.h"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <numeric>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "backends/cpu/families.h"
#include "backends/cpu/stack_product.h"
#include "backends/cpu/strided_copy.h"
#include "backends/cpu/tuned_kernel.h"
#include "base/saturating.h"

namespace assay::cpu {
namespace {

constexpr int kOutput = 2;

// What a label is to the product.
enum Role : uint8_t { kBatch, kRow, kDepth, kColumn };
using Roles = std::array<Role, 3>;
// Of both inputs and of the output.
constexpr Roles kRoles[] = {
    {kBatch, kRow, kDepth}, {kBatch, kDepth, kColumn}, {kBatch, kRow, kColumn}};

Labels LabelsOf(const EinsumAttributes& terms, int tensor, int rank) {
  return AxisLabels(tensor == kOutput ? terms.output : terms.inputs[tensor],
                    rank);
}

class Contraction {
 public:
  explicit Contraction(const Operands& operands) {
    for (const int tensor : {0, 1, kOutput}) {
      const TensorView& view =
          tensor == kOutput ? operands.output() : operands.input(tensor);
      const Labels labels =
          LabelsOf(operands.attrs<EinsumAttributes>(), tensor, view.rank());
      const Extents strides = StridesOf(view.dims, view.dims.size());
      for (size_t i = 0; i < labels.size(); ++i) {
        if (view.dims[i] == 1) continue;
        Label& label = labels_[labels[i]];
        label.extent = view.dims[i];
        label.strides[tensor] = strides[i];
      }
    }
  }

  // The tensor with its axes in the order of a stack.
  Region Ordered(int tensor) const {
    Region region = {.extents = {1}, .strides = {1}};
    for (const Role role : kRoles[tensor]) {
      for (const auto& [code, label] : labels_) {
        if (label.role() != role) continue;
        region.extents.push_back(label.extent);
        region.strides.push_back(label.strides[tensor].value_or(0));
      }
    }
    return region;
  }

  Extents StackDims(int tensor) const {
    Extents dims;
    for (const Role role : kRoles[tensor]) {
      Extents own;
      for (const auto& [code, label] : labels_) {
        if (label.role() == role) own.push_back(label.extent);
      }
      dims.push_back(Product(own));
    }
    return dims;
  }

  // Unless it lies as a stack does.
  bool NeedsCopy(int tensor) const {
    const Region region = Ordered(tensor);
    const Region dense = Region::Whole(region.extents);
    return Product(region.extents) > 0 &&
           !std::equal(region.strides.begin() + 1, region.strides.end(),
                       dense.strides.begin() + 1);
  }
  int64_t CopyBytes(int tensor) const {
    return NeedsCopy(tensor)
               ? ByteSize(DataType::kFloat32, Product(StackDims(tensor)))
               : 0;
  }

 private:
  struct Label {
    Role role() const {
      if (!strides[kOutput]) return kDepth;
      return !strides[1] ? kRow : !strides[0] ? kColumn : kBatch;
    }

    int64_t extent;
    // In each tensor that has more than one of it.
    std::array<std::optional<int64_t>, 3> strides;
  };

  std::map<int, Label> labels_;
};

class EinsumLayer {
 public:
  struct Plan {
    StackProduct product;
    // For each tensor that has one, with its place in scratch memory.
    std::array<std::optional<StridedCopy>, 3> copies;
    std::array<int64_t, 3> offsets;
  };

  EinsumLayer(const NodeView& /*node*/, Target target) : target_(target) {}

  static size_t ScratchBytes(const Operands& operands) {
    const Contraction contraction(operands);
    int64_t bytes = 0;
    for (const int tensor : {0, 1, kOutput})
      bytes = SaturatingAdd(bytes, contraction.CopyBytes(tensor));
    return bytes;
  }

  Plan MakePlan(const Operands& operands, int threads) const {
    const Contraction contraction(operands);
    Plan plan = {.product = {target_,
                             Word::kFloat,
                             {contraction.StackDims(0)},
                             {contraction.StackDims(1)},
                             threads}};
    int64_t offset = 0;
    for (const int tensor : {0, 1, kOutput}) {
      if (!contraction.NeedsCopy(tensor)) continue;
      Region from = contraction.Ordered(tensor);
      Region to = Region::Whole(from.extents);
      if (tensor == kOutput) {
        // Copies write their target in order.
        std::vector<int64_t> axes(from.rank());
        std::iota(axes.begin(), axes.end(), 0);
        std::ranges::sort(axes, std::greater(),
                          [&](int64_t axis) { return from.strides[axis]; });
        from = std::exchange(to, from.Permuted(axes)).Permuted(axes);
      }
      plan.copies[tensor].emplace(target_, kWordBytes, from, to);
      plan.offsets[tensor] = offset;
      offset += contraction.CopyBytes(tensor);
    }
    return plan;
  }

  static absl::Status Run(const Plan& plan, KernelContext& context) {
    const std::array tensors = {context.input(0).data, context.input(1).data,
                                context.output().data};
    std::array stacks = tensors;
    for (const int tensor : {0, 1, kOutput}) {
      const std::optional<StridedCopy>& copy = plan.copies[tensor];
      if (!copy) continue;
      stacks[tensor] = context.scratch().data + plan.offsets[tensor];
      if (tensor != kOutput)
        RETURN_IF_ERROR(copy->Run(context, tensors[tensor], stacks[tensor]));
    }
    RETURN_IF_ERROR(
        plan.product.Run(context, stacks[0], stacks[1],
                         {stacks[kOutput], plan.product.columns()}));
    const std::optional<StridedCopy>& last = plan.copies[kOutput];
    return last ? last->Run(context, stacks[kOutput], tensors[kOutput])
                : absl::OkStatus();
  }

 private:
  Target target_;
};

absl::Status SupportsEinsum(const NodeView& node) {
  if (node.input_count() != 2 || node.output().dtype != DataType::kFloat32)
    return Decline("it takes only two tensors of float32");
  const auto& terms = node.attrs<EinsumAttributes>();
  // How many inputs may have more than one of a label.
  std::map<int, int> owners;
  for (const int tensor : {0, 1}) {
    const Shape& shape = node.input(tensor).shape;
    if (!shape.has_rank()) return Decline("its ranks are not known ahead");
    const Labels labels = LabelsOf(terms, tensor, shape.rank());
    if (std::set(labels.begin(), labels.end()).size() < labels.size())
      return Decline("it takes no diagonal");
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (!shape[axis].is(1)) ++owners[labels[axis]];
    }
  }
  for (const int label : LabelsOf(terms, kOutput, node.output().shape.rank()))
    owners.erase(label);
  // The other input would have to be repeated.
  if (std::ranges::any_of(owners,
                          [](const auto& entry) { return entry.second == 1; }))
    return Decline("it sums only over what both inputs have");
  return absl::OkStatus();
}

}  // namespace

const KernelEntry kEinsumKernel = {OpKind::kEinsum, SupportsEinsum,
                                   Compile<EinsumLayer>};

}  // namespace assay::cpu
