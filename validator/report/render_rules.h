#ifndef ASSAY_VALIDATOR_REPORT_RENDER_RULES_H_
#define ASSAY_VALIDATOR_REPORT_RENDER_RULES_H_

#include <string>
#include <string_view>
#include <vector>

#include "validator/report/registry.h"
#include "validator/report/render_layout.h"

namespace assay {

// "error", "warning" or "target".
const char* SeverityWord(Severity severity);

// What the rule checks, why, and how to mend a model that breaks it.
std::string RenderRule(const RuleInfo& rule, const Palette& palette);

std::string RenderRuleAsMarkdown(const RuleInfo& rule);

// One line for each rule.
std::string RenderRuleList();

// The whole reference, as docs/rules.md holds it.
std::string RenderRuleReference();

// The ids of a few rules that a mistyped or partial `id` may mean, best first.
std::vector<std::string> SuggestRules(std::string_view id);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_REPORT_RENDER_RULES_H_
