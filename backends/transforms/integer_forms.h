#ifndef ASSAY_BACKENDS_TRANSFORMS_INTEGER_FORMS_H_
#define ASSAY_BACKENDS_TRANSFORMS_INTEGER_FORMS_H_

// Finds the integers behind float tensors and layers of ONNX.

#include <cstdint>
#include <optional>

#include "backends/transforms/editor.h"

namespace assay::transforms {

// An 8-bit tensor with one scale, and the operands that give its meaning.
struct Bytes {
  TensorId stored;
  TensorId scale_operand;
  TensorId zero_point_operand;
  float scale;
  int64_t zero_point;

  Quantization quantization() const { return {{scale}, {zero_point}}; }
};

// Of a kQuantizeLinear or a kDequantizeLinear whose other side is float32.
std::optional<Bytes> BytesOf(const Editor& editor, const Node& node);
// What `id` was dequantized from.
std::optional<Bytes> BytesBehind(Editor& editor, TensorId id);

// Of a kConv or a kFullyConnected, without its activation.
std::optional<Node> IntegerLayer(Editor& editor, const Node& layer,
                                 const Bytes& output);

}  // namespace assay::transforms

#endif  // ASSAY_BACKENDS_TRANSFORMS_INTEGER_FORMS_H_
