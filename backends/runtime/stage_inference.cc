#include <algorithm>
#include <unordered_map>
#include <utility>

#include "backends/runtime/arena_planner.h"
#include "backends/runtime/constants.h"
#include "backends/runtime/placement.h"
#include "backends/runtime/stage.h"
#include "base/saturating.h"
#include "validator/ops/infer.h"

namespace assay {
namespace {

// Kernels were chosen by the extents that validation found. To keep a model's
// symbols, it takes a symbolic extent of a reshape not to be 0, and a symbolic
// slice to fit, and a request may do otherwise.
absl::Status CheckAsValidated(const OpContext& op, int output,
                              const Shape& shape) {
  const Shape& validated = op.output(output).shape;
  if (!op.typed_by_schema() ||
      std::ranges::equal(
          validated.dims(), shape.dims(),
          [](Dim a, Dim b) { return !a.is_constant() || a == b; }) ||
      !validated.has_rank()) {
    return absl::OkStatus();
  }
  return op.Fail(
      "%s would have shape %s on these inputs, but has shape %s on all that "
      "the model was built for",
      op.OutputName(output), shape, validated);
}

// The families from elementwise.h to scatter.h keep no state, and take no more
// time than their operands' sizes suggest.
bool MaySettle(const Subgraph& subgraph, const Node& node) {
  return node.kind >= OpKind::kUnary && node.kind <= OpKind::kCompress &&
         std::ranges::none_of(node.outputs, [&](TensorId id) {
           const Tensor& output = subgraph.tensors[id];
           return output.is_variable() || output.dtype == DataType::kString;
         });
}

// For a kernel that runs while its stage is planned.
class SettlingContext final : public RequestContext {
 public:
  using RequestContext::RequestContext;

  absl::Status AllocateOutput(int /*i*/, const Extents& /*dims*/) override {
    return absl::InternalError("a settled tensor has no open shape");
  }
  absl::StatusOr<std::span<const TensorView>> Call(
      int /*index*/, std::span<const TensorView> /*arguments*/) override {
    return absl::InternalError("a settled node calls no subgraph");
  }
};

class StageInference {
 public:
  StageInference(const Program& program, int32_t index,
                 const TensorTable& tensors, const StageOptions& options,
                 RequestState& state)
      : program_(program),
        index_(index),
        subgraph_(program.graph().subgraphs[index]),
        schedule_(program.schedule(index)),
        roots_(schedule_.liveness.roots),
        tensors_(tensors),
        options_(options),
        state_(state) {}

  absl::StatusOr<StageShapes> Run(int32_t begin) && {
    for (int32_t i = begin; i < std::ssize(subgraph_.nodes) && !ends_; ++i) {
      const Node& node = subgraph_.nodes[i];
      const absl::Status status = Add(i);
      if (OpContext::IsPostponed(status)) {
        if (i > begin) break;
        return AtNode(
            absl::InternalError(
                "its shapes are unknown although its inputs are computed"),
            index_, node);
      }
      if (!status.ok()) return AtNode(status, index_, node);
    }
    return std::move(shapes_);
  }

