#include "validator/ir/attributes/conversion.h"

#include "validator/formats/tflite/operator_reader.h"
#include "validator/formats/tflite/operators/families.h"

namespace assay::tflite {
namespace {

absl::Status FakeQuant(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options,
                   reader.Options<fb::FakeQuant>(fb::Options::FakeQuant));
  node.attributes =
      FakeQuantizeAttributes{.min = options->min(),
                             .max = options->max(),
                             .bits = options->bits(),
                             .narrow_range = options->narrow_range()};
  return absl::OkStatus();
}

// LiteRT takes the types from the tensors and ignores the options.
absl::Status Cast(OperatorReader& /*reader*/, Node& node) {
  node.attributes = CastAttributes();
  return absl::OkStatus();
}

constexpr OperatorRow kRows[] = {
    {"CAST", OpKind::kCast, Rule::kCast, 1, 1, Cast},
    {"BITCAST", OpKind::kBitcast, Rule::kCast, 1, 1},
    {"QUANTIZE", OpKind::kQuantize, Rule::kQuantize, 1, 1},
    {"DEQUANTIZE", OpKind::kDequantize, Rule::kDequantize, 1, 1},
    {"FAKE_QUANT", OpKind::kFakeQuantize, Rule::kFakeQuant, 1, 1, FakeQuant},
};

}  // namespace

std::span<const OperatorRow> ConversionRows() { return kRows; }

}  // namespace assay::tflite
