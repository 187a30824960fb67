#ifndef ASSAY_VALIDATOR_REPORT_RENDER_TRIALS_H_
#define ASSAY_VALIDATOR_REPORT_RENDER_TRIALS_H_

#include <string>
#include <vector>

#include "assay/v1/report.pb.h"
#include "validator/report/render_layout.h"

namespace assay {

// The trial's inputs, then each backend's results. Empty if there was none.
std::vector<std::string> TrialLines(const v1::Report& report,
                                    const Palette& palette);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_REPORT_RENDER_TRIALS_H_
