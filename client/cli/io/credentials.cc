#include "client/cli/io/credentials.h"

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "client/cli/io/console.h"
#include "server/access/tls.h"

namespace assay::cli {
namespace {

constexpr size_t kMostBytes = size_t{4} << 20;

absl::Status BadFile(const char* flag, const std::string& path,
                     const std::string& cause) {
  return Failure(absl::StrFormat("%s \"%s\": %s", flag, Escape(path), cause));
}

// As a stream, since a secret often comes through a pipe.
absl::StatusOr<std::string> ReadText(const char* flag,
                                     const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text(kMostBytes, '\0');
  if (file.read(text.data(), kMostBytes))
    return BadFile(flag, path, "it is too long");
  if (!file.eof())
    return BadFile(flag, path, std::generic_category().message(errno));
  text.resize(file.gcount());
  return std::string(absl::StripPrefix(text, "\xEF\xBB\xBF"));
}

absl::StatusOr<std::string> ReadPem(const char* flag, const std::string& path,
                                    const std::string& label) {
  if (path.empty()) return "";
  ASSIGN_OR_RETURN(std::string text, ReadText(flag, path));
  if (absl::StrContains(text, label + "-----")) return text;
  return BadFile(
      flag, path,
      "it holds no " + absl::AsciiStrToLower(label) + " in PEM form");
}

absl::StatusOr<client::TlsOptions> ReadTls(const CredentialFlags& flags) {
  if (flags.certificate.empty() != flags.private_key.empty()) {
    return Failure("--tls-cert and --tls-key go together");
  }
  client::TlsOptions tls;
  ASSIGN_OR_RETURN(tls.authorities,
                   ReadPem("--tls-ca", flags.authorities, "CERTIFICATE"));
  ASSIGN_OR_RETURN(tls.certificate_chain,
                   ReadPem("--tls-cert", flags.certificate, "CERTIFICATE"));
  ASSIGN_OR_RETURN(tls.private_key,
                   ReadPem("--tls-key", flags.private_key, "PRIVATE KEY"));
  if (flags.certificate.empty()) return tls;
  const absl::Status pair =
      CheckTlsIdentity({.certificate_chain = tls.certificate_chain,
                        .private_key = tls.private_key});
  if (!pair.ok()) return AsFailure(pair);
  return tls;
}

absl::StatusOr<std::string> ReadToken(const std::string& path) {
  if (path.empty()) {
    const char* token = std::getenv("ASSAY_TOKEN");
    return std::string(
        absl::StripAsciiWhitespace(token == nullptr ? "" : token));
  }
  ASSIGN_OR_RETURN(std::string token, ReadText("--token-file", path));
  absl::StripAsciiWhitespace(&token);
  if (token.empty()) return BadFile("--token-file", path, "it is empty");
  if (absl::StrContains(token, '\0')) {
    return BadFile("--token-file", path,
                   "it holds NUL bytes, as UTF-16 does: save it as UTF-8");
  }
  return token;
}

}  // namespace

absl::StatusOr<client::ConnectionOptions> ReadCredentials(
    const CredentialFlags& flags) {
  client::ConnectionOptions options;
  if (flags.tls || !flags.authorities.empty() || !flags.certificate.empty() ||
      !flags.private_key.empty()) {
    ASSIGN_OR_RETURN(options.tls, ReadTls(flags));
  }
  ASSIGN_OR_RETURN(options.token, ReadToken(flags.token_file));
  return options;
}

}  // namespace assay::cli
