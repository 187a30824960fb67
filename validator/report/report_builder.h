#ifndef ASSAY_VALIDATOR_REPORT_REPORT_BUILDER_H_
#define ASSAY_VALIDATOR_REPORT_REPORT_BUILDER_H_

#include <span>

#include "assay/v1/report.pb.h"
#include "validator/ir/graph.h"
#include "validator/report/findings.h"
#include "validator/targets/check_targets.h"

namespace assay {

void SetLocation(const Graph& graph, const Location& location,
                 v1::Location& out);

// Each fills its part of `report`, in the file's own names and indices.

// With `valid`. Errors come first, then target findings, then warnings.
void AddFindings(const Graph& graph, const Findings& findings,
                 v1::Report& report);
// Inputs, outputs, signatures and operators.
void AddInterface(const Graph& graph, v1::Report& report);
void AddRequirements(const Graph& graph,
                     std::span<const Requirement> requirements,
                     v1::Report& report);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_REPORT_REPORT_BUILDER_H_
