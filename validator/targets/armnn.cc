// Holds each operator against its Arm NN layer.

#include "absl/strings/str_cat.h"
#include "validator/ir/attributes/weighted_layer.h"
#include "validator/targets/armnn_layers.h"
#include "validator/targets/converted_graph.h"
#include "validator/targets/runtimes.h"

namespace assay {
namespace {

using enum DataType;

constexpr char kRuntime[] = "Arm NN";

// Each check returns whether it holds. An operator gets one refusal at most.
class LayerCheck {
 public:
  LayerCheck(const ConvertedGraph& graph, const NodeView& op,
             const Location& at, Demands& demands)
      : graph_(graph),
        op_(op),
        at_(at),
        demands_(demands),
        limits_(kRuntime, Rule::kTargetArmnn, demands) {}

  void Run() const {
    const ArmNnLayer* layer = FindArmNnLayer(op_);
    if (layer == nullptr || op_.kind() == OpKind::kOpaque) {
      return limits_.RefuseOperator(op_, at_, Rule::kTargetArmnn);
    }
    if (!limits_.CheckData(op_, at_, layer->types, layer->max_rank)) return;
    if (!limits_.CheckOnnxForm(op_, at_)) return;
    for (const Feature& gap : ArmNnGaps(op_)) {
      if (!limits_.CheckAbsent(op_, at_, gap)) return;
    }
    if (CheckWeights()) CheckInputs(*layer);
  }

 private:
  bool Refuse(Rule rule, const std::string& feature, std::string detail,
              const char* hint = "") const {
    demands_.Refuse({rule, at_,
                     absl::StrCat(kRuntime, " lacks ",
                                  Feature{feature.c_str()}.Describe(op_)),
                     std::move(detail), hint});
    return false;
  }

  std::string Describe(int input) const {
    return absl::StrCat(TensorLabel(op_.subgraph(), op_.node().inputs[input]),
                        " is ", TypeName(op_.input(input).dtype));
  }

  bool CheckWeights() const {
    constexpr char kHint[] =
        "Keep the layer in float, or quantize it to 8 bits.";
    const bool convolution =
        op_.kind() == OpKind::kConv || op_.kind() == OpKind::kTransposeConv;
    if (!convolution && op_.kind() != OpKind::kFullyConnected) return true;
    const DataType data = op_.input(kLayerInput).dtype;
    if (convolution && (IsHybrid(op_) || data == kInt16)) {
      return Refuse(Rule::kWeights,
                    absl::StrCat(TypeName(data), " data and integer weights"),
                    Describe(kLayerWeights), kHint);
    }
    if (HasPerAxisWeights(op_) && !kEightBitTypes.contains(data)) {
      return Refuse(Rule::kWeights,
                    "per-channel weights on data that is not 8-bit",
                    Describe(kLayerInput), kHint);
    }
    if (!op_.has_input(kLayerBias)) return true;
    const Tensor& bias = op_.input(kLayerBias);
    if (bias.dtype == kInt64) {
      return Refuse(Rule::kBias, "an int64 bias", Describe(kLayerBias),
                    "Quantize the bias to int32.");
    }
    if (HasPerAxisWeights(op_) && !bias.quantization.per_axis()) {
      return Refuse(Rule::kWeights, "per-channel weights but not such a bias",
                    "the bias has " + bias.quantization.ToString(),
                    "Give the bias a scale for each output channel.");
    }
    return true;
  }

  bool CheckInputs(const ArmNnLayer& layer) const {
    for (int i = 0; i < op_.input_count(); ++i) {
      if (!op_.has_input(i)) continue;
      const Tensor& input = op_.input(i);
      const bool parameter = i < 32 && (layer.parameters >> i & 1) != 0;
      const bool constant = graph_.IsConstant(at_, i);
      if (parameter && !constant) {
        return Refuse(Rule::kTargetArmnn, "a parameter that is not a constant",
                      TensorLabel(op_.subgraph(), op_.node().inputs[i]) +
                          " is known only at run time");
      }
      if (op_.graph().format == kOnnxFormat && input.dtype == kInt64) {
        if (constant || DataOf(op_).dtype == kInt64) continue;
        return Refuse(Rule::kTargetArmnn, "int64 indices that are not constant",
                      Describe(i), "Make them int32.");
      }
      if (kPackedTypes.contains(input.dtype) ||
          (!parameter && constant &&
           !ArmNnConstantTypes().contains(input.dtype))) {
        return Refuse(Rule::kTargetArmnn,
                      absl::StrCat("a constant of ", TypeName(input.dtype)),
                      Describe(i));
      }
    }
    return true;
  }

  const ConvertedGraph& graph_;
  const NodeView& op_;
  const Location& at_;
  Demands& demands_;
  SharedLimits limits_;
};

}  // namespace

Demands ArmNnDemands(const Graph& graph, const Findings& findings) {
  Demands demands({.runtime = "armnn", .prefix = kRuntime});
  const ConvertedGraph converted(graph);
  converted.ForEachOperator([&](const NodeView& op, const Location& at) {
    LayerCheck(converted, op, at, demands).Run();
  });
  const SharedLimits limits(kRuntime, Rule::kTargetArmnn, demands);
  converted.ForEachOperand([&](const Tensor& tensor, const Location& at) {
    limits.CheckEncoding(tensor, at, Rule::kTargetArmnn);
  });
  for (const Finding& finding : findings.kept()) {
    if (finding.rule != Rule::kDeclaredShape) continue;
    demands.Refuse({finding.rule, finding.location,
                    "Arm NN needs each declared shape to be the computed one",
                    finding.message,
                    "Declare the shape that the operator computes."});
  }
  return demands;
}

}  // namespace assay
