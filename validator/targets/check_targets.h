#ifndef ASSAY_VALIDATOR_TARGETS_CHECK_TARGETS_H_
#define ASSAY_VALIDATOR_TARGETS_CHECK_TARGETS_H_

#include <span>
#include <string>
#include <vector>

#include "validator/ir/graph.h"
#include "validator/report/findings.h"
#include "validator/targets/target.h"

namespace assay {

// The least version of a runtime that runs a model.
struct Requirement {
  std::string runtime;
  // Empty when no version will do.
  std::string version;
  // What set the version, or what rules out every version.
  std::string reason;
  Location location;
};

struct TargetResults {
  std::vector<Requirement> requirements;
  // For each requested target.
  std::vector<bool> met;
};

// `graph` is valid, and holds inferred shapes. The report gives a finding of
// kTargetArmnn or kTargetNnapi the family of its node: "target/armnn-conv2d".
TargetResults CheckTargets(const Graph& graph, std::span<const Target> targets,
                           Findings& findings);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_TARGETS_CHECK_TARGETS_H_
