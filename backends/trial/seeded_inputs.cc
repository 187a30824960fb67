#include "backends/trial/seeded_inputs.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <random>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/saturating.h"
#include "base/status_macros.h"
#include "validator/ir/attributes/indexing.h"
#include "validator/ir/attributes/lookup.h"
#include "validator/ir/elements.h"
#include "validator/passes/request_checks.h"

namespace assay {
namespace {

// A float input this small holds settings, such as a rate or a threshold.
constexpr int64_t kMostSettings = 4;
constexpr double kSampleRate = 16000;
// Reads as text, and as a number.
constexpr char kWord[] = "1";

struct Range {
  double low;
  double high;
};

// Whether the results of `node` hold elements of the `marked` tensors.
bool PassesOn(const Node& node, const std::vector<bool>& marked) {
  if (node.kind == OpKind::kSelect || node.kind == OpKind::kConcat) {
    return std::ranges::any_of(node.inputs,
                               [&](TensorId id) { return marked[id]; });
  }
  constexpr OpKind kKinds[] = {
      OpKind::kCast,      OpKind::kSlice, OpKind::kStridedSlice,
      OpKind::kAxisSlice, OpKind::kSplit, OpKind::kUnstack,
      OpKind::kTranspose, OpKind::kPad,   OpKind::kBroadcastTo,
      OpKind::kClip,      OpKind::kTile,  OpKind::kGather};
  return (IsView(node.kind) || std::ranges::count(kKinds, node.kind) > 0) &&
         marked[node.inputs[0]];
}

// The extent of the table that `node` looks the `marked` tensors up in.
Dim TableRows(const Subgraph& subgraph, const Node& node,
              const std::vector<bool>& marked) {
  const auto extent = [&](int operand, int axis) {
    const Shape& table = subgraph.tensors[node.inputs[operand]].shape;
    if (axis < 0) axis += table.rank();
    return axis >= 0 && axis < table.rank() ? table[axis] : Dim();
  };
  if (node.kind == OpKind::kGather && marked[node.inputs[1]])
    return extent(0, node.attrs<GatherAttributes>().axis);
  if (node.kind == OpKind::kGatherNd && marked[node.inputs[1]] &&
      extent(1, -1).is(1))
    return extent(0, node.attrs<GatherNdAttributes>().batch_axes);
  if (node.kind == OpKind::kEmbeddingLookup &&
      marked[node.inputs[embedding::kIds]])
    return extent(embedding::kTable, 0);
  return {};
}

// Of the smallest table that the elements of `input` are indices into.
std::optional<int64_t> IndexBound(const Subgraph& subgraph, TensorId input) {
  std::vector<bool> marked(subgraph.tensors.size());
  marked[input] = true;
  std::optional<int64_t> bound;
  for (const Node& node : subgraph.nodes) {
    if (const int64_t rows = TableRows(subgraph, node, marked).value_or(0);
        rows > 0) {
      bound = std::min(rows, bound.value_or(rows));
    }
    if (!PassesOn(node, marked)) continue;
    for (const TensorId id : node.outputs) marked[id] = true;
  }
  return bound;
}

// If `input` gives an operator the shape of its result, the file's example.
std::optional<Extents> ShapeMeant(const Subgraph& subgraph, TensorId input,
                                  const Extents& dims) {
  constexpr OpKind kKinds[] = {OpKind::kTransposeConv, OpKind::kReshape,
                               OpKind::kBroadcastTo, OpKind::kFill};
  for (const Node& node : subgraph.nodes) {
    if (std::ranges::count(kKinds, node.kind) == 0 ||
        std::ranges::count(node.inputs, input) == 0)
      continue;
    const Extents& stated = subgraph.tensors[node.outputs[0]].stated_extents;
    if (dims == Extents{std::ssize(stated)}) return stated;
  }
  return std::nullopt;
}

class Seeder {
 public:
  Seeder(const Graph& graph, const EntryPoint& entry, const InputShapes& shapes,
         Seeding seeding)
      : subgraph_(graph.subgraphs[entry.subgraph]),
        cautious_(seeding == Seeding::kCautious) {
    for (size_t i = 0; i < shapes.size(); ++i) {
      const Shape& shape = subgraph_.tensors[entry.inputs[i].tensor].shape;
      for (int axis = 0; axis < std::ssize(shapes[i]); ++axis) {
        if (axis < shape.rank() && !shape[axis].is_constant())
          longest_open_ = std::max(longest_open_, shapes[i][axis]);
      }
    }
  }

