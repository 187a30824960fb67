#ifndef ASSAY_VALIDATOR_REPORT_FAULT_H_
#define ASSAY_VALIDATOR_REPORT_FAULT_H_

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/str_format.h"
#include "validator/report/rule.h"

namespace assay {

// A fault is an INVALID_ARGUMENT status that carries the rule that was broken.
absl::Status MakeFault(Rule rule, const std::string& message);

// The message is a lower-case clause that gives what was found and what is
// needed. Text from a user goes through Quote().
template <typename... Args>
absl::Status Fault(Rule rule, const absl::FormatSpec<Args...>& format,
                   const Args&... args) {
  return MakeFault(rule, absl::StrFormat(format, args...));
}

// Replaces the rule's general advice with a sentence about this fault.
absl::Status WithHint(absl::Status fault, const std::string& hint);

// "context: message", with the same code, rule and hint. `status` is not OK.
absl::Status WithContext(const absl::Status& status,
                         const std::string& context);

std::optional<Rule> RuleOf(const absl::Status& fault);
std::optional<std::string> HintOf(const absl::Status& fault);

// As a plain status whose message starts with the rule's id, for a caller who
// gets no report. Any other status is returned as it is.
absl::Status Flatten(const absl::Status& fault);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_REPORT_FAULT_H_
