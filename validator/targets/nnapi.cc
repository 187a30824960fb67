// NNAPI's demands on operands, subgraphs and control flow.

#include <algorithm>
#include <span>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/text.h"
#include "validator/targets/converted_graph.h"
#include "validator/targets/features.h"
#include "validator/targets/nnapi_operations.h"
#include "validator/targets/runtimes.h"
#include "validator/targets/shared_limits.h"
#include "validator/targets/walk.h"

namespace assay {
namespace {

using enum DataType;
using TensorIds = std::span<const TensorId>;

constexpr VersionScheme kLevels = {"nnapi", "NNAPI feature level", 1, {1}};
constexpr TypeSet kFirstTypes = {kFloat32, kInt32, kUint8};
constexpr TypeSet kLevel3Types = {kFloat16, kBool, kInt16, kUint16, kInt8};
constexpr int64_t kMostBytes = UINT32_MAX;

void AddOperand(const Tensor& tensor, const Location& at, Demands& demands) {
  const auto require = [&](int level, std::string text) {
    demands.Require({level}, {Rule::kVersionOperand, at, std::move(text)});
  };
  if (tensor.dtype == kInt8 && !tensor.quantization.per_axis() &&
      tensor.quantization.zero_point() != 0) {
    require(4, "an asymmetric int8 tensor");
  } else if (kLevel3Types.contains(tensor.dtype)) {
    require(3, absl::StrCat("a tensor of ", TypeName(tensor.dtype)));
  } else if (!kFirstTypes.contains(tensor.dtype)) {
    return demands.Refuse(
        {Rule::kVersionOperand, at,
         absl::StrCat("NNAPI lacks ", TypeName(tensor.dtype), " tensors")});
  }
  if (!tensor.shape.has_rank()) require(3, "a tensor of unknown rank");

  SharedLimits("NNAPI", Rule::kTargetNnapi, demands)
      .CheckEncoding(tensor, at, Rule::kVersionOperand);
  const int64_t bytes =
      ByteSize(tensor.dtype, tensor.shape.ElementCount().value_or(0));
  if (bytes > kMostBytes) {
    demands.Refuse({Rule::kTensorSizeOverflow, at,
                    "NNAPI takes only tensors of under 4 GiB",
                    "this one has " + HumanBytes(bytes),
                    "Split the tensor, or give it a narrower type."});
  }
}

void AddSubgraph(const Subgraph& subgraph, Location at, Demands& demands) {
  if (subgraph.nodes.empty()) {
    return demands.Refuse(
        {Rule::kGraphEmpty, at, "NNAPI needs an operation in each subgraph"});
  }
  const auto refuse = [&](TensorId id, const char* what) {
    at.tensor = id;
    demands.Refuse({Rule::kTargetNnapi, at,
                    absl::StrCat("NNAPI does not take ", what), "",
                    "List each input and output once, and let an operator "
                    "write each output."});
  };
  std::vector<bool> is_input(subgraph.tensors.size());
  for (const TensorId id : subgraph.inputs) {
    if (is_input[id]) refuse(id, "an input that is listed twice");
    is_input[id] = true;
  }
  std::vector<bool> is_output(subgraph.tensors.size());
  for (const TensorId id : subgraph.outputs) {
    if (is_output[id]) {
      refuse(id, "an output that is listed twice");
    } else if (is_input[id]) {
      refuse(id, "an input as an output");
    } else if (subgraph.tensors[id].is_constant()) {
      refuse(id, "a constant as an output");
    }
    is_output[id] = true;
  }
}

// Inference gives a callee its caller's shapes, as TFLite does, so this goes by
// the file. There a 1 may stand for an open extent, and no list for any shape.
Shape StatedShape(const Tensor& tensor) {
  if (tensor.stated_extents.empty()) return tensor.shape;
  Dims dims = Shape::Of(tensor.stated_extents).dims();
  std::ranges::replace(dims, Dim(1), Dim());
  return dims;
}

// Of one IF or WHILE.
class ControlFlow {
 public:
  ControlFlow(const NodeView& op, const Location& at, Demands& demands)
      : op_(op), at_(at), demands_(demands) {}

