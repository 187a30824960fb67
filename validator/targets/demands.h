#ifndef ASSAY_VALIDATOR_TARGETS_DEMANDS_H_
#define ASSAY_VALIDATOR_TARGETS_DEMANDS_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "validator/report/findings.h"
#include "validator/targets/check_targets.h"
#include "validator/targets/version.h"

namespace assay {

// Something about a model that bears on a runtime.
struct Remark {
  Rule rule;
  Location location;
  // Remarks with one rule and one text are repeats.
  std::string text;
  // The values at this location, which may differ among repeats.
  std::string detail;
  // Empty for the rule's general advice.
  std::string hint;
};

// Keeps the first of each set of repeats, so that a report stays short.
class RemarkGroups {
 public:
  struct Group {
    Remark first;
    // The least that will do, for a remark about versions.
    Version version = {};
    int64_t count = 0;

    // `text` with the detail and the count.
    absl::Status ToFault(const std::string& text) const;
  };

  void Add(Remark remark, const Version& version = {});
  // In order of first appearance.
  const std::vector<Group>& groups() const { return groups_; }

  void Report(Severity severity, Findings& findings) const;

 private:
  std::map<std::pair<Rule, std::string>, size_t> positions_;
  std::vector<Group> groups_;
};

// How a runtime's versions are named.
struct VersionScheme {
  // As in a Requirement.
  const char* runtime;
  // What goes before a version in a message.
  const char* prefix;
  // How many of a version's numbers are written.
  int parts;
  Version first;
};

// All that a model asks of one runtime.
class Demands {
 public:
  explicit Demands(const VersionScheme& scheme) : scheme_(scheme) {}

  // The text is a noun phrase, such as "CONV_2D with dilation".
  void Require(const Version& version, Remark remark);
  // No version will do. The text is a clause that names the runtime.
  void Refuse(Remark remark) { refusals_.Add(std::move(remark)); }
  // As Refuse(), for what the runtime can be given apart from any version. The
  // least version is still stated, leaving `aside`.
  void RefuseUnlessExtended(const char* aside, Remark remark);

  // Whatever is refused.
  Version LeastVersion() const;
  Requirement ToRequirement() const;

  // Adds a finding for each group that `target` does not meet.
  bool Check(const Target& target, Findings& findings) const;

  std::string Format(const Version& version) const;

 private:
  // Null if the first version will do.
  const RemarkGroups::Group* Highest() const;

  VersionScheme scheme_;
  RemarkGroups versions_;
  RemarkGroups refusals_;
  RemarkGroups extensions_;
  const char* aside_ = nullptr;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_TARGETS_DEMANDS_H_
