#ifndef ASSAY_REGISTRY_POLICY_FILE_H_
#define ASSAY_REGISTRY_POLICY_FILE_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "registry/policy.h"

namespace assay {

// Takes YAML or JSON. A mistake is INVALID_ARGUMENT, as "PATH:LINE: cause".
absl::StatusOr<Policy> ReadPolicy(const std::string& path);

// Empty if `path` is.
absl::StatusOr<std::optional<Policy>> ReadPolicyIfAny(const std::string& path);

}  // namespace assay

#endif  // ASSAY_REGISTRY_POLICY_FILE_H_
