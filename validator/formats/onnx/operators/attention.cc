#include "validator/ir/attributes/attention.h"

#include <cstdint>
#include <optional>

#include "validator/formats/onnx/operators/families.h"

namespace assay::onnx {
namespace {

std::optional<int32_t> WindowSide(NodeReader& reader, std::string_view name) {
  const int32_t size = reader.Int(name, -1);
  return size == -1 ? std::nullopt : std::optional(size);
}

absl::Status ImportAttention(NodeReader& reader, Node& node) {
  using enum AttentionAttributes::Masking;
  // The softmax is at least as precise as this asks.
  if (const DataType type =
          reader.Type("softmax_precision", DataType::kFloat32);
      !kFloatTypes.contains(type)) {
    return Fault(node.rule, "softmax_precision is %s but must be %s",
                 TypeName(type), kFloatTypes.ToString());
  }
  AttentionAttributes attributes = {
      .query_heads = reader.Int("q_num_heads"),
      .key_heads = reader.Int("kv_num_heads"),
      .cap = reader.Float("softcap"),
      .keys_before = WindowSide(reader, "left_window_size"),
      .keys_after = WindowSide(reader, "right_window_size"),
      // Versions 23 and 24 as ONNX 1.21 and ONNX Runtime 1.24 compute them.
      .masking = reader.version() < 25 ? kLowestScore : kExclude,
      .short_mask = reader.version() >= 24,
      .shown_step = reader.Int("qk_matmul_output_mode")};
  if (reader.Has("scale")) attributes.scale = reader.Float("scale");
  if (reader.WideInt("is_causal") == 1 &&
      attributes.keys_after.value_or(0) >= 0)
    attributes.keys_after = 0;
  node.attributes = attributes;
  return absl::OkStatus();
}

absl::Status ImportRotaryEmbedding(NodeReader& reader, Node& node) {
  node.attributes = RotaryEmbeddingAttributes{
      .heads = reader.Int("num_heads"),
      .turned = reader.Int("rotary_embedding_dim"),
      .interleaved = reader.WideInt("interleaved") == 1};
  return absl::OkStatus();
}

constexpr OperatorRow kRows[] = {
    {"Attention", OpKind::kAttention, Rule::kAttention, ImportAttention},
    {"RotaryEmbedding", OpKind::kRotaryEmbedding, Rule::kRotaryEmbedding,
     ImportRotaryEmbedding},
};

}  // namespace

std::span<const OperatorRow> AttentionRows() { return kRows; }

}  // namespace assay::onnx
