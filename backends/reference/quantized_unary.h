#ifndef ASSAY_BACKENDS_REFERENCE_QUANTIZED_UNARY_H_
#define ASSAY_BACKENDS_REFERENCE_QUANTIZED_UNARY_H_

#include <array>
#include <cstdint>
#include <functional>

#include "validator/ir/attributes/elementwise.h"
#include "validator/ir/node_view.h"

namespace assay::reference {

// From a stored input to the stored output.
using StoredFunction = std::function<int32_t(int32_t)>;

// Of a kUnary node for which UsesScales() holds.
StoredFunction QuantizedUnary(const NodeView& node);

// The output byte for each input byte, of any kUnary node on int8 or uint8.
std::array<uint8_t, 256> EightBitTable(const NodeView& node);

// A quantized input below its zero point is a fault in the request's data,
// which the caller must report.
constexpr bool RefusesNegativeInput(UnaryFunction function) {
  return function == UnaryFunction::kSqrt || function == UnaryFunction::kRsqrt;
}

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_QUANTIZED_UNARY_H_
