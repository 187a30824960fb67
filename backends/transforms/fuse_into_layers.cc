#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "backends/transforms/operands.h"
#include "backends/transforms/rewrites.h"
#include "validator/ir/attributes/convolution.h"
#include "validator/ir/attributes/matrix.h"
#include "validator/ir/attributes/weighted_layer.h"

namespace assay::transforms {
namespace {

// A copy of a float32 layer with its channels last, to be changed and put in
// place of the node that reads it.
class Layer {
 public:
  // Of the layer that yields `id` for the node in hand alone.
  static std::optional<Layer> Behind(Editor& editor, TensorId id) {
    const Node* node = editor.HasOneUse(id) ? editor.Producer(id) : nullptr;
    if (node == nullptr ||
        (node->kind != OpKind::kConv && node->kind != OpKind::kTransposeConv &&
         node->kind != OpKind::kFullyConnected) ||
        !IsFloat(editor, id))
      return std::nullopt;
    Layer layer(editor, *node);
    if (layer.is_conv() && layer.conv().window.layout != Layout::kChannelsLast)
      return std::nullopt;
    return layer;
  }

  bool AddBias(std::vector<float> terms) {
    const TensorId bias = Input(node_, kLayerBias);
    const std::optional<std::vector<float>> own = Floats(editor_, bias);
    if (!IsLinear() || (bias != kNoTensor && !own)) return false;
    for (size_t i = 0; own && i < terms.size(); ++i) terms[i] += (*own)[i];
    SetInput(node_, kLayerBias, AddFloats(editor_, terms));
    return Commit();
  }

  bool Scale(const std::vector<float>& factors) {
    const TensorId weights = node_.inputs[kLayerWeights];
    const TensorId bias = Input(node_, kLayerBias);
    std::optional<std::vector<float>> terms = Floats(editor_, bias);
    if (!IsLinear() || HasResidual() || !IsFloat(editor_, weights) ||
        !editor_.tensor(weights).is_constant() ||
        (bias != kNoTensor && !terms) ||
        !std::ranges::all_of(factors, [](float f) { return std::isfinite(f); }))
      return false;
    node_.inputs[kLayerWeights] = ScaledWeights(factors);
    if (terms) {
      for (size_t i = 0; i < factors.size(); ++i) (*terms)[i] *= factors[i];
      node_.inputs[kLayerBias] = AddFloats(editor_, *terms);
    }
    return editor_.tensor(node_.inputs[kLayerWeights]).is_constant() &&
           Commit();
  }

  bool AddResidual(TensorId residual) {
    if (!TakesEpilogue() || !IsLinear() || HasResidual()) return false;
    SetInput(node_, kLayerResidual, residual);
    return Commit();
  }

  bool Clamp(Bounds bounds) {
    if (epilogue().clamps() || epilogue().function) return false;
    if (activation() == Activation::kNone &&
        ActivationFor(bounds) != Activation::kNone) {
      activation() = ActivationFor(bounds);
      return Commit();
    }
    epilogue().min = bounds.min;
    epilogue().max = bounds.max;
    return TakesEpilogue() && Commit();
  }

  bool Apply(const UnaryAttributes& function) {
    if (!TakesEpilogue() || epilogue().function) return false;
    epilogue().function = function;
    return Commit();
  }

  // Of the node in hand, which follows whatever else is fused.
  void set_last_activation(Activation last) { last_activation_ = last; }

 private:
  Layer(Editor& editor, const Node& node)
      : editor_(editor), node_(node), placement_(editor.Placement(node)) {}

  bool is_conv() const { return node_.kind != OpKind::kFullyConnected; }
  ConvAttributes& conv() { return AttributesOf<ConvAttributes>(node_); }
  FullyConnectedAttributes& matrix() {
    return AttributesOf<FullyConnectedAttributes>(node_);
  }
  Activation& activation() {
    return is_conv() ? conv().activation : matrix().activation;
  }
  Epilogue& epilogue() {
    return is_conv() ? conv().epilogue : matrix().epilogue;
  }

  bool TakesEpilogue() const {
    return node_.kind != OpKind::kTransposeConv &&
           IsFloat(editor_, node_.inputs[kLayerWeights]);
  }
  bool HasResidual() const {
    return TakesEpilogue() && Input(node_, kLayerResidual) != kNoTensor;
  }
  bool IsLinear() {
    return activation() == Activation::kNone && epilogue().empty();
  }

