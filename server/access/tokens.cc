#include "server/access/tokens.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/digest.h"
#include "base/status_macros.h"
#include "base/text.h"

namespace assay {
namespace {

constexpr size_t kShortestToken = 16;

constexpr std::pair<const char*, Scopes> kScopeNames[] = {
    {"validate", kValidateScope},
    {"infer", kInferScope},
    {"manage", kManageScope},
};

absl::StatusOr<Scopes> ParseScope(absl::string_view word) {
  for (const auto& [name, scope] : kScopeNames) {
    if (absl::EqualsIgnoreCase(word, name)) return scope;
  }
  return absl::InvalidArgumentError(
      "between the name and the token is a word other than validate, infer and "
      "manage");
}

absl::StatusOr<std::string> DigestOfToken(const std::string& token) {
  if (absl::StartsWith(token, "sha256:")) {
    std::string digest = absl::AsciiStrToLower(token);
    if (HexOf(digest)) return digest;
    return absl::InvalidArgumentError("\"sha256:\" takes 64 hex digits");
  }
  if (!std::ranges::all_of(token, absl::ascii_isgraph) ||
      token.find_first_of("\"'") != std::string::npos) {
    return absl::InvalidArgumentError(
        "the token holds quotes, or characters that no header can carry");
  }
  if (token.size() < kShortestToken) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "the last word is the token, and needs %d characters", kShortestToken));
  }
  return DigestOf(token);
}

absl::Status AddToken(const std::vector<std::string>& words, Tokens& tokens) {
  if (words.size() < 3)
    return absl::InvalidArgumentError("it is not NAME SCOPE[,SCOPE...] TOKEN");
  Grant grant = {.name = words.front()};
  for (size_t i = 1; i + 1 < words.size(); ++i) {
    ASSIGN_OR_RETURN(const Scopes scope, ParseScope(words[i]));
    grant.scopes |= scope;
  }
  ASSIGN_OR_RETURN(std::string digest, DigestOfToken(words.back()));
  if (tokens.emplace(std::move(digest), std::move(grant)).second)
    return absl::OkStatus();
  return absl::InvalidArgumentError("an earlier line has the same token");
}

}  // namespace

absl::Status Grant::Permit(Scopes needed, std::string_view action) const {
  if ((scopes & needed) != 0) return absl::OkStatus();
  std::vector<const char*> names;
  for (const auto& [scope_name, scope] : kScopeNames) {
    if ((needed & scope) != 0) names.push_back(scope_name);
  }
  return absl::PermissionDeniedError(absl::StrFormat(
      "%s needs the scope %s, which the token %s lacks", std::string(action),
      absl::StrJoin(names, " or "), Quote(name)));
}

absl::StatusOr<Tokens> ParseTokens(std::string_view text) {
  if (ToUtf8(text) != text || text.find('\0') != std::string_view::npos)
    return absl::InvalidArgumentError("it is not text in UTF-8");
  Tokens tokens;
  int number = 0;
  for (const absl::string_view line : absl::StrSplit(
           absl::StripPrefix({text.data(), text.size()}, "\xEF\xBB\xBF"),
           '\n')) {
    ++number;
    std::vector<std::string> words =
        absl::StrSplit(line, absl::ByAnyChar(" \t\r,"), absl::SkipEmpty());
    words.erase(std::ranges::find_if(words,
                                     [](const std::string& word) {
                                       return word.starts_with('#');
                                     }),
                words.end());
    if (words.empty()) continue;
    if (const absl::Status added = AddToken(words, tokens); !added.ok()) {
      return absl::InvalidArgumentError(
          absl::StrFormat("line %d: %s", number, added.message()));
    }
  }
  return tokens;
}

}  // namespace assay
