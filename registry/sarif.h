#ifndef ASSAY_REGISTRY_SARIF_H_
#define ASSAY_REGISTRY_SARIF_H_

#include <span>
#include <string>

#include "assay/v1/report.pb.h"

namespace assay {

// One SARIF 2.1.0 log. `failures` are of files that got no report.
std::string RenderSarif(std::span<const v1::Report> reports,
                        std::span<const std::string> failures = {});

}  // namespace assay

#endif  // ASSAY_REGISTRY_SARIF_H_
