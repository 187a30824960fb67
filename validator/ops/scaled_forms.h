#ifndef ASSAY_VALIDATOR_OPS_SCALED_FORMS_H_
#define ASSAY_VALIDATOR_OPS_SCALED_FORMS_H_

// Which arithmetic the scales of a node select. Checks and kernels must agree
// on it.

#include <array>
#include <optional>

#include "validator/ir/node_view.h"

namespace assay {

// Whether a kUnary, kBinary or kReduce node computes with the real numbers that
// its integers stand for. Otherwise it computes with the stored values.
bool UsesScales(const NodeView& node);

// The n for which `scale` is 2^n, within the slack that converters need.
std::optional<int> PowerOfTwoExponent(float scale);

// For a kBinary node that adds or subtracts int16 by shifting, how many bits
// each input is shifted right. Empty for any other.
std::optional<std::array<int, 2>> PowerOfTwoShifts(const NodeView& node);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_OPS_SCALED_FORMS_H_
