#ifndef ASSAY_VALIDATOR_REPORT_REGISTRY_H_
#define ASSAY_VALIDATOR_REPORT_REGISTRY_H_

#include <span>
#include <string_view>

#include "validator/report/rule.h"

namespace assay {

// The source of `assay explain` and of the rule reference. Each text is one or
// more whole sentences.
struct RuleInfo {
  Rule rule;
  // The usual one. `checks` says when a finding is milder.
  Severity severity;
  // What must hold.
  const char* checks;
  // What happens otherwise.
  const char* why;
  // How to mend the model or the request: the hint of a finding that has no
  // better one.
  const char* fix;
};

// In the order of Rule. A test holds that none is missing.
std::span<const RuleInfo> AllRules();

// Null if there is none.
const RuleInfo* FindRule(Rule rule);
// Also takes a target rule with a family, such as "target/armnn-conv2d".
const RuleInfo* FindRule(std::string_view id);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_REPORT_REGISTRY_H_
