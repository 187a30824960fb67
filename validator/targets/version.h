#ifndef ASSAY_VALIDATOR_TARGETS_VERSION_H_
#define ASSAY_VALIDATOR_TARGETS_VERSION_H_

#include <array>
#include <optional>
#include <string_view>

namespace assay {

// A feature level {4} or a release {2, 9}, with zeros after it.
using Version = std::array<int, 3>;

// Takes one to three numbers with dots between them.
std::optional<Version> ParseVersion(std::string_view text);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_TARGETS_VERSION_H_
