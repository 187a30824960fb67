#include "client/cli/engine/sample_inputs.h"

#include <algorithm>
#include <cstring>
#include <random>

#include "absl/strings/str_format.h"
#include "base/half.h"
#include "base/saturating.h"

namespace assay::cli {
namespace {

int64_t BytesOf(const Tensor& tensor) {
  // An empty string is its 4-byte length.
  return ByteSize(
      tensor.dtype == DataType::kString ? DataType::kInt32 : tensor.dtype,
      Product(tensor.stated_extents));
}

template <typename T>
void FillWithReals(std::string& data, std::mt19937& random) {
  std::uniform_real_distribution<float> reals(-1, 1);
  for (size_t at = 0; at < data.size(); at += sizeof(T)) {
    const auto value = static_cast<T>(reals(random));
    std::memcpy(&data[at], &value, sizeof(T));
  }
}

std::string SampleData(const Tensor& tensor, std::mt19937& random) {
  std::string data(BytesOf(tensor), '\0');
  const DataType type = tensor.dtype;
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
  std::mt19937 random;
  int64_t total = 0;
  for (const Port& port : entry->inputs) {
    const Tensor& tensor =
        graph.subgraphs[entry->subgraph].tensors[port.tensor];
    total = SaturatingAdd(total, BytesOf(tensor));
    if (total > limits.max_request_bytes) {
      return absl::ResourceExhaustedError(
          absl::StrFormat("the inputs take at least %d bytes, past %s", total,
                          DescribeLimit(limits, &Limits::max_request_bytes)));
    }
    inputs.push_back({.name = port.name,
                      .dtype = TypeName(tensor.dtype),
                      .shape = tensor.stated_extents,
                      .data = SampleData(tensor, random)});
  }
  return inputs;
}

}  // namespace assay::cli
