// A byte has 256 values. So however many operators lead from one to another,
// the reference can run them on all values ahead, and a run only looks up.

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "backends/transforms/rewrites.h"

namespace assay::transforms {
namespace {

constexpr int64_t kValues = 256;

bool IsBytes(const Editor& editor, TensorId id) {
  return kEightBitTypes.contains(editor.type(id)) &&
         !editor.tensor(id).quantization.per_axis();
}

bool IsElementwise(OpKind kind) {
  using enum OpKind;
  constexpr OpKind kKinds[] = {kUnary,      kBinary,         kClip,
                               kCast,       kIdentity,       kQuantize,
                               kDequantize, kQuantizeLinear, kDequantizeLinear,
                               kByteMap};
  return std::ranges::count(kKinds, kind) > 0;
}

// The operators by which each element of a node's output follows from the same
// element of one 8-bit tensor.
class ByteFunction {
 public:
  static std::optional<ByteFunction> Of(Editor& editor, const Node& node) {
    ByteFunction function(editor);
    const std::optional<TensorId> source = function.SourceOf(node);
    if (!source) return std::nullopt;
    function.source_ = *source;
    return function;
  }

  TensorId source() const { return source_; }
  // A backend tabulates a single one itself, where that is faster.
  bool has_several_operators() const {
    return std::ranges::count_if(nodes_, [](const Node* node) {
             return !IsView(node->kind);
           }) > 1;
  }

  // A constant, unless an operator refuses some value.
  TensorId AddTable() const {
    std::array<uint8_t, kValues> values;
    std::iota(values.begin(), values.end(), 0);
    const TensorId all = editor_.AddConstant(editor_.type(source_), {kValues},
                                             std::as_bytes(std::span(values)));
    editor_.SetQuantization(all, editor_.tensor(source_).quantization);
    absl::flat_hash_map<TensorId, TensorId> tables = {{source_, all}};
    for (const Node* node : nodes_) {
      Node copy = *node;
      copy.origin.operators = 0;
      for (TensorId& id : copy.inputs) {
        if (tables.contains(id)) id = tables[id];
      }
      copy.outputs = {editor_.AddTensor(node->outputs[0], Shape())};
      tables[node->outputs[0]] = editor_.Add(std::move(copy));
    }
    return tables[nodes_.back()->outputs[0]];
  }

 private:
  explicit ByteFunction(Editor& editor) : editor_(editor) {}

  // One element, which adds no axis to `other` when it is broadcast.
  bool IsScalarBeside(TensorId id, TensorId other) const {
    const Tensor& tensor = editor_.tensor(id);
    return HasData(tensor) && tensor.shape.ElementCount().is(1) &&
           editor_.rank(id) <= editor_.rank(other);
  }

  // Lists the nodes from there on, in an order that they can run in.
  std::optional<TensorId> SourceOf(const Node& node) {
    if (!IsElementwise(node.kind) || node.outputs.size() != 1 ||
        editor_.tensor(node.outputs[0]).quantization.per_axis() ||
        --visits_left_ < 0)
      return std::nullopt;
    const auto operands =
        std::span(node.inputs)
            .first(node.kind == OpKind::kByteMap ? 1 : node.inputs.size());
    const auto varying = std::ranges::find_if(operands, [&](TensorId id) {
      return id != kNoTensor && !editor_.tensor(id).is_constant();
    });
    if (varying == operands.end()) return std::nullopt;
    std::optional<TensorId> source;
    for (const TensorId id : operands) {
      if (id == kNoTensor || IsScalarBeside(id, *varying)) continue;
      const std::optional<TensorId> own = SourceOf(id);
      if (!own || (source && source != own)) return std::nullopt;
      source = own;
    }
    if (std::ranges::count(nodes_, &node) == 0) nodes_.push_back(&node);
    return source;
  }

  std::optional<TensorId> SourceOf(TensorId id) {
    const size_t listed = nodes_.size();
    if (const Node* producer = editor_.Producer(id)) {
      if (const std::optional<TensorId> source = SourceOf(*producer))
        return source;
    }
    nodes_.resize(listed);
    if (!IsBytes(editor_, id) || editor_.tensor(id).is_variable())
      return std::nullopt;
    return id;
  }

  Editor& editor_;
  TensorId source_ = kNoTensor;
  std::vector<const Node*> nodes_;
  // Keeps a sweep linear in the graph.
  int visits_left_ = 32;
};

}  // namespace

bool TabulateBytes(Editor& editor, const Node& node) {
  if (node.outputs.size() != 1 || IsView(node.kind) ||
      !IsBytes(editor, node.outputs[0]))
    return false;
  const std::optional<ByteFunction> function = ByteFunction::Of(editor, node);
  if (!function || !function->has_several_operators()) return false;
  Node map = editor.Make(OpKind::kByteMap, {function->source(), kNoTensor});
  map.outputs = node.outputs;
  if (editor.Placement(map) > 0) return false;
  map.inputs[1] = function->AddTable();
  const Tensor& table = editor.tensor(map.inputs[1]);
  return HasData(table) && table.shape.ElementCount().is(kValues) &&
         editor.Replace(std::move(map));
}

}  // namespace assay::transforms
