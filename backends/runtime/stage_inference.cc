#include <algorithm>
#include <deque>
#include <unordered_map>
#include <utility>

#include "backends/runtime/stage.h"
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

class StageInference {
 public:
  StageInference(const Program& program, int32_t index,
                 const TensorTable& tensors)
      : program_(program),
        index_(index),
        subgraph_(program.graph().subgraphs[index]),
        roots_(program.schedule(index).liveness.roots),
        tensors_(tensors) {}

  absl::StatusOr<StageShapes> Run(int32_t begin) && {
    for (int32_t i = begin; i < std::ssize(subgraph_.nodes); ++i) {
      const Node& node = subgraph_.nodes[i];
      const absl::Status status = Add(node);
      if (OpContext::IsPostponed(status)) {
        if (i > begin) break;
        return AtNode(
            absl::InternalError(
                "its shapes are unknown although its inputs are computed"),
            index_, node);
      }
      if (!status.ok()) return AtNode(status, index_, node);
      if (shapes_.nodes.back().data_dependent) break;
    }
    return std::move(shapes_);
  }

 private:
  absl::Status Add(const Node& node) {
    std::deque<Value> earlier;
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
    for (int i = 0; i < op.output_count(); ++i)
      values_[node.outputs[i]] = std::move(op.outputs()[i]);
    for (const int input : op.computed_inputs_read())
      GuardContents(node.inputs[input]);
    shapes_.nodes.push_back(std::move(inferred));
    return absl::OkStatus();
  }

  Value EarlierValue(TensorId id) {
    const Tensor& tensor = subgraph_.tensors[id];
    if (tensor.is_constant()) return {.shape = tensor.shape};
    if (guard_positions_.try_emplace(id, shapes_.guards.size()).second)
      shapes_.guards.push_back({id, tensors_.dims[id]});
    // A node of this stage may yet change a variable.
    const bool settled = !tensor.is_variable() || shapes_.nodes.empty();
    return {.shape = Shape::Of(tensors_.dims[id]),
            .computed = settled ? tensors_.data[roots_[id]] : nullptr};
  }

  void GuardContents(TensorId id) {
    const size_t size =
        ByteSize(subgraph_.tensors[id].dtype, Product(tensors_.dims[id]));
    shapes_.guards[guard_positions_[id]].contents =
        AsText({tensors_.data[roots_[id]], size});
  }

  const Program& program_;
  int32_t index_;
  const Subgraph& subgraph_;
  const std::vector<TensorId>& roots_;
  const TensorTable& tensors_;
  StageShapes shapes_;
  // Of the tensors that this stage computes. Addresses stay put.
  std::unordered_map<TensorId, Value> values_;
  std::unordered_map<TensorId, size_t> guard_positions_;
};

}  // namespace

absl::StatusOr<StageShapes> InferStage(const Program& program, int32_t subgraph,
                                       int32_t begin,
                                       const TensorTable& tensors) {
  return StageInference(program, subgraph, tensors).Run(begin);
}

}  // namespace assay
