#ifndef ASSAY_BACKENDS_CONTAINER_LIMITS_H_
#define ASSAY_BACKENDS_CONTAINER_LIMITS_H_

#include <cstdint>
#include <optional>
#include <string>

namespace assay {

// The tightest CPU quota of this process's control group and of those above it,
// in cores, rounded up. Reads proc/ and sys/ under `root`, which ends in "/".
std::optional<int> CpuQuota(const std::string& root);

// The machine's memory in bytes, or the tightest limit of those groups.
int64_t AvailableMemory(const std::string& root);

}  // namespace assay

#endif  // ASSAY_BACKENDS_CONTAINER_LIMITS_H_
