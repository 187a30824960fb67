#ifndef ASSAY_BACKENDS_CPU_QUOTA_H_
#define ASSAY_BACKENDS_CPU_QUOTA_H_

#include <optional>
#include <string>

namespace assay {

// The tightest CPU quota of this process's control group and of those above it,
// in cores, rounded up. Reads proc/ and sys/ under `root`, which ends in "/".
std::optional<int> CpuQuota(const std::string& root);

}  // namespace assay

#endif  // ASSAY_BACKENDS_CPU_QUOTA_H_
