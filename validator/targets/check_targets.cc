#include "validator/targets/check_targets.h"

#include <optional>

#include "validator/targets/runtimes.h"

namespace assay {

TargetResults CheckTargets(const Graph& graph, std::span<const Target> targets,
                           Findings& findings) {
  const Demands nnapi = NnapiDemands(graph);
  const Demands tflite = TfliteDemands(graph, findings);
  // It has no versions to state, so it is looked at only on request.
  std::optional<Demands> armnn;

  TargetResults results = {
      .requirements = {nnapi.ToRequirement(), tflite.ToRequirement()}};
  for (const Target& target : targets) {
    switch (target.runtime) {
      case Target::Runtime::kNnapi:
        results.met.push_back(nnapi.Check(target, findings));
        break;
      case Target::Runtime::kTflite:
        results.met.push_back(tflite.Check(target, findings));
        break;
      case Target::Runtime::kArmNn:
        if (!armnn) armnn = ArmNnDemands(graph, findings);
        results.met.push_back(armnn->Check(target, findings));
    }
  }
  return results;
}

}  // namespace assay