 private:
  absl::Status Add(int32_t position) {
    const Node& node = subgraph_.nodes[position];
    std::vector<Value> earlier;
    earlier.reserve(node.inputs.size());
    std::vector<const Value*> inputs(node.inputs.size());
    for (size_t i = 0; i < inputs.size(); ++i) {
      const TensorId id = node.inputs[i];
      if (id == kNoTensor) continue;
      const auto own = values_.find(id);
      inputs[i] = own != values_.end()
                      ? &own->second
                      : &earlier.emplace_back(EarlierValue(id));
    }
    OpContext op(NodeView(program_.graph(), subgraph_, node), inputs, nullptr);
    RETURN_IF_ERROR(InferNode(op, program_.limits()));

    InferredNode inferred = {.macs = op.macs().value_or(0),
                             .data_dependent = op.data_dependent()};
    for (int i = 0; i < op.output_count() && !inferred.data_dependent; ++i) {
      if (!op.outputs()[i].shape.is_static()) return OpContext::Postpone();
      RETURN_IF_ERROR(CheckAsValidated(op, i, op.outputs()[i].shape));
      inferred.outputs.push_back(op.outputs()[i].shape.extents());
    }
    std::vector<int> read = op.computed_inputs_read();
    if (IsOnDevice(position))
      RETURN_IF_ERROR(ReadGeometry(node, inputs, inferred, read));
    RETURN_IF_ERROR(GuardValuesRead(node, read));
    if (!inferred.data_dependent && CanSettle(position, op)) {
      RETURN_IF_ERROR(Settle(position, op, inputs));
      inferred.settled = true;
    }
    for (int i = 0; i < op.output_count(); ++i)
      values_[node.outputs[i]] = std::move(op.outputs()[i]);
    ends_ |= inferred.data_dependent;
    shapes_.nodes.push_back(std::move(inferred));
    return absl::OkStatus();
  }

  Value EarlierValue(TensorId id) {
    const Tensor& tensor = subgraph_.tensors[id];
    if (tensor.is_constant()) return {.shape = tensor.shape};
    if (guard_positions_.try_emplace(id, shapes_.guards.size()).second)
      shapes_.guards.push_back({id, tensors_.dims[id]});
    // A node of this stage may yet change a variable.
    const bool is_final = !tensor.is_variable() || shapes_.nodes.empty();
    return {.shape = Shape::Of(tensors_.dims[id]),
            .computed = is_final ? tensors_.data[roots_[id]] : nullptr};
  }

  size_t EarlierBytes(TensorId id) const {
    return ByteSize(subgraph_.tensors[id].dtype, Product(tensors_.dims[id]));
  }

  // Unless it is a constant, or this stage's own.
  void GuardContents(TensorId id) {
    if (const auto found = guard_positions_.find(id);
        found != guard_positions_.end()) {
      shapes_.guards[found->second].contents =
          AsText({tensors_.data[roots_[id]], EarlierBytes(id)});
    }
  }

  bool IsOnDevice(int32_t position) const {
    return state_.queue() != nullptr &&
           schedule_.assignments[position].backend ==
               &program_.preferred_backend();
  }

  // Postpones until the node's geometry operands are computed.
  absl::Status ReadGeometry(const Node& node,
                            std::span<const Value* const> inputs,
                            InferredNode& inferred,
                            std::vector<int>& read) const {
    for (int i = 0; i < std::ssize(inputs); ++i) {
      if (inputs[i] == nullptr || !IsGeometryOperand(node.kind, i) ||
          subgraph_.tensors[node.inputs[i]].is_constant()) {
        continue;
      }
      if (inputs[i]->computed == nullptr) return OpContext::Postpone();
      inferred.geometry[i] = inputs[i]->computed;
      read.push_back(i);
    }
    return absl::OkStatus();
  }

  absl::Status GuardValuesRead(const Node& node, std::span<const int> read) {
    for (const int input : read) {
      const TensorId id = node.inputs[input];
      if (options_.isolates_values && !IsKnown(id)) {
        if (!shapes_.nodes.empty()) return OpContext::Postpone();
        ends_ = true;
      }
      GuardContents(id);
    }
    return absl::OkStatus();
  }

  // What an earlier stage settled counts if it is cheap to guard.
  bool IsKnown(TensorId id) const {
    if (id == kNoTensor || subgraph_.tensors[id].is_constant()) return true;
    if (const auto own = values_.find(id); own != values_.end())
      return own->second.computed != nullptr;
    return tensors_.settled[roots_[id]] &&
           EarlierBytes(id) <= kMaxTrackedElements * sizeof(int64_t);
  }

  static int64_t OutputBytes(OpContext& op, int i) {
    return AlignedSize(ByteSize(op.output(i).dtype,
                                op.outputs()[i].shape.ElementCount().value()));
  }

