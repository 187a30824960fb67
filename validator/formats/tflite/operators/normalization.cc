#include "validator/ir/attributes/normalization.h"

#include "validator/formats/tflite/operator_reader.h"
#include "validator/formats/tflite/operators/families.h"

namespace assay::tflite {
namespace {

absl::Status ImportSoftmax(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options,
                   reader.Options<fb::Softmax>(fb::Options::Softmax));
  node.attributes = SoftmaxAttributes{.beta = options->beta()};
  return absl::OkStatus();
}

absl::Status ImportLogSoftmax(OperatorReader& /*reader*/, Node& node) {
  node.attributes = SoftmaxAttributes();
  return absl::OkStatus();
}

absl::Status ImportL2Norm(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options,
                   reader.Options<fb::Fused>(fb::Options::L2Norm));
  ASSIGN_OR_RETURN(const Activation activation,
                   OperatorReader::AnyActivation(options->activation()));
  if (activation != Activation::kNone)
    return Fault(node.rule, "it has a fused activation, but takes none");
  node.attributes = L2NormAttributes{.epsilon = 1e-6F};
  return absl::OkStatus();
}

absl::Status ImportLocalResponseNorm(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options,
                   reader.Options<fb::Lrn>(fb::Options::Lrn));
  node.attributes = LocalResponseNormAttributes{.radius = options->radius(),
                                                .bias = options->bias(),
                                                .alpha = options->alpha(),
                                                .beta = options->beta()};
  return absl::OkStatus();
}

constexpr OperatorRow kRows[] = {
    {"SOFTMAX", OpKind::kSoftmax, Rule::kSoftmax, 1, 1, ImportSoftmax},
    {"LOG_SOFTMAX", OpKind::kLogSoftmax, Rule::kLogSoftmax, 1, 1,
     ImportLogSoftmax},
    {"L2_NORMALIZATION", OpKind::kL2Norm, Rule::kL2Norm, 1, 1, ImportL2Norm},
    {"LOCAL_RESPONSE_NORMALIZATION", OpKind::kLocalResponseNorm, Rule::kLrn, 1,
     1, ImportLocalResponseNorm},
};

}  // namespace

std::span<const OperatorRow> NormalizationRows() { return kRows; }

}  // namespace assay::tflite
