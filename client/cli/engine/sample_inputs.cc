#include "client/cli/engine/sample_inputs.h"

#include <algorithm>
#include <cstring>
#include <random>
#include <set>

#include "absl/strings/str_format.h"
#include "base/half.h"
#include "base/saturating.h"

namespace assay::cli {
namespace {

// Long enough for a sequence, and an image of it can be halved six times.
constexpr int64_t kSampleExtent = 64;

// What the inputs call their first axes.
std::set<std::string> BatchNames(const EntryPoint& entry) {
  std::set<std::string> names;
  for (const Port& port : entry.inputs) {
    if (port.axis_names.size() > 1) names.insert(port.axis_names.front());
  }
  names.erase("");
  return names;
}

Extents SampleExtents(const Port& port, const Tensor& tensor,
                      const std::set<std::string>& batch_names) {
  if (!tensor.stated_extents.empty()) return tensor.stated_extents;
  Extents extents;
  for (const Dim& dim : tensor.shape.dims()) {
    const size_t axis = extents.size();
    const bool is_batch =
        axis < port.axis_names.size() && !port.axis_names[axis].empty()
            ? batch_names.contains(port.axis_names[axis])
            : axis == 0;
    extents.push_back(dim.value_or(is_batch ? 1 : kSampleExtent));
  }
  return extents;
}

int64_t BytesOf(DataType type, const Extents& extents) {
  // An empty string is its 4-byte length.
  return ByteSize(type == DataType::kString ? DataType::kInt32 : type,
                  Product(extents));
}

template <typename T>
void FillWithReals(std::string& data, std::mt19937& random) {
  std::uniform_real_distribution<float> reals(-1, 1);
  for (size_t at = 0; at < data.size(); at += sizeof(T)) {
    const auto value = static_cast<T>(reals(random));
    std::memcpy(&data[at], &value, sizeof(T));
  }
}

std::string SampleData(DataType type, const Extents& extents,
                       std::mt19937& random) {
  std::string data(BytesOf(type, extents), '\0');
  if (type == DataType::kFloat32 || type == DataType::kComplex64) {
    FillWithReals<float>(data, random);
  } else if (type == DataType::kFloat64 || type == DataType::kComplex128) {
    FillWithReals<double>(data, random);
  } else if (type == DataType::kFloat16) {
    FillWithReals<Float16>(data, random);
  } else if (type == DataType::kBfloat16) {
    FillWithReals<Bfloat16>(data, random);
  } else if (kQuantizedTypes.contains(type) || type == DataType::kBool) {
    const unsigned mask = type == DataType::kBool ? 1 : 0xff;
    for (char& byte : data) byte = static_cast<char>(random() & mask);
  }
  return data;
}

}  // namespace

absl::StatusOr<std::vector<client::Tensor>> SampleInputs(
    const Graph& graph, const std::string& signature, const Limits& limits) {
  std::vector<client::Tensor> inputs;
  const auto entry =
      std::ranges::find(graph.entry_points, signature, &EntryPoint::name);
  if (entry == graph.entry_points.end()) return inputs;
  const std::set<std::string> batch_names = BatchNames(*entry);
  std::mt19937 random;
  int64_t total = 0;
  for (const Port& port : entry->inputs) {
    const Tensor& tensor =
        graph.subgraphs[entry->subgraph].tensors[port.tensor];
    const Extents extents = SampleExtents(port, tensor, batch_names);
    total = SaturatingAdd(total, BytesOf(tensor.dtype, extents));
    if (total > limits.max_request_bytes) {
      return absl::ResourceExhaustedError(
          absl::StrFormat("the inputs take at least %d bytes, past %s", total,
                          DescribeLimit(limits, &Limits::max_request_bytes)));
    }
    inputs.push_back({.name = port.name,
                      .dtype = TypeName(tensor.dtype),
                      .shape = extents,
                      .data = SampleData(tensor.dtype, extents, random)});
  }
  return inputs;
}

}  // namespace assay::cli
