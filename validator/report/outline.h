#ifndef ASSAY_VALIDATOR_REPORT_OUTLINE_H_
#define ASSAY_VALIDATOR_REPORT_OUTLINE_H_

#include <span>

#include "assay/v1/report.pb.h"
#include "validator/ir/graph.h"

namespace assay {

// Fills in the report's `graphs`. The graph need not be valid. `inferred` has,
// by subgraph and tensor, the shapes that validation found.
void AddOutlines(const Graph& graph,
                 std::span<const std::span<const Shape>> inferred,
                 v1::Report& report);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_REPORT_OUTLINE_H_
