#ifndef ASSAY_VALIDATOR_REPORT_RENDER_REPORT_H_
#define ASSAY_VALIDATOR_REPORT_RENDER_REPORT_H_

#include <string>

#include "assay/v1/report.pb.h"
#include "validator/report/render_layout.h"

namespace assay {

// The findings, as a compiler prints its diagnostics.
std::string RenderFindings(const v1::Report& report, const Palette& palette);

// The findings, the verdict, and then what the report knows of a valid model.
std::string RenderReport(const v1::Report& report, const Palette& palette);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_REPORT_RENDER_REPORT_H_
