#ifndef ASSAY_VALIDATOR_TARGETS_RUNTIMES_H_
#define ASSAY_VALIDATOR_TARGETS_RUNTIMES_H_

#include "validator/ir/graph.h"
#include "validator/report/findings.h"
#include "validator/targets/demands.h"

namespace assay {

Demands NnapiDemands(const Graph& graph);
// `findings` has the warnings of the passes, of which Arm NN refuses some.
Demands ArmNnDemands(const Graph& graph, const Findings& findings);
// Also warns where the file states less than it needs.
Demands TfliteDemands(const Graph& graph, Findings& findings);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_TARGETS_RUNTIMES_H_
