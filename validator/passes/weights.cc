#include <cmath>
#include <map>
#include <tuple>

#include "validator/ir/elements.h"
#include "validator/passes/passes.h"
#include "validator/report/fault.h"

namespace assay {
namespace {

struct Census {
  int64_t nans = 0;
  int64_t infinities = 0;
  int64_t first = -1;
};

Census Survey(DataType type, const std::byte* data, int64_t count) {
  Census census;
  for (int64_t i = 0; i < count; ++i) {
    const double value = LoadNumber(type, data, i);
    if (std::isfinite(value)) continue;
    ++(std::isnan(value) ? census.nans : census.infinities);
    if (census.first < 0) census.first = i;
  }
  return census;
}

}  // namespace

void CheckWeights(const Graph& graph, Findings& findings) {
  // Tensors may share a buffer.
  std::map<std::tuple<DataType, const std::byte*, int64_t>, Census> surveyed;
  for (int32_t index = 0; index < std::ssize(graph.subgraphs); ++index) {
    const Subgraph& subgraph = graph.subgraphs[index];
    for (TensorId id = 0; id < std::ssize(subgraph.tensors); ++id) {
      const Tensor& tensor = subgraph.tensors[id];
      if (tensor.faulty || !tensor.is_constant() ||
          !kFloatTypes.contains(tensor.dtype))
        continue;
      const int64_t count = std::ssize(tensor.data) / ByteSize(tensor.dtype, 1);
      const auto [entry, is_new] =
          surveyed.try_emplace({tensor.dtype, tensor.data.data(), count});
      if (is_new)
        entry->second = Survey(tensor.dtype, tensor.data.data(), count);
      const Census& census = entry->second;
      if (census.first < 0) continue;
      findings.Warn(Fault(Rule::kTensorNonFinite,
                          "%s has %d NaN and %d infinite values among %d, the "
                          "first at element %d",
                          TensorLabel(subgraph, id), census.nans,
                          census.infinities, count, census.first),
                    {index, -1, id});
    }
  }
}

}  // namespace assay
