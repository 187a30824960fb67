#ifndef ASSAY_REGISTRY_HTML_H_
#define ASSAY_REGISTRY_HTML_H_

#include <span>
#include <string>

#include "assay/v1/report.pb.h"

namespace assay {

// One page that has no script and loads nothing. It draws the reports'
// `graphs`. `failures` are of files that got no report.
std::string RenderHtml(std::span<const v1::Report> reports,
                       std::span<const std::string> failures = {});

}  // namespace assay

#endif  // ASSAY_REGISTRY_HTML_H_
