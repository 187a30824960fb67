#ifndef ASSAY_VALIDATOR_TARGETS_TFLITE_RELEASES_H_
#define ASSAY_VALIDATOR_TARGETS_TFLITE_RELEASES_H_

#include <optional>

#include "validator/ir/graph.h"
#include "validator/targets/version.h"

namespace assay {

inline constexpr Version kFirstTfliteRelease = {1, 5};

// The first release whose standard resolver has the operator at `version`, if
// any does. For a version that LiteRT has and no release is known to, the
// earliest that could.
std::optional<Version> FirstTfliteRelease(const Origin& origin, int version);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_TARGETS_TFLITE_RELEASES_H_