  TensorId ScaledWeights(const std::vector<float>& factors) {
    const TensorId weights = node_.inputs[kLayerWeights];
    const Extents filter = editor_.shape(weights).extents();
    const auto times = [&](TensorId id, const Extents& dims) {
      return editor_.Add(MakeBinary(editor_, BinaryFunction::kMul, id,
                                    AddFloats(editor_, factors, dims)));
    };
    if (is_conv() &&
        conv().filter_layout == FilterLayout::kInputOutputSpatial) {
      const int64_t groups = std::max<int64_t>(conv().groups, 1);
      const Extents grouped = {groups, filter[0] / groups, filter[1], -1};
      const TensorId product =
          times(editor_.Add(MakeReshape(editor_, weights, grouped)),
                {groups, 1, filter[1], 1});
      return editor_.Add(MakeReshape(editor_, product, filter));
    }
    Extents dims(filter.size(), 1);
    dims[is_conv() ? conv().filter_axes().output
                   : matrix().transposed_weights] = std::ssize(factors);
    return times(weights, dims);
  }

  bool Commit() {
    if (last_activation_ != Activation::kNone) activation() = last_activation_;
    node_.outputs.clear();
    return editor_.Replace(std::move(node_), placement_);
  }

  Editor& editor_;
  Node node_;
  size_t placement_;
  Activation last_activation_ = Activation::kNone;
};

// Where the layer yields input `side` of a kBinary.
bool FuseArithmetic(Editor& editor, const Node& node, int side) {
  const TensorId result = node.inputs[side];
  const TensorId other = node.inputs[1 - side];
  const auto& attributes = node.attrs<BinaryAttributes>();
  std::optional<Layer> layer = Layer::Behind(editor, result);
  if (!layer || !IsFloat(editor, other)) return false;
  layer->set_last_activation(attributes.activation);
  std::optional<std::vector<float>> values =
      ChannelValues(editor, other, result);
  if (!values) {
    return attributes.function == BinaryFunction::kAdd &&
           HaveOneShape(editor, result, other) && layer->AddResidual(other);
  }
  switch (attributes.function) {
    case BinaryFunction::kAdd:
      return layer->AddBias(*values);
    case BinaryFunction::kSub:
      for (float& value : *values) value = -value;
      return side == 0 && layer->AddBias(*values);
    case BinaryFunction::kMul:
      return layer->Scale(*values);
    case BinaryFunction::kDiv:
      if (side != 0 || std::ranges::count(*values, 0) > 0) return false;
      for (float& value : *values) value = 1 / value;
      return layer->Scale(*values);
    default:
      return false;
  }
}

bool ClampInArithmetic(Editor& editor, const Node& node, Bounds bounds) {
  const Node* arithmetic =
      SoleProducer(editor, node.inputs[0], BinaryFunction::kAdd);
  if (arithmetic == nullptr)
    arithmetic = SoleProducer(editor, node.inputs[0], BinaryFunction::kMul);
  if (arithmetic == nullptr || ActivationFor(bounds) == Activation::kNone)
    return false;
  Node clamped = *arithmetic;
  AttributesOf<BinaryAttributes>(clamped).activation = ActivationFor(bounds);
  clamped.outputs = node.outputs;
  return editor.Replace(std::move(clamped), editor.Placement(*arithmetic));
}

// Every tuned backend fuses these. With another function, a device would have
// to leave the whole layer to the host.
bool IsActivation(const UnaryAttributes& unary) {
  return unary.function <= UnaryFunction::kTanh;
}

bool FuseFunction(Editor& editor, const Node& node) {
  const std::optional<Bounds> bounds = BoundsOf(editor, node);
  std::optional<Layer> layer = Layer::Behind(editor, node.inputs[0]);
  if (bounds)
    return layer ? layer->Clamp(*bounds)
                 : ClampInArithmetic(editor, node, *bounds);
  return layer && node.kind == OpKind::kUnary &&
         IsFloat(editor, node.outputs[0]) &&
         IsActivation(node.attrs<UnaryAttributes>()) &&
         layer->Apply(node.attrs<UnaryAttributes>());
}

}  // namespace

bool FuseIntoLayers(Editor& editor, const Node& node) {
  switch (node.kind) {
    case OpKind::kBinary:
      return FuseArithmetic(editor, node, 0) || FuseArithmetic(editor, node, 1);
    case OpKind::kUnary:
    case OpKind::kClip:
      return FuseFunction(editor, node);
    default:
      return false;
  }
}

}  // namespace assay::transforms
