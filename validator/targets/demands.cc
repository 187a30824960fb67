#include "validator/targets/demands.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "validator/report/fault.h"

namespace assay {

absl::Status RemarkGroups::Group::ToFault(const std::string& text) const {
  absl::Status fault = MakeFault(
      first.rule,
      absl::StrCat(text, first.detail.empty() ? "" : ": ", first.detail,
                   count > 1
                       ? absl::StrFormat(" (and %d more like it)", count - 1)
                       : ""));
  return first.hint.empty() ? fault : WithHint(fault, first.hint);
}

void RemarkGroups::Add(Remark remark, const Version& version) {
  const auto [position, added] =
      positions_.try_emplace({remark.rule, remark.text}, groups_.size());
  if (added) groups_.push_back({std::move(remark), version});
  ++groups_[position->second].count;
}

void RemarkGroups::Report(Severity severity, Findings& findings) const {
  for (const Group& group : groups_) {
    findings.Add(severity, group.ToFault(group.first.text),
                 group.first.location);
  }
}

void Demands::Require(const Version& version, Remark remark) {
  if (version > scheme_.first) versions_.Add(std::move(remark), version);
}

void Demands::RefuseUnlessExtended(const char* aside, Remark remark) {
  aside_ = aside;
  extensions_.Add(std::move(remark));
}

const RemarkGroups::Group* Demands::Highest() const {
  if (versions_.groups().empty()) return nullptr;
  return &*std::ranges::max_element(versions_.groups(), {},
                                    &RemarkGroups::Group::version);
}

Version Demands::LeastVersion() const {
  const RemarkGroups::Group* highest = Highest();
  return highest == nullptr ? scheme_.first : highest->version;
}

Requirement Demands::ToRequirement() const {
  if (!refusals_.groups().empty()) {
    const Remark& refusal = refusals_.groups().front().first;
    return {scheme_.runtime, "", refusal.text, refusal.location};
  }
  Requirement requirement = {scheme_.runtime, Format(LeastVersion()),
                             "nothing needs more"};
  if (const RemarkGroups::Group* highest = Highest()) {
    requirement.reason = highest->first.text;
    requirement.location = highest->first.location;
  }
  if (aside_ != nullptr) {
    absl::StrAppend(&requirement.reason, " (leaving aside ", aside_, ")");
  }
  return requirement;
}

bool Demands::Check(const Target& target, Findings& findings) const {
  refusals_.Report(Severity::kTarget, findings);
  extensions_.Report(Severity::kTarget, findings);
  bool met = refusals_.groups().empty() && extensions_.groups().empty();
  if (target.version.empty()) return met;

  Version offered = {};
  std::copy_n(target.version.begin(),
              std::min(target.version.size(), offered.size()), offered.begin());
  for (const RemarkGroups::Group& group : versions_.groups()) {
    if (group.version <= offered) continue;
    met = false;
    findings.Add(Severity::kTarget,
                 group.ToFault(absl::StrFormat(
                     "%s needs %s %s, but the target is %s", group.first.text,
                     scheme_.prefix, Format(group.version), Format(offered))),
                 group.first.location);
  }
  return met;
}

std::string Demands::Format(const Version& version) const {
  return absl::StrJoin(version.begin(), version.begin() + scheme_.parts, ".");
}

}  // namespace assay
