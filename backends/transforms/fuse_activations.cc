// Finds the activations of the form x * gate(x), however their constants are
// spread over the factors.

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <optional>
#include <vector>

#include "backends/transforms/operands.h"
#include "backends/transforms/rewrites.h"

namespace assay::transforms {
namespace {

using enum UnaryFunction;

// No pattern is deeper, and this keeps a sweep linear.
constexpr int kMostDepth = 5;

// Models write these constants with as few as four digits.
bool IsAbout(double found, double wanted) {
  return std::abs(found - wanted) <= 1.5e-4 * std::abs(wanted);
}

// Of 1, x, x^2 and x^3.
using Polynomial = std::array<double, 4>;

bool IsAbout(const std::optional<Polynomial>& found, const Polynomial& wanted) {
  return found && std::ranges::equal(*found, wanted, [](double a, double b) {
           return IsAbout(a, b);
         });
}

std::optional<Polynomial> Multiply(const Polynomial& a, const Polynomial& b) {
  Polynomial product = {};
  for (size_t i = 0; i < a.size(); ++i) {
    for (size_t j = 0; j < b.size(); ++j) {
      if (a[i] == 0 || b[j] == 0) continue;
      if (i + j >= product.size()) return std::nullopt;
      product[i + j] += a[i] * b[j];
    }
  }
  return product;
}

// `id` as a function of `x`.
std::optional<Polynomial> PolynomialOf(Editor& editor, TensorId id, TensorId x,
                                       int depth = kMostDepth) {
  if (id == x) return Polynomial{0, 1};
  const Node* node = editor.HasOneUse(id) ? editor.Producer(id) : nullptr;
  if (node == nullptr || depth == 0) return std::nullopt;
  const auto of = [&](TensorId operand) {
    return PolynomialOf(editor, operand, x, depth - 1);
  };
  if (IsUnary(editor, *node, kSquare) && node->inputs[0] == x)
    return Polynomial{0, 0, 1};
  if (node->kind != OpKind::kBinary ||
      node->attrs<BinaryAttributes>().activation != Activation::kNone)
    return std::nullopt;
  if (const std::optional<Affine> step = AffineOf(editor, *node)) {
    std::optional<Polynomial> result = of(step->base);
    if (result) result = Multiply(*result, {step->scale});
    if (result) (*result)[0] += step->offset;
    return result;
  }
  if (IsBinary(editor, *node, BinaryFunction::kPow) && node->inputs[0] == x &&
      Scalar(editor, node->inputs[1]) == 3.0F)
    return Polynomial{0, 0, 0, 1};
  std::optional<Polynomial> a = of(node->inputs[0]);
  const std::optional<Polynomial> b = of(node->inputs[1]);
  if (!a || !b) return std::nullopt;
  if (IsBinary(editor, *node, BinaryFunction::kMul)) return Multiply(*a, *b);
  if (!IsBinary(editor, *node, BinaryFunction::kAdd)) return std::nullopt;
  for (size_t i = 0; i < a->size(); ++i) (*a)[i] += (*b)[i];
  return a;
}

struct Factors {
  double constant = 1;
  std::vector<TensorId> tensors;
};

// Returns false if `node` is no product.
bool CollectFactors(Editor& editor, const Node& node, Factors& factors,
                    int depth = 2) {
  std::vector<TensorId> operands = node.inputs;
  if (!IsBinary(editor, node, BinaryFunction::kMul) &&
      !IsBinary(editor, node, BinaryFunction::kDiv))
    return false;
  if (const std::optional<Affine> scaled = AffineOf(editor, node)) {
    factors.constant *= scaled->scale;
    operands = {scaled->base};
  } else if (IsBinary(editor, node, BinaryFunction::kDiv)) {
    return false;
  }
  for (const TensorId id : operands) {
    const Node* inner = editor.SoleProducer(id, OpKind::kBinary);
    if (inner == nullptr || depth == 0 ||
        !CollectFactors(editor, *inner, factors, depth - 1))
      factors.tensors.push_back(id);
  }
  return true;
}

// Whether `node` is x + 3, held to [0, 6].
bool IsHardStep(Editor& editor, const Node& node, TensorId x) {
  if (BoundsOf(editor, node) == Bounds{0, 6})
    return IsAbout(PolynomialOf(editor, node.inputs[0], x), {3, 1});
  const std::optional<Affine> sum = AffineOf(editor, node);
  return sum && sum->base == x && sum->scale == 1 && sum->offset == 3 &&
         node.attrs<BinaryAttributes>().activation == Activation::kRelu6;
}

// The function constant * x * gate.
std::optional<UnaryAttributes> GatedFunction(Editor& editor, double constant,
                                             TensorId x, TensorId gate) {
  const Affine outer = AffineOf(editor, gate);
  const Node* node =
      editor.HasOneUse(outer.base) ? editor.Producer(outer.base) : nullptr;
  if (node == nullptr) return std::nullopt;
  const auto is_scaled = [&](double scale, double offset) {
    return IsAbout(constant * outer.scale, scale) &&
           IsAbout(constant * outer.offset, offset);
  };
  if (is_scaled(1.0 / 6, 0) && IsHardStep(editor, *node, x))
    return UnaryAttributes{kHardSwish};
  if (node->kind != OpKind::kUnary) return std::nullopt;
  const auto& function = node->attrs<UnaryAttributes>();
  const std::optional<Polynomial> inner =
      PolynomialOf(editor, node->inputs[0], x);
  if (!inner) return std::nullopt;
  const double slope = (*inner)[1];
  const double root = std::sqrt(2 / std::numbers::pi);
  if (function.function == kErf && is_scaled(0.5, 0.5) &&
      IsAbout(inner, {0, 1 / std::numbers::sqrt2}))
    return UnaryAttributes{kGelu};
  if (function.function == kTanh && is_scaled(0.5, 0.5) &&
      IsAbout(inner, {0, root, 0, 0.044715 * root}))
    return UnaryAttributes{kGeluTanh};
  if (function.function == kLogistic && is_scaled(1, 0) &&
      IsAbout(inner, {0, slope}))
    return UnaryAttributes{kSwish, static_cast<float>(slope)};
  if (function.function == kHardSigmoid && is_scaled(1, 0) &&
      IsAbout(inner, {0, 1}) && IsAbout(function.alpha, 1.0 / 6) &&
      function.beta == 0.5)
    return UnaryAttributes{kHardSwish};
  return std::nullopt;
}

}  // namespace

bool FuseActivations(Editor& editor, const Node& node) {
  Factors factors;
  if (!CollectFactors(editor, node, factors) || factors.tensors.size() != 2)
    return false;
  for (const int side : {0, 1}) {
    const TensorId x = factors.tensors[side];
    const std::optional<UnaryAttributes> function =
        GatedFunction(editor, factors.constant, x, factors.tensors[1 - side]);
    if (function && editor.rank(x) == editor.rank(node.outputs[0])) {
      return editor.Replace(MakeUnary(editor, *function, x),
                            editor.Placement(node));
    }
  }
  return false;
}

}  // namespace assay::transforms
