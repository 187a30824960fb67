#include "validator/ir/attributes/signal.h"

#include "validator/formats/tflite/operator_reader.h"
#include "validator/formats/tflite/operators/families.h"

namespace assay::tflite {
namespace {

template <ComplexPartAttributes::Part Part>
absl::Status ImportPart(OperatorReader& /*reader*/, Node& node) {
  node.attributes = ComplexPartAttributes{Part};
  return absl::OkStatus();
}

constexpr OperatorRow kRows[] = {
    {"RFFT2D", OpKind::kRealFft, Rule::kFft, 2, 1},
    {"REAL", OpKind::kComplexPart, Rule::kComplex, 1, 1,
     ImportPart<ComplexPartAttributes::kReal>},
    {"IMAG", OpKind::kComplexPart, Rule::kComplex, 1, 1,
     ImportPart<ComplexPartAttributes::kImaginary>},
    {"COMPLEX_ABS", OpKind::kComplexPart, Rule::kComplex, 1, 1,
     ImportPart<ComplexPartAttributes::kMagnitude>},
};

}  // namespace

std::span<const OperatorRow> SignalRows() { return kRows; }

}  // namespace assay::tflite
