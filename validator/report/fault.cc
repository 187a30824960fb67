#include "validator/report/fault.h"

#include "absl/strings/cord.h"
#include "absl/strings/str_cat.h"

namespace assay {
namespace {

constexpr char kRulePayload[] = "assay/rule";
constexpr char kHintPayload[] = "assay/hint";

}  // namespace

absl::Status MakeFault(Rule rule, const std::string& message) {
  absl::Status fault = absl::InvalidArgumentError(message);
  fault.SetPayload(
      kRulePayload,
      absl::Cord(absl::string_view(std::string(1, static_cast<char>(rule)))));
  return fault;
}

absl::Status WithHint(absl::Status fault, const std::string& hint) {
  fault.SetPayload(kHintPayload, absl::Cord(hint));
  return fault;
}

absl::Status WithContext(const absl::Status& status,
                         const std::string& context) {
  absl::Status result(status.code(),
                      absl::StrCat(context, ": ", status.message()));
  status.ForEachPayload([&](absl::string_view key, const absl::Cord& value) {
    result.SetPayload(key, value);
  });
  return result;
}

std::optional<Rule> RuleOf(const absl::Status& fault) {
  const auto payload = fault.GetPayload(kRulePayload);
  if (!payload) return std::nullopt;
  return static_cast<Rule>((*payload)[0]);
}

std::optional<std::string> HintOf(const absl::Status& fault) {
  const auto payload = fault.GetPayload(kHintPayload);
  if (!payload) return std::nullopt;
  return std::string(*payload);
}

absl::Status Flatten(const absl::Status& fault) {
  const std::optional<Rule> rule = RuleOf(fault);
  if (!rule) return fault;
  const std::optional<std::string> hint = HintOf(fault);
  return {fault.code(), absl::StrCat(RuleId(*rule), ": ", fault.message(),
                                     hint ? ". " + *hint : "")};
}

}  // namespace assay
