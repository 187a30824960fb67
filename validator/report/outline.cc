#include "validator/report/outline.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "base/text.h"

namespace assay {
namespace {

// Together they keep a report within the 4 MiB that a client takes by default.
constexpr int64_t kMostBytes = int64_t{2} << 20;
constexpr size_t kLongestText = 200;
constexpr size_t kMostOperands = 256;

using Positions = google::protobuf::RepeatedField<int32_t>;

class Outliner {
 public:
  Outliner(const Subgraph& subgraph, std::span<const Shape> inferred,
           v1::GraphOutline& outline, int64_t& room)
      : subgraph_(subgraph),
        inferred_(inferred),
        outline_(outline),
        room_(room) {}

  void Run() {
    outline_.set_name(Text(subgraph_.name));
    AddTensors(subgraph_.inputs, *outline_.mutable_inputs());
    AddTensors(subgraph_.outputs, *outline_.mutable_outputs());
    for (const Node& node : subgraph_.nodes) {
      if (room_ <= 0) break;
      v1::GraphOutline::Operator& out = *outline_.add_operators();
      out.set_index(node.origin.index);
      out.set_type(Text(node.origin.type));
      out.set_name(Text(node.origin.name));
      AddTensors(node.inputs, *out.mutable_inputs());
      AddTensors(node.outputs, *out.mutable_outputs());
    }
    outline_.set_omitted_operators(std::ssize(subgraph_.nodes) -
                                   outline_.operators_size());
  }

 private:
  std::string Text(std::string_view bytes) {
    constexpr int64_t kFramingBytes = 8;
    std::string text = ToUtf8(bytes.substr(0, kLongestText));
    room_ -= std::ssize(text) + kFramingBytes;
    return text;
  }

  void AddTensors(std::span<const TensorId> ids, Positions& positions) {
    for (const TensorId id : ids.first(std::min(ids.size(), kMostOperands))) {
      if (id < 0 || id >= std::ssize(subgraph_.tensors)) continue;
      const auto [place, is_new] =
          positions_.try_emplace(id, outline_.tensors_size());
      positions.Add(place->second);
      room_ -= sizeof(int32_t);
      if (!is_new) continue;
      const Tensor& tensor = subgraph_.tensors[id];
      v1::GraphOutline::Tensor& out = *outline_.add_tensors();
      out.set_name(Text(tensor.name));
      out.set_constant(tensor.is_constant());
      if (tensor.faulty || tensor.dtype == DataType::kUnknown) continue;
      const Shape& shape =
          id < std::ssize(inferred_) && inferred_[id].has_rank() ? inferred_[id]
                                                                 : tensor.shape;
      out.set_type(
          Text(absl::StrCat(TypeName(tensor.dtype), " ", shape.ToString())));
    }
  }

  const Subgraph& subgraph_;
  const std::span<const Shape> inferred_;
  v1::GraphOutline& outline_;
  int64_t& room_;
  std::map<TensorId, int32_t> positions_;
};

}  // namespace

void AddOutlines(const Graph& graph,
                 std::span<const std::span<const Shape>> inferred,
                 v1::Report& report) {
  int64_t room = kMostBytes;
  for (int32_t index = 0; index < std::ssize(graph.subgraphs) && room > 0;
       ++index) {
    v1::GraphOutline& outline = *report.add_graphs();
    outline.set_subgraph(index);
    Outliner(graph.subgraphs[index], inferred[index], outline, room).Run();
  }
}

}  // namespace assay
