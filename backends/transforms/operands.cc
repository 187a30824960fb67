#include "backends/transforms/operands.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "validator/ir/attributes/movement.h"
#include "validator/ir/attributes/shape.h"
#include "validator/ir/elements.h"

namespace assay::transforms {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

template <typename T, typename Load>
std::optional<std::vector<T>> Read(const Editor& editor, TensorId id,
                                   TypeSet types, Load load) {
  if (id == kNoTensor) return std::nullopt;
  const Tensor& tensor = editor.tensor(id);
  if (!HasData(tensor) || !types.contains(tensor.dtype)) return std::nullopt;
  const int64_t count = tensor.shape.ElementCount().value();
  if (count > kMaxTrackedElements && !editor.Spend(count)) return std::nullopt;
  std::vector<T> values(count);
  for (int64_t i = 0; i < count; ++i)
    values[i] = static_cast<T>(load(tensor.dtype, tensor.data.data(), i));
  return values;
}

std::optional<Bounds> ClipBounds(const Editor& editor, const Node& clip) {
  const auto bound = [&](size_t i, float absent) {
    return Input(clip, i) == kNoTensor ? absent
                                       : Scalar(editor, clip.inputs[i]);
  };
  const auto min = bound(1, std::numeric_limits<float>::lowest());
  const auto max = bound(2, std::numeric_limits<float>::max());
  if (!min || !max || !(*min <= *max)) return std::nullopt;
  return Bounds{*min, *max};
}

}  // namespace

TensorId Input(const Node& node, size_t i) {
  return i < node.inputs.size() ? node.inputs[i] : kNoTensor;
}

void SetInput(Node& node, size_t i, TensorId id) {
  if (i >= node.inputs.size()) node.inputs.resize(i + 1, kNoTensor);
  node.inputs[i] = id;
}

bool IsFloat(const Editor& editor, TensorId id) {
  return editor.type(id) == DataType::kFloat32;
}

bool HaveOneShape(const Editor& editor, TensorId a, TensorId b) {
  const Shape& first = editor.tensor(a).shape;
  const Shape& second = editor.tensor(b).shape;
  return first.has_rank() && second.has_rank() &&
         std::ranges::equal(first.dims(), second.dims(), ProvablyEqual);
}

std::optional<std::vector<int64_t>> Integers(const Editor& editor,
                                             TensorId id) {
  return Read<int64_t>(editor, id, kIntegerTypes, LoadInteger);
}

std::optional<std::vector<float>> Floats(const Editor& editor, TensorId id) {
  return Read<float>(editor, id, kFloatTypes - TypeSet{DataType::kFloat64},
                     LoadNumber);
}

std::optional<float> Scalar(const Editor& editor, TensorId id) {
  if (id == kNoTensor || !editor.tensor(id).shape.ElementCount().is(1))
    return std::nullopt;
  const auto values = Floats(editor, id);
  return values ? std::optional(values->front()) : std::nullopt;
}

std::optional<std::vector<int64_t>> Axes(const Editor& editor, TensorId id,
                                         int rank) {
  std::optional<std::vector<int64_t>> axes = Integers(editor, id);
  if (!axes) return std::nullopt;
  for (int64_t& axis : *axes) {
    if (axis < -rank || axis >= rank) return std::nullopt;
    if (axis < 0) axis += rank;
  }
  return axes;
}

std::optional<std::vector<float>> ChannelValues(const Editor& editor,
                                                TensorId id, TensorId image) {
  const Dims& dims = editor.tensor(image).shape.dims();
  const Shape& own = editor.tensor(id).shape;
  const int64_t channels = dims.empty() ? 0 : dims.back().value_or(0);
  if (channels == 0 || own.rank() > std::ssize(dims)) return std::nullopt;
  if (const std::optional<float> one = Scalar(editor, id);
      one && editor.Spend(channels))
    return std::vector(channels, *one);
  if (own.rank() == 0 || !own.dims().back().is(channels) ||
      !own.ElementCount().is(channels))
    return std::nullopt;
  return Floats(editor, id);
}

std::optional<std::vector<int64_t>> PaddingByAxis(const Editor& editor,
                                                  const Node& pad) {
  const auto& attributes = pad.attrs<PadAttributes>();
  const int rank = editor.rank(pad.inputs[0]);
  auto amounts = Integers(editor, pad.inputs[1]);
  std::optional axes = FirstAxes(rank);
  if (Input(pad, 3) != kNoTensor) axes = Axes(editor, pad.inputs[3], rank);
  if (attributes.mode != PadMode::kConstant || rank == 0 || !amounts || !axes ||
      amounts->size() != 2 * axes->size() ||
      std::ranges::any_of(*amounts, [](int64_t amount) { return amount < 0; }))
    return std::nullopt;
  if (!attributes.listed_by_side) return amounts;
  std::vector<int64_t> by_axis(2 * rank);
  for (size_t i = 0; i < axes->size(); ++i) {
    by_axis[2 * (*axes)[i]] = (*amounts)[i];
    by_axis[2 * (*axes)[i] + 1] = (*amounts)[axes->size() + i];
  }
  return by_axis;
}

