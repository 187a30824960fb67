#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "base/text.h"
#include "validator/formats/onnx/operators/families.h"
#include "validator/ir/attributes/gated_recurrent.h"

namespace assay::onnx {
namespace {

using Cell = GatedRecurrentAttributes::Cell;
using Form = GateActivation::Form;
using enum UnaryFunction;

struct NamedActivation {
  std::string_view name;
  UnaryFunction function;
  // The default of each parameter that it takes.
  std::optional<float> alpha;
  std::optional<float> beta;
  Form form = Form::kUnary;
};

// In lower case, as ONNX Runtime takes any.
constexpr NamedActivation kActivations[] = {
    {"sigmoid", kLogistic},
    {"tanh", kTanh},
    {"relu", kRelu},
    {"affine", {}, 1, 0, Form::kAffine},
    {"leakyrelu", kLeakyRelu, 0.01F},
    {"thresholdedrelu", kThresholdedRelu, 1},
    {"scaledtanh", {}, 1, 1, Form::kScaledTanh},
    {"hardsigmoid", kHardSigmoid, 0.2F, 0.5F},
    {"elu", kElu, 1},
    {"softsign", kSoftsign},
    {"softplus", kSoftplus},
};

// Hands a list of alphas or betas out to the activations that take one.
class ParameterList {
 public:
  // If `padded`, the others have an entry too.
  ParameterList(std::vector<float> values, bool padded)
      : values_(std::move(values)), padded_(padded) {}

  float Take(std::optional<float> otherwise) {
    if ((otherwise || padded_) && next_ < values_.size())
      return values_[next_++];
    return otherwise.value_or(0);
  }

 private:
  std::vector<float> values_;
  bool padded_;
  size_t next_ = 0;
};

ParameterList ReadParameters(NodeReader& reader, std::string_view name,
                             const GatedRecurrentAttributes& layer) {
  std::vector<float> values = reader.Floats(name);
  // ONNX Runtime reads an RNN's by direction.
  const bool padded =
      layer.cell == Cell::kPlain && std::ssize(values) >= layer.directions();
  return {std::move(values), padded};
}

std::vector<std::string_view> DefaultActivations(
    const GatedRecurrentAttributes& layer) {
  std::vector<std::string_view> names;
  for (int i = 0; i < layer.directions(); ++i) {
    if (layer.cell != Cell::kPlain) names.emplace_back("Sigmoid");
    names.insert(names.end(), layer.cell == Cell::kLstm ? 2 : 1, "Tanh");
  }
  return names;
}

absl::StatusOr<std::vector<std::string_view>> ReadActivationNames(
    NodeReader& reader, const GatedRecurrentAttributes& layer, Rule rule) {
  std::vector<std::string_view> defaults = DefaultActivations(layer);
  std::vector<std::string_view> names = reader.Texts("activations");
  if (names.empty()) return defaults;
  // An RNN's default list has two, whatever its direction.
  if (layer.cell == Cell::kPlain && names.size() == 2)
    names.resize(defaults.size());
  if (names.size() == defaults.size()) return names;
  return Fault(
      rule,
      "activations lists %d but must list %d, which is %d for each direction",
      names.size(), defaults.size(), defaults.size() / layer.directions());
}

absl::Status ReadActivations(NodeReader& reader,
                             GatedRecurrentAttributes& layer, Rule rule) {
  ASSIGN_OR_RETURN(const auto names, ReadActivationNames(reader, layer, rule));
  ParameterList alphas = ReadParameters(reader, "activation_alpha", layer);
  ParameterList betas = ReadParameters(reader, "activation_beta", layer);
  for (const std::string_view name : names) {
    const auto* found = std::ranges::find(
        kActivations, absl::AsciiStrToLower(std::string(name)),
        &NamedActivation::name);
    if (found == std::end(kActivations)) {
      return Fault(rule,
                   "%s is not an activation of recurrent layers, such as "
                   "Sigmoid, Tanh or Relu",
                   Quote(name));
    }
    layer.activations.push_back({found->form,
                                 {found->function, alphas.Take(found->alpha),
                                  betas.Take(found->beta)}});
  }
  return absl::OkStatus();
}

template <Cell kCell>
absl::Status ImportRecurrent(NodeReader& reader, Node& node) {
  const int32_t layout = reader.Int("layout");
  if (layout != 0 && layout != 1)
    return Fault(node.rule, "layout is %d but must be 0 or 1", layout);
  GatedRecurrentAttributes layer = {
      .cell = kCell,
      .direction = static_cast<GatedRecurrentAttributes::Direction>(
          reader.Choice("direction", {"forward", "reverse", "bidirectional"})),
      .batch_major = layout == 1,
      .coupled_gates = reader.Flag("input_forget"),
      .resets_product = reader.Flag("linear_before_reset")};
  // Another direction would explain a wrong number of activations.
  RETURN_IF_ERROR(reader.status());
  if (reader.Has("hidden_size")) layer.units = reader.Int("hidden_size");
  if (reader.Has("clip")) layer.clip = reader.Float("clip");
  RETURN_IF_ERROR(ReadActivations(reader, layer, node.rule));
  node.attributes = std::move(layer);
  return absl::OkStatus();
}

constexpr OperatorRow kRows[] = {
    {"RNN", OpKind::kGatedRecurrent, Rule::kRnn, ImportRecurrent<Cell::kPlain>},
    {"GRU", OpKind::kGatedRecurrent, Rule::kGru, ImportRecurrent<Cell::kGru>},
    {"LSTM", OpKind::kGatedRecurrent, Rule::kLstm,
     ImportRecurrent<Cell::kLstm>},
};

}  // namespace

std::span<const OperatorRow> RecurrentRows() { return kRows; }

}  // namespace assay::onnx
