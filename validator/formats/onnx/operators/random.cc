#include "validator/ir/attributes/random.h"

#include <bit>
#include <optional>

#include "validator/formats/onnx/operators/families.h"
#include "validator/ir/elements.h"

namespace assay::onnx {
namespace {

// The second seed tells a seed of 0 from none.
RandomAttributes StreamFor(const NodeReader& reader, int64_t seed) {
  return {.seed = seed, .seed2 = reader.Has("seed") ? 1 : 0};
}

RandomAttributes ReadFloatSeed(NodeReader& reader) {
  return StreamFor(reader, std::bit_cast<int32_t>(reader.Float("seed")));
}

template <NoiseAttributes::Distribution kDistribution>
absl::Status ImportNoise(NodeReader& reader, Node& node) {
  const bool like_input = reader.has_input(0);
  reader.SetOutputType(
      0, reader.Type("dtype",
                     like_input ? reader.input_type(0) : DataType::kFloat32));
  if (!like_input)
    node.inputs = {reader.IntsAsOperand("shape", reader.WideInts("shape"))};
  node.attributes = NoiseAttributes{.distribution = kDistribution,
                                    .stream = ReadFloatSeed(reader),
                                    .operand_is_shape = !like_input,
                                    .low = reader.Float("low", 0),
                                    .high = reader.Float("high", 1),
                                    .mean = reader.Float("mean", 0),
                                    .deviation = reader.Float("scale", 1)};
  return absl::OkStatus();
}

absl::Status ImportMultinomial(NodeReader& reader, Node& node) {
  const int32_t samples = reader.Int("sample_size", 1);
  if (samples < 1)
    return Fault(node.rule, "sample_size is %d but must be at least 1",
                 samples);
  reader.SetOutputType(0, reader.Type("dtype", DataType::kInt32));
  node.inputs.push_back(
      reader.AsOperand("sample_size", DataType::kInt32, Extents(),
                       std::as_bytes(std::span(&samples, 1))));
  node.attributes = ReadFloatSeed(reader);
  return absl::OkStatus();
}

// Of a constant scalar. An absent operand counts as 0.
std::optional<double> KnownSetting(const NodeReader& reader, const Node& node,
                                   int input) {
  if (!reader.has_input(input)) return 0;
  const Tensor& setting = reader.tensor(node.inputs[input]);
  if (!setting.is_constant() || setting.faulty || setting.sparsity ||
      setting.shape != Shape::Scalar()) {
    return std::nullopt;
  }
  return LoadNumber(setting.dtype, setting.data.data(), 0);
}

absl::Status ImportDropout(NodeReader& reader, Node& node) {
  // Until opset 12, nothing in a model can ask for training.
  reader.Ignore("ratio");
  node.attributes = StreamFor(reader, reader.WideInt("seed"));
  if (reader.has_output(1)) return absl::OkStatus();
  node.outputs.resize(1);
  const std::optional<double> ratio =
      KnownSetting(reader, node, dropout::kRatio);
  if (ratio && dropout::IsRatio(*ratio) &&
      KnownSetting(reader, node, dropout::kTraining) == 0) {
    node.kind = OpKind::kIdentity;
    node.inputs.resize(1);
    node.attributes.reset();
  }
  return absl::OkStatus();
}

using enum NoiseAttributes::Distribution;

constexpr OperatorRow kRows[] = {
    {"RandomUniform", OpKind::kNoise, Rule::kRandom, ImportNoise<kUniform>},
    {"RandomUniformLike", OpKind::kNoise, Rule::kRandom, ImportNoise<kUniform>},
    {"RandomNormal", OpKind::kNoise, Rule::kRandom, ImportNoise<kNormal>},
    {"RandomNormalLike", OpKind::kNoise, Rule::kRandom, ImportNoise<kNormal>},
    {"Bernoulli", OpKind::kNoise, Rule::kRandom, ImportNoise<kBernoulli>},
    {"Multinomial", OpKind::kMultinomial, Rule::kRandom, ImportMultinomial},
    {"Dropout", OpKind::kDropout, Rule::kDropout, ImportDropout},
};

}  // namespace

std::span<const OperatorRow> RandomRows() { return kRows; }

}  // namespace assay::onnx