std::vector<int64_t> FirstAxes(int64_t count) {
  std::vector<int64_t> axes(count);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

TensorId AddIntegers(Editor& editor, std::span<const int64_t> values,
                     std::optional<Extents> dims) {
  return editor.AddConstant(
      DataType::kInt64, std::move(dims).value_or(Extents{std::ssize(values)}),
      std::as_bytes(values));
}

TensorId AddFloats(Editor& editor, std::span<const float> values,
                   std::optional<Extents> dims) {
  return editor.AddConstant(
      DataType::kFloat32, std::move(dims).value_or(Extents{std::ssize(values)}),
      std::as_bytes(values));
}

Node MakeUnary(const Editor& editor, UnaryAttributes attributes, TensorId x) {
  return editor.Make(OpKind::kUnary, {x}, attributes);
}

Node MakeBinary(const Editor& editor, BinaryFunction function, TensorId a,
                TensorId b) {
  return editor.Make(OpKind::kBinary, {a, b},
                     BinaryAttributes{.function = function});
}

Node MakeReshape(Editor& editor, TensorId x, const Extents& extents) {
  return editor.Make(OpKind::kReshape, {x},
                     ReshapeAttributes{.extents = extents,
                                       .zero_copies = true,
                                       .open_ignores_zeros = false});
}

Node MakeExpandDims(Editor& editor, TensorId x, std::span<const int64_t> axes) {
  return editor.Make(OpKind::kExpandDims, {x, AddIntegers(editor, axes)});
}

bool IsBinary(const Editor& editor, const Node& node, BinaryFunction function) {
  if (node.kind != OpKind::kBinary) return false;
  const auto& attributes = node.attrs<BinaryAttributes>();
  return attributes.function == function &&
         attributes.activation == Activation::kNone &&
         IsFloat(editor, node.inputs[0]);
}

bool IsUnary(const Editor& editor, const Node& node, UnaryFunction function) {
  return node.kind == OpKind::kUnary && IsFloat(editor, node.inputs[0]) &&
         node.attrs<UnaryAttributes>().function == function;
}

const Node* SoleProducer(Editor& editor, TensorId id, BinaryFunction function) {
  const Node* node = editor.SoleProducer(id, OpKind::kBinary);
  return node != nullptr && IsBinary(editor, *node, function) ? node : nullptr;
}

const Node* SoleProducer(Editor& editor, TensorId id, UnaryFunction function) {
  const Node* node = editor.SoleProducer(id, OpKind::kUnary);
  return node != nullptr && IsUnary(editor, *node, function) ? node : nullptr;
}

std::optional<Bounds> BoundsOf(const Editor& editor, const Node& node) {
  using enum UnaryFunction;
  if (node.kind == OpKind::kClip && IsFloat(editor, node.inputs[0]))
    return ClipBounds(editor, node);
  if (IsUnary(editor, node, kRelu)) return Bounds{0, kInfinity};
  if (IsUnary(editor, node, kRelu6)) return Bounds{0, 6};
  if (IsUnary(editor, node, kReluN1To1)) return Bounds{-1, 1};
  if (IsUnary(editor, node, kRelu0To1)) return Bounds{0, 1};
  return std::nullopt;
}

Activation ActivationFor(Bounds bounds) {
  if (bounds == Bounds{0, kInfinity}) return Activation::kRelu;
  if (bounds == Bounds{0, 6}) return Activation::kRelu6;
  return bounds == Bounds{-1, 1} ? Activation::kReluN1To1 : Activation::kNone;
}

std::optional<Affine> AffineOf(const Editor& editor, const Node& node) {
  if (node.kind != OpKind::kBinary || !IsFloat(editor, node.inputs[0]))
    return std::nullopt;
  const bool on_right = Scalar(editor, node.inputs[1]).has_value();
  const TensorId base = node.inputs[on_right ? 0 : 1];
  const TensorId constant = node.inputs[on_right ? 1 : 0];
  const std::optional<float> value = Scalar(editor, constant);
  if (!value || !std::isfinite(*value) ||
      editor.rank(constant) > editor.rank(base))
    return std::nullopt;
  switch (node.attrs<BinaryAttributes>().function) {
    case BinaryFunction::kAdd:
      return Affine{base, 1, *value};
    case BinaryFunction::kSub:
      return on_right ? Affine{base, 1, -*value} : Affine{base, -1, *value};
    case BinaryFunction::kMul:
      return Affine{base, *value};
    case BinaryFunction::kDiv:
      if (on_right && std::isnormal(*value)) return Affine{base, 1 / *value};
      return std::nullopt;
    default:
      return std::nullopt;
  }
}

Affine AffineOf(Editor& editor, TensorId id) {
  constexpr int kMostSteps = 4;
  Affine whole = {id};
  for (int i = 0; i < kMostSteps; ++i) {
    const Node* node = editor.SoleProducer(whole.base, OpKind::kBinary);
    if (node == nullptr ||
        node->attrs<BinaryAttributes>().activation != Activation::kNone)
      break;
    const std::optional<Affine> step = AffineOf(editor, *node);
    if (!step) break;
    whole = {step->base, whole.scale * step->scale,
             whole.scale * step->offset + whole.offset};
  }
  return whole;
}

}  // namespace assay::transforms
