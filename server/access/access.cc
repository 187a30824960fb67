#include "server/access/access.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/digest.h"
#include "base/files.h"
#include "base/status_macros.h"
#include "base/text.h"

namespace assay {

absl::StatusOr<bool> Access::Reload() {
  // Faulty certificates must not keep a token from being revoked.
  const absl::StatusOr<bool> tls = ReloadTls();
  ASSIGN_OR_RETURN(const bool tokens, ReloadTokens());
  RETURN_IF_ERROR(tls.status());
  return *tls || tokens;
}

absl::StatusOr<bool> Access::ReloadTls() {
  if (options_.certificate.empty()) return false;
  TlsIdentity identity;
  ASSIGN_OR_RETURN(identity.certificate_chain, ReadFile(options_.certificate));
  ASSIGN_OR_RETURN(identity.private_key, ReadFile(options_.private_key));
  if (!options_.client_authorities.empty()) {
    ASSIGN_OR_RETURN(identity.client_authorities,
                     ReadFile(options_.client_authorities));
    // No authorities would mean no check.
    if (identity.client_authorities.empty())
      return absl::InvalidArgumentError("the file of --tls-client-ca is empty");
  }
  if (const auto current = tls(); current != nullptr && *current == identity)
    return false;
  RETURN_IF_ERROR(CheckTlsIdentity(identity));
  const std::scoped_lock lock(mutex_);
  tls_ = std::make_shared<const TlsIdentity>(std::move(identity));
  return true;
}

absl::StatusOr<bool> Access::ReloadTokens() {
  if (!needs_tokens()) return false;
  ASSIGN_OR_RETURN(const std::string text, ReadFile(options_.tokens));
  absl::StatusOr<Tokens> tokens = ParseTokens(text);
  if (!tokens.ok()) {
    return absl::InvalidArgumentError(absl::StrCat("the tokens in ",
                                                   Quote(options_.tokens), ": ",
                                                   tokens.status().message()));
  }
  const std::scoped_lock lock(mutex_);
  return std::exchange(tokens_, *tokens) != *tokens;
}

std::shared_ptr<const TlsIdentity> Access::tls() const {
  const std::scoped_lock lock(mutex_);
  return tls_;
}

absl::StatusOr<Grant> Access::Authenticate(
    std::string_view authorization) const {
  if (!needs_tokens()) return Grant{.scopes = kAllScopes};
  constexpr absl::string_view kScheme = "Bearer ";
  const absl::string_view header(authorization.data(), authorization.size());
  if (!absl::StartsWithIgnoreCase(header, kScheme)) {
    return absl::UnauthenticatedError(
        "this server needs a token, in the header \"authorization: Bearer "
        "TOKEN\"");
  }
  const std::string digest = DigestOf(
      std::string(absl::StripAsciiWhitespace(header.substr(kScheme.size()))));
  const std::scoped_lock lock(mutex_);
  const auto found = tokens_.find(digest);
  if (found == tokens_.end())
    return absl::UnauthenticatedError("the token is not one of this server's");
  return found->second;
}

}  // namespace assay
