#include "validator/targets/check_targets.h"

#include <optional>

#include "validator/report/fault.h"
#include "validator/targets/onnx.h"
#include "validator/targets/runtimes.h"

namespace assay {
namespace {

// For a target that does not read the model's format. Returns false.
bool RefuseFormat(const char* target, const char* model, Findings& findings) {
  findings.Add(
      Severity::kTarget,
      WithHint(Fault(Rule::kVersionOpSupported,
                     "the target runs only %s models, but this one is %s",
                     target, model),
               std::string("Convert the model to ") + target +
                   ", and validate the result."),
      {});
  return false;
}

}  // namespace

TargetResults CheckTargets(const Graph& graph, std::span<const Target> targets,
                           Findings& findings) {
  const bool is_onnx = graph.format == kOnnxFormat;
  const Demands nnapi = NnapiDemands(graph);
  std::optional<Demands> tflite;
  if (!is_onnx) tflite = TfliteDemands(graph, findings);
  // It has no versions to state, so it is looked at only on request.
  std::optional<Demands> armnn;

  TargetResults results = {.requirements = {nnapi.ToRequirement(),
                                            tflite ? tflite->ToRequirement()
                                                   : OpsetRequirement(graph)}};
  for (const Target& target : targets) {
    switch (target.runtime) {
      case Target::Runtime::kNnapi:
        results.met.push_back(nnapi.Check(target, findings));
        break;
      case Target::Runtime::kTflite:
        results.met.push_back(tflite
                                  ? tflite->Check(target, findings)
                                  : RefuseFormat("TFLite", "ONNX", findings));
        break;
      case Target::Runtime::kOnnx:
        results.met.push_back(is_onnx
                                  ? CheckOpset(graph, target, findings)
                                  : RefuseFormat("ONNX", "TFLite", findings));
        break;
      case Target::Runtime::kArmNn:
        if (!armnn) armnn = ArmNnDemands(graph, findings);
        results.met.push_back(armnn->Check(target, findings));
    }
  }
  return results;
}

}  // namespace assay
