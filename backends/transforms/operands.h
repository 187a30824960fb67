#ifndef ASSAY_BACKENDS_TRANSFORMS_OPERANDS_H_
#define ASSAY_BACKENDS_TRANSFORMS_OPERANDS_H_

// Reads and makes the small constants and the element-wise nodes that rewrites
// deal in.

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "backends/transforms/editor.h"
#include "validator/ir/attributes/elementwise.h"

namespace assay::transforms {

// kNoTensor if it is absent.
TensorId Input(const Node& node, size_t i);
// Adds absent operands as needed.
void SetInput(Node& node, size_t i, TensorId id);

template <typename T>
T& AttributesOf(Node& node) {
  return *std::any_cast<T>(&node.attributes);
}

bool IsFloat(const Editor& editor, TensorId id);
// Both have the same rank and extents in every request.
bool HaveOneShape(const Editor& editor, TensorId a, TensorId b);

// The elements of a constant that is no larger than a layer's bias may be.
// Unset for any other tensor, and for kNoTensor.
std::optional<std::vector<int64_t>> Integers(const Editor& editor, TensorId id);
std::optional<std::vector<float>> Floats(const Editor& editor, TensorId id);
// Of a constant with one element.
std::optional<float> Scalar(const Editor& editor, TensorId id);
// Integers() as axes of a tensor of this rank, counted from the front.
std::optional<std::vector<int64_t>> Axes(const Editor& editor, TensorId id,
                                         int rank);
// The elements of a constant that broadcasts along all axes of `image` but the
// last, one for each index of that.
std::optional<std::vector<float>> ChannelValues(const Editor& editor,
                                                TensorId id, TensorId image);

// Of a kPad that fills with one value, by constant amounts that are not
// negative: those before and after each axis in turn.
std::optional<std::vector<int64_t>> PaddingByAxis(const Editor& editor,
                                                  const Node& pad);

// 0, 1 and so on.
std::vector<int64_t> FirstAxes(int64_t count);

// Vectors, unless `dims` say otherwise.
TensorId AddIntegers(Editor& editor, std::span<const int64_t> values,
                     std::optional<Extents> dims = {});
TensorId AddFloats(Editor& editor, std::span<const float> values,
                   std::optional<Extents> dims = {});

Node MakeUnary(const Editor& editor, UnaryAttributes attributes, TensorId x);
Node MakeBinary(const Editor& editor, BinaryFunction function, TensorId a,
                TensorId b);
// A 0 stands for the input's extent.
Node MakeReshape(Editor& editor, TensorId x, const Extents& extents);
Node MakeExpandDims(Editor& editor, TensorId x, std::span<const int64_t> axes);

// Of float32, without a fused activation.
bool IsBinary(const Editor& editor, const Node& node, BinaryFunction function);
bool IsUnary(const Editor& editor, const Node& node, UnaryFunction function);
// The producer of `id`, if it is such a node and HasOneUse(id).
const Node* SoleProducer(Editor& editor, TensorId id, BinaryFunction function);
const Node* SoleProducer(Editor& editor, TensorId id, UnaryFunction function);

struct Bounds {
  float min;
  float max;

  friend bool operator==(const Bounds&, const Bounds&) = default;
};
// Of a float32 node that only clamps its first input.
std::optional<Bounds> BoundsOf(const Editor& editor, const Node& node);
// The activation that clamps so, or kNone.
Activation ActivationFor(Bounds bounds);

// scale * base + offset.
struct Affine {
  TensorId base;
  float scale = 1;
  float offset = 0;
};
// Of a kBinary with one scalar constant, whatever its activation.
std::optional<Affine> AffineOf(const Editor& editor, const Node& node);
// `id` in terms of what lies behind such nodes that only serve it.
Affine AffineOf(Editor& editor, TensorId id);

}  // namespace assay::transforms

#endif  // ASSAY_BACKENDS_TRANSFORMS_OPERANDS_H_
