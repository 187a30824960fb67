#ifndef ASSAY_VALIDATOR_TARGETS_ONNX_H_
#define ASSAY_VALIDATOR_TARGETS_ONNX_H_

#include "validator/ir/graph.h"
#include "validator/report/findings.h"
#include "validator/targets/check_targets.h"
#include "validator/targets/target.h"

// A runtime goes by the opset that a file imports. Its operators may need less,
// which says how far the import could be lowered with nothing else changed.

namespace assay {

Requirement OpsetRequirement(const Graph& graph);

// Adds a finding if `target` is not met.
bool CheckOpset(const Graph& graph, const Target& target, Findings& findings);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_TARGETS_ONNX_H_
