#include "validator/ir/attributes/spectrum.h"

#include <array>

#include "validator/formats/onnx/operators/families.h"

namespace assay::onnx {
namespace {

absl::Status ImportDft(NodeReader& reader, Node& node) {
  node.attributes = FourierAttributes{.inverse = reader.Flag("inverse"),
                                      .one_sided = reader.Flag("onesided")};
  if (reader.has_input(dft::kAxis)) return absl::OkStatus();
  const int64_t axis = reader.version() < 20 ? reader.Int("axis", 1) : -2;
  node.inputs.resize(dft::kAxis + 1, kNoTensor);
  node.inputs[dft::kAxis] = reader.IntAsOperand("axis", axis);
  return absl::OkStatus();
}

absl::Status ImportStft(NodeReader& reader, Node& node) {
  node.attributes =
      FourierAttributes{.one_sided = reader.Flag("onesided", true)};
  return absl::OkStatus();
}

absl::Status ImportWeights(NodeReader& reader, Node& /*node*/) {
  reader.SetOutputType(0, reader.Type("output_datatype", DataType::kFloat32));
  return absl::OkStatus();
}

using Coefficients = std::array<double, 3>;
constexpr Coefficients kHann = {0.5, -0.5, 0};
constexpr Coefficients kHamming = {25.0 / 46, -21.0 / 46, 0};
constexpr Coefficients kBlackman = {0.42, -0.5, 0.08};

template <const Coefficients& kCoefficients>
absl::Status ImportWindow(NodeReader& reader, Node& node) {
  node.attributes =
      CosineWindowAttributes{kCoefficients, reader.Flag("periodic", true)};
  return ImportWeights(reader, node);
}

constexpr OperatorRow kRows[] = {
    {"DFT", OpKind::kDft, Rule::kFft, ImportDft},
    {"STFT", OpKind::kStft, Rule::kFft, ImportStft},
    {"HannWindow", OpKind::kCosineWindow, Rule::kSpectrumWeights,
     ImportWindow<kHann>},
    {"HammingWindow", OpKind::kCosineWindow, Rule::kSpectrumWeights,
     ImportWindow<kHamming>},
    {"BlackmanWindow", OpKind::kCosineWindow, Rule::kSpectrumWeights,
     ImportWindow<kBlackman>},
    {"MelWeightMatrix", OpKind::kMelMatrix, Rule::kSpectrumWeights,
     ImportWeights},
};

}  // namespace

std::span<const OperatorRow> SpectrumRows() { return kRows; }

}  // namespace assay::onnx
