#ifndef ASSAY_REGISTRY_POLICY_H_
#define ASSAY_REGISTRY_POLICY_H_

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "assay/v1/service.pb.h"

namespace assay {

// What a registry asks of a model, beyond being valid. It judges reports, and
// so reads no model.
struct Policy {
  enum class Treatment { kRefuse, kWarn, kIgnore };

  // Adds what the report must hold for Apply().
  void Extend(v1::ValidateOptions& options) const;

  // Adds the findings and the verdict to a report for the extended `asked`.
  // A verdict that is there already must hold too.
  void Apply(const v1::ValidateOptions& asked, v1::Report& report) const;

  // As in PolicyVerdict.
  std::string Digest() const;

  std::set<std::string> targets;
  std::set<std::string> backends;
  std::optional<int64_t> max_size;
  std::optional<int64_t> max_memory;
  std::optional<int64_t> max_macs;
  // Shell patterns, in which case does not matter.
  std::set<std::string> banned_operators;
  // By rule id. For warnings and for the policy's own findings.
  std::map<std::string, Treatment> severities;
  bool needs_trial = false;
};

// Valid, and within the policy if one applied.
bool IsAdmitted(const v1::Report& report);

// Also meets each requested target, and passed its trial if it had one.
bool IsAccepted(const v1::Report& report);

}  // namespace assay

#endif  // ASSAY_REGISTRY_POLICY_H_
