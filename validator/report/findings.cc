#include "validator/report/findings.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "validator/report/fault.h"

namespace assay {

bool Findings::Add(Severity severity, const absl::Status& fault,
                   const Location& location) {
  if (fault.ok()) return true;
  Finding finding = {RuleOf(fault).value_or(Rule::kUnchecked), severity,
                     location, std::string(fault.message()), HintOf(fault)};
  // A subgraph is checked once for each way that it is called.
  if (std::ranges::find(kept_, finding) != kept_.end()) return false;
  if (++counts_[static_cast<size_t>(severity)] > limit_) {
    ++omitted_;
  } else {
    kept_.push_back(std::move(finding));
  }
  return false;
}

std::string TensorLabel(const Subgraph& subgraph, TensorId id) {
  const Tensor& tensor = subgraph.tensors[id];
  const std::string name = tensor.name.empty() ? "" : " " + Quote(tensor.name);
  if (tensor.naming == Naming::kIndex) return absl::StrCat("tensor ", id, name);
  if (tensor.naming == Naming::kAttribute) return "attribute" + name;
  return name.empty() ? "an unnamed tensor" : "tensor" + name;
}

absl::Status AboutTensor(const absl::Status& status, const Subgraph& subgraph,
                         TensorId id) {
  return status.ok() ? status : WithContext(status, TensorLabel(subgraph, id));
}

std::string NodeLabel(const Node& node) {
  const Origin& origin = node.origin;
  return absl::StrCat("operator ", origin.index, " (", Escape(origin.type),
                      origin.name.empty() ? "" : " " + Quote(origin.name), ")");
}

}  // namespace assay