  SeededInput Seed(const Port& port, const Extents& dims) {
    const DataType type = subgraph_.tensors[port.tensor].dtype;
    if (type == DataType::kString) {
      const std::vector<std::string_view> words(Product(dims), kWord);
      return {{type, dims, EncodeStrings(words)},
              absl::StrCat("all \"", kWord, "\"")};
    }
    OwnedTensor value = OwnedTensor::Zeros(type, dims);
    if ((kPackedTypes | kMinifloatTypes).contains(type))
      return {std::move(value), "all bits 0"};
    if (const auto meant = ShapeMeant(subgraph_, port.tensor, dims);
        meant && kIndexTypes.contains(type) && !cautious_) {
      for (int64_t i = 0; i < std::ssize(*meant); ++i)
        value.set_number(i, static_cast<double>((*meant)[i]));
      return {std::move(value), Shape::Of(*meant).ToString()};
    }
    const Range range = RangeFor(port, value);
    Fill(value, range);
    return {std::move(value),
            range.low == range.high
                ? absl::StrCat("all ", range.low)
                : absl::StrCat("from ", range.low, " to ", range.high)};
  }

 private:
  Range RangeFor(const Port& port, const OwnedTensor& value) const {
    if (kFloatTypes.contains(value.number_type())) {
      if (Product(value.dims) <= kMostSettings) return {0.5, 1};
      return {cautious_ ? 0.1 : -1, 1};
    }
    if (!subgraph_.tensors[port.tensor].quantization.empty())
      return Within(value.dtype, {INT16_MIN, INT16_MAX});
    if (cautious_) return {0, 0};
    if (Mentions(port.name, {"mask"})) return {1, 1};
    if (value.dtype == DataType::kBool)
      return {value.number_count() == 1 ? 1.0 : 0.0, 1};
    return Within(value.dtype, IntegerRangeFor(port, value.dtype));
  }

  Range IntegerRangeFor(const Port& port, DataType type) const {
    if (const auto rows = IndexBound(subgraph_, port.tensor))
      return {0, static_cast<double>(std::min<int64_t>(*rows, INT32_MAX) - 1)};
    if (BitWidth(type) <= 16) return {INT16_MIN, INT16_MAX};
    if (Mentions(port.name, {"len"})) {
      const auto length = static_cast<double>(longest_open_);
      return {length, length};
    }
    if (Mentions(port.name, {"rate"}) ||
        absl::AsciiStrToLower(port.name) == "sr") {
      return {kSampleRate, kSampleRate};
    }
    // A count, a size or an index, for all that is known.
    return {1, 1};
  }

  static Range Within(DataType type, Range range) {
    if (!kIntegerTypes.contains(type)) return {0, 0};
    const auto low = static_cast<double>(RangeOf(type).min);
    const auto high =
        static_cast<double>(std::min<int64_t>(RangeOf(type).max, INT32_MAX));
    return {std::clamp(range.low, low, high),
            std::clamp(range.high, low, high)};
  }

  void Fill(OwnedTensor& value, Range range) {
    const bool whole = !kFloatTypes.contains(value.number_type());
    const double width = range.high - range.low + (whole ? 1 : 0);
    for (int64_t i = 0, count = value.number_count(); i < count; ++i) {
      const double offset = width * std::ldexp(random_(), -32);
      value.set_number(i, range.low + (whole ? std::floor(offset) : offset));
    }
  }

  const Subgraph& subgraph_;
  const bool cautious_;
  int64_t longest_open_ = 1;
  std::mt19937 random_;
};

}  // namespace

absl::StatusOr<std::vector<SeededInput>> SeedInputs(
    const Graph& graph, const EntryPoint& entry, const InputShapes& shapes,
    Seeding seeding, const Limits& limits,
    std::span<const TensorData* const> supplied) {
  Seeder seeder(graph, entry, shapes, seeding);
  std::vector<SeededInput> inputs;
  int64_t total = 0;
  for (size_t i = 0; i < shapes.size(); ++i) {
    if (i < supplied.size() && supplied[i] != nullptr) {
      inputs.push_back({.value = OwnedTensor::Of(*supplied[i])});
      continue;
    }
    const Port& port = entry.inputs[i];
    const DataType type =
        graph.subgraphs[entry.subgraph].tensors[port.tensor].dtype;
    total = SaturatingAdd(total, ByteSize(type, Product(shapes[i])));
    RETURN_IF_ERROR(CheckInputBytes(total, limits));
    inputs.push_back(seeder.Seed(port, shapes[i]));
  }
  return inputs;
}

}  // namespace assay