  void AddIf() const {
    CheckCondition(op_.input(0));
    for (const int branch : {0, 1}) {
      const Subgraph& callee = Callee(branch);
      CheckBoundary(TensorIds(op_.node().inputs).subspan(1), callee,
                    callee.inputs);
      CheckBoundary(op_.node().outputs, callee, callee.outputs);
    }
  }

  void AddWhile() const {
    const Subgraph& condition = Callee(0);
    const Subgraph& body = Callee(1);
    CheckCondition(condition.tensors[condition.outputs.front()]);
    CheckBoundary(op_.node().inputs, condition, condition.inputs);
    CheckBoundary(op_.node().inputs, body, body.inputs);
    CheckBoundary(op_.node().outputs, body, body.outputs);
    CheckSizesKnown(op_.node().outputs);
  }

 private:
  const Subgraph& Callee(int i) const {
    return op_.graph().subgraphs[op_.node().subgraphs[i]];
  }

  void CheckCondition(const Tensor& condition) const {
    if (!ProvablyDiffer(condition.shape, Shape({1}))) return;
    demands_.Refuse({Rule::kFlowCondition, at_,
                     "NNAPI takes only a condition of shape [1]",
                     "this one has shape " + condition.shape.ToString(),
                     "Reshape the condition to [1]."});
  }

  void CheckBoundary(TensorIds outer_ids, const Subgraph& callee,
                     TensorIds inner_ids) const {
    for (size_t i = 0; i < std::min(outer_ids.size(), inner_ids.size()); ++i) {
      const Tensor& outer = op_.subgraph().tensors[outer_ids[i]];
      const Tensor& inner = callee.tensors[inner_ids[i]];
      const Shape stated = StatedShape(inner);
      if (!ProvablyDiffer(outer.shape, stated) &&
          SameQuantization(outer, inner)) {
        continue;
      }
      return demands_.Refuse(
          {Rule::kFlowOperandMatch, at_,
           "NNAPI needs the same extents and quantization on both sides of a "
           "call",
           absl::StrFormat(
               "%s is %s with %s, but the callee's %s is %s with %s",
               TensorLabel(op_.subgraph(), outer_ids[i]), outer.shape,
               outer.quantization.ToString(), TensorLabel(callee, inner_ids[i]),
               stated, inner.quantization.ToString()),
           "Declare the subgraph's inputs and outputs as the caller's are."});
    }
  }

  void CheckSizesKnown(TensorIds ids) const {
    for (const TensorId id : ids) {
      const Shape& shape = op_.subgraph().tensors[id].shape;
      if (shape.is_static()) continue;
      return demands_.RefuseUnlessExtended(
          "loops of unknown size",
          {Rule::kFlowUnknownSize, at_,
           "no NNAPI driver takes a loop over tensors of unknown size",
           absl::StrFormat("%s has shape %s", TensorLabel(op_.subgraph(), id),
                           shape)});
    }
  }

  const NodeView& op_;
  const Location& at_;
  Demands& demands_;
};

}  // namespace

Demands NnapiDemands(const Graph& graph) {
  Demands demands(kLevels);
  const ConvertedGraph converted(graph);
  // From ONNX, a converter writes the calls and the nested subgraphs itself.
  const bool as_written = graph.format == kTfliteFormat;
  // Operators go first: one that NNAPI lacks explains the most.
  converted.ForEachOperator([&](const NodeView& op, const Location& at) {
    AddNnapiOperation(op, at, demands);
    if (!as_written) return;
    if (op.kind() == OpKind::kIf) ControlFlow(op, at, demands).AddIf();
    if (op.kind() == OpKind::kWhile) ControlFlow(op, at, demands).AddWhile();
  });
  converted.ForEachOperand([&](const Tensor& tensor, const Location& at) {
    AddOperand(tensor, at, demands);
  });
  ForEachSubgraph(graph, [&](const Subgraph& subgraph, const Location& at) {
    if (as_written || at.subgraph == 0) AddSubgraph(subgraph, at, demands);
  });
  return demands;
}

}  // namespace assay