  bool CanSettle(int32_t position, OpContext& op) const {
    if (options_.settling_bytes == 0 || !MaySettle(subgraph_, op.node()) ||
        IsOnDevice(position)) {
      return false;
    }
    int64_t bytes = settled_bytes_;
    for (int i = 0; i < op.output_count(); ++i)
      bytes = SaturatingAdd(bytes, OutputBytes(op, i));
    return bytes <= options_.settling_bytes &&
           (ReadsOnlyShape(op.kind()) ||
            std::ranges::all_of(op.node().inputs,
                                [&](TensorId id) { return IsKnown(id); }));
  }

  TensorView ViewOfValue(TensorId id, const Value& value) const {
    TensorView view = ViewOf(subgraph_.tensors[id], value.shape.extents());
    if (!subgraph_.tensors[id].is_constant())
      view.data = const_cast<std::byte*>(value.computed);
    return view;
  }

  // Computes the node's outputs now.
  absl::Status Settle(int32_t position, OpContext& op,
                      std::span<const Value* const> values) {
    std::vector<TensorView> inputs(values.size());
    for (size_t i = 0; i < values.size(); ++i) {
      if (values[i] == nullptr) continue;
      inputs[i] = ViewOfValue(op.node().inputs[i], *values[i]);
      if (!ReadsOnlyShape(op.kind())) GuardContents(op.node().inputs[i]);
    }
    const Kernel* kernel = schedule_.kernels[position].get();
    if (kernel == nullptr) {
      op.outputs()[0].computed = inputs[0].data;
      return absl::OkStatus();
    }
    std::vector<TensorView> outputs;
    for (int i = 0; i < op.output_count(); ++i) {
      SettledTensor& settled = shapes_.settled.emplace_back(
          op.node().outputs[i], OutputBytes(op, i));
      MemoryBudget budget(program_.limits());
      RETURN_IF_ERROR(settled.buffer.Reserve(settled.bytes, budget));
      settled_bytes_ += settled.bytes;
      op.outputs()[i].computed = settled.buffer.data();
      outputs.push_back(ViewOfValue(settled.root, op.outputs()[i]));
    }
    if (AreEmpty(outputs)) return absl::OkStatus();
    return RunOnce(*kernel, Operands(op, inputs, outputs));
  }

  absl::Status RunOnce(const Kernel& kernel, const Operands& operands) {
    RETURN_IF_ERROR(state_.CheckRunning());
    ASSIGN_OR_RETURN(const std::unique_ptr<BoundKernel> bound,
                     kernel.Bind(operands));
    const auto bytes = static_cast<int64_t>(bound->scratch_bytes());
    HostBuffer memory;
    MemoryBudget budget(program_.limits());
    RETURN_IF_ERROR(memory.Reserve(bytes, budget));
    const TensorView scratch = {
        .dtype = DataType::kUint8, .dims = {bytes}, .data = memory.data()};
    SettlingContext context(operands.node(), operands.inputs(),
                            operands.outputs(), scratch, state_);
    return bound->Run(context);
  }

  const Program& program_;
  int32_t index_;
  const Subgraph& subgraph_;
  const Schedule& schedule_;
  const std::vector<TensorId>& roots_;
  const TensorTable& tensors_;
  StageOptions options_;
  RequestState& state_;

  StageShapes shapes_;
  bool ends_ = false;
  int64_t settled_bytes_ = 0;
  // Of the tensors that this stage computes. Addresses stay put.
  std::unordered_map<TensorId, Value> values_;
  std::unordered_map<TensorId, size_t> guard_positions_;
};

}  // namespace

bool AreEmpty(std::span<const TensorView> tensors) {
  return std::ranges::all_of(
      tensors, [](const TensorView& tensor) { return tensor.count() == 0; });
}

absl::StatusOr<StageShapes> InferStage(const Program& program, int32_t subgraph,
                                       int32_t begin,
                                       const TensorTable& tensors,
                                       const StageOptions& options,
                                       RequestState& state) {
  return StageInference(program, subgraph, tensors, options, state).Run(begin);
}

}  // namespace assay
