#include "registry/policy_file.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <set>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "backends/backend_kind.h"
#include "base/files.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "validator/report/registry.h"
#include "validator/report/render_rules.h"
#include "validator/targets/target.h"

namespace assay {
namespace {

absl::Status Mistake(const YAML::Mark& place, absl::string_view cause) {
  return absl::InvalidArgumentError(
      absl::StrCat(std::max(place.line, 0) + 1, ": ", cause));
}

// A key and its value. An empty value has no place of its own.
struct Setting {
  absl::Status Needs(absl::string_view what) const {
    return Mistake(
        key.Mark(),
        absl::StrCat(Escape(key.Scalar()), " takes ", what,
                     value.IsScalar() ? ", not " + Quote(value.Scalar()) : ""));
  }

  YAML::Node key;
  YAML::Node value;
};

absl::Status ForEachSetting(
    const YAML::Node& map,
    absl::FunctionRef<absl::Status(const Setting&)> read) {
  std::set<std::string> seen;
  for (const auto& entry : map) {
    if (!seen.insert(entry.first.Scalar()).second)
      return Mistake(entry.first.Mark(),
                     Quote(entry.first.Scalar()) + " is set twice");
    RETURN_IF_ERROR(read({entry.first, entry.second}));
  }
  return absl::OkStatus();
}

absl::Status ReadList(
    const Setting& setting, std::set<std::string>& list,
    absl::FunctionRef<absl::Status(const std::string&)> check) {
  if (setting.value.IsMap()) return setting.Needs("a list");
  const std::vector<YAML::Node> items =
      setting.value.IsScalar()
          ? std::vector{setting.value}
          : std::vector<YAML::Node>(setting.value.begin(), setting.value.end());
  for (const YAML::Node& item : items) {
    if (!item.IsScalar())
      return setting.Needs("a list of words, with no space after a colon");
    if (const absl::Status status = check(item.Scalar()); !status.ok())
      return Mistake(item.Mark(), status.message());
    list.insert(item.Scalar());
  }
  return absl::OkStatus();
}

absl::Status CheckBackend(const std::string& name) {
  for (size_t kind = 0; kind < kBackendKindCount; ++kind) {
    if (name == BackendName(static_cast<BackendKind>(kind)))
      return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrCat(
      "there is no backend ", Quote(name), "; use cpu, opencl or reference"));
}

// "Loop, If" without brackets is one word to YAML, and would ban nothing.
absl::Status CheckPattern(const std::string& pattern) {
  if (!pattern.empty() && pattern.find_first_of(", ") == std::string::npos)
    return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(Quote(pattern),
                   " is not one operator's type; write a list as [Loop, If]"));
}

// "2000", "1.5e9", "20 MB", "4GiB" or "300M".
absl::Status ReadAmount(const Setting& setting,
                        std::optional<int64_t>& amount) {
  const std::string text = absl::StrReplaceAll(
      absl::AsciiStrToLower(setting.value.Scalar()), {{"_", ""}});
  absl::string_view number = text;
  absl::ConsumeSuffix(&number, "b");
  const bool is_binary = absl::ConsumeSuffix(&number, "i");
  const size_t power =
      number.empty() ? 0 : std::string_view("kmgt").find(number.back()) + 1;
  if (power > 0) number.remove_suffix(1);
  double value = 0;
  if (!absl::SimpleAtod(number, &value) || !(value >= 0) ||
      !((value *= std::pow(is_binary ? 1024 : 1000, power)) < 0x1p62))
    return setting.Needs("an amount such as 2000, 300M, 20MB or 4GiB");
  amount = std::llround(value);
  return absl::OkStatus();
}

absl::Status ReadSeverity(const Setting& setting, Policy& policy) {
  const std::string& id = setting.key.Scalar();
  const RuleInfo* rule = FindRule(id);
  if (rule == nullptr) {
    const std::vector<std::string> near = SuggestRules(id);
    return Mistake(
        setting.key.Mark(),
        absl::StrCat("there is no rule ", Quote(id),
                     near.empty() ? "" : "; did you mean " + near[0] + "?"));
  }
  if (rule->severity == Severity::kTarget)
    return Mistake(
        setting.key.Mark(),
        "a target is met or missed as a whole; list it under targets, or not");
  using enum Policy::Treatment;
  const std::map<std::string, Policy::Treatment> words = {
      {"error", kRefuse}, {"warning", kWarn}, {"ignore", kIgnore}};
  const auto word = words.find(absl::AsciiStrToLower(setting.value.Scalar()));
  if (word == words.end()) return setting.Needs("error, warning or ignore");
  if (rule->severity == Severity::kError && word->second == kWarn)
    return Mistake(setting.key.Mark(),
                   id + " makes a model invalid, which no policy can change");
  policy.severities[id] = word->second;
  return absl::OkStatus();
}

absl::Status ReadSetting(const Setting& setting, Policy& policy) {
  const std::string& name = setting.key.Scalar();
  if (name == "targets")
    return ReadList(setting, policy.targets, [](const std::string& text) {
      return ParseTarget(text).status();
    });
  if (name == "backends")
    return ReadList(setting, policy.backends, CheckBackend);
  if (name == "banned_operators")
    return ReadList(setting, policy.banned_operators, CheckPattern);
  if (name == "max_size") return ReadAmount(setting, policy.max_size);
  if (name == "max_memory") return ReadAmount(setting, policy.max_memory);
  if (name == "max_macs") return ReadAmount(setting, policy.max_macs);
  if (name == "trial") {
    return YAML::convert<bool>::decode(setting.value, policy.needs_trial)
               ? absl::OkStatus()
               : setting.Needs("true or false");
  }
  if (name == "severities") {
    if (!setting.value.IsMap() && !setting.value.IsNull())
      return setting.Needs("lines of \"RULE: error, warning or ignore\"");
    return ForEachSetting(setting.value, [&](const Setting& entry) {
      return ReadSeverity(entry, policy);
    });
  }
  return Mistake(
      setting.key.Mark(),
      absl::StrCat("there is no setting ", Quote(name),
                   "; use targets, backends, max_size, max_memory, max_macs, "
                   "banned_operators, severities or trial"));
}

absl::Status Parse(const std::string& text, Policy& policy) {
  std::vector<YAML::Node> documents;
  try {
    documents = YAML::LoadAll(text);
  } catch (const YAML::Exception& error) {
    return Mistake(error.mark, "it is not YAML: " + Escape(error.msg));
  }
  std::erase_if(documents,
                [](const YAML::Node& document) { return document.IsNull(); });
  // As a failed copy leaves it, and it would let every model through.
  if (documents.empty())
    return Mistake({}, "it has no setting; write {} to ask for nothing");
  if (documents.size() > 1)
    return Mistake(documents[1].Mark(), "a second document starts here");
  if (!documents[0].IsMap())
    return Mistake(documents[0].Mark(),
                   "a policy is lines of \"SETTING: VALUE\"");
  return ForEachSetting(documents[0], [&](const Setting& setting) {
    return ReadSetting(setting, policy);
  });
}

}  // namespace

absl::StatusOr<Policy> ReadPolicy(const std::string& path) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
  Policy policy;
  if (const absl::Status status = Parse(text, policy); !status.ok())
    return absl::InvalidArgumentError(
        absl::StrCat(Escape(path), ":", status.message()));
  return policy;
}

absl::StatusOr<std::optional<Policy>> ReadPolicyIfAny(const std::string& path) {
  if (path.empty()) return std::nullopt;
  ASSIGN_OR_RETURN(Policy policy, ReadPolicy(path));
  return policy;
}

}  // namespace assay
