#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "assay/v1/cli.pb.h"
#include "base/text.h"
#include "client/cli/commands/commands.h"
#include "validator/report/render_rules.h"

namespace assay::cli {
namespace {

v1::RuleDescription ToMessage(const RuleInfo& rule) {
  v1::RuleDescription message;
  message.set_rule(RuleId(rule.rule));
  message.set_severity(absl::AsciiStrToUpper(SeverityWord(rule.severity)));
  message.set_checks(rule.checks);
  message.set_why(rule.why);
  message.set_fix(rule.fix);
  return message;
}

absl::Status UnknownRule(const std::string& id) {
  const std::vector<std::string> near = SuggestRules(id);
  return Failure(absl::StrCat(
      "there is no rule ", Quote(id), ". ",
      near.empty() ? "`assay explain` lists them all."
                   : "Did you mean " + absl::StrJoin(near, ", ") + "?"));
}

void PrintAllRules(Format format) {
  switch (format) {
    default:
      return Print(RenderRuleList());
    case Format::kMarkdown:
      return Print(RenderRuleReference());
    case Format::kJson:
      for (const RuleInfo& rule : AllRules()) PrintJson(ToMessage(rule));
  }
}

}  // namespace

Outcome ExplainCommand(const ExplainFlags& flags, const CommonFlags& common) {
  if (flags.rule.empty()) {
    PrintAllRules(common.format);
    return ExitStatus::kSuccess;
  }
  const RuleInfo* rule = FindRule(flags.rule);
  if (rule == nullptr) return UnknownRule(flags.rule);
  switch (common.format) {
    default:
      Print(RenderRule(*rule, PaletteFor(stdout)));
      break;
    case Format::kMarkdown:
      Print(RenderRuleAsMarkdown(*rule));
      break;
    case Format::kJson:
      PrintJson(ToMessage(*rule));
  }
  return ExitStatus::kSuccess;
}

}  // namespace assay::cli
