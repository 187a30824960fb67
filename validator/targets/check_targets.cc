#include "validator/targets/check_targets.h"

namespace assay {

absl::StatusOr<Target> ParseTarget(std::string_view /*text*/) {
  return absl::UnimplementedError("no target is defined");
}

TargetResults CheckTargets(const Graph& /*graph*/,
                           std::span<const Target> targets,
                           Findings& /*findings*/) {
  return {.met = std::vector<bool>(targets.size())};
}

}  // namespace assay
