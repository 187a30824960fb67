#ifndef ASSAY_REGISTRY_GRAPH_DRAWING_H_
#define ASSAY_REGISTRY_GRAPH_DRAWING_H_

#include <string>
#include <string_view>

#include "assay/v1/report.pb.h"

namespace assay {

// Any bytes as text in HTML or SVG, or in an attribute's quotes.
std::string HtmlText(std::string_view text);

// The id of an operator's box. `prefix` tells the page's reports apart.
std::string AnchorOf(const std::string& prefix, int subgraph,
                     int operator_index);

// An SVG element, in which the operators that have findings are marked and lead
// to the ids "PREFIXfinding-N".
std::string DrawGraph(const v1::Report& report, const v1::GraphOutline& graph,
                      const std::string& prefix);

}  // namespace assay

#endif  // ASSAY_REGISTRY_GRAPH_DRAWING_H_
