#ifndef ASSAY_VALIDATOR_OPS_COPYING_H_
#define ASSAY_VALIDATOR_OPS_COPYING_H_

// What the checks of operators that copy stored values have in common.

#include <cstdint>
#include <optional>
#include <span>

#include "absl/status/status.h"
#include "validator/ops/op_context.h"

namespace assay {

// Every output has the type and the quantization of `input`. Needs no shape, so
// a function starts with it.
absl::Status CheckCopies(OpContext& op, int input);

// op/same-quant with no leeway, for the kernels that runtimes guard by
// comparing scales exactly.
absl::Status CheckIdenticalQuantization(OpContext& op, int input,
                                        int output = 0);

// CheckCopies() for those kernels, with one output, that also refuse an int16
// zero point.
absl::Status CheckCopiesStrictly(OpContext& op, int input);

// Of a fill value: it has the type and the quantization of the first input, and
// one element.
absl::Status CheckFillValue(OpContext& op, int input);

// The elements of a small integer input, with an unknown for each that is not
// tracked. Nothing for any other input.
std::optional<Dims> ElementsOrUnknowns(const OpContext& op, int input);

// Whether the input and the output are both small enough to carry elements,
// and something is known of the input's. Both shapes are then static.
bool CanTrack(OpContext& op, int input, int output = 0);

// Gives `output` the elements of `input` at these positions, which CanTrack()
// must allow.
void TrackPositions(OpContext& op, int input,
                    std::span<const int64_t> positions, int output = 0);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_OPS_COPYING_H_
