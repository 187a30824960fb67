#ifndef ASSAY_SERVER_ACCESS_ACCESS_H_
#define ASSAY_SERVER_ACCESS_ACCESS_H_

#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "server/access/tls.h"
#include "server/access/tokens.h"

namespace assay {

// Paths, each empty if it is not used.
struct AccessOptions {
  std::string certificate;
  std::string private_key;
  // Clients must show a certificate that one of these has signed.
  std::string client_authorities;
  std::string tokens;

  bool authenticates() const {
    return !client_authorities.empty() || !tokens.empty();
  }
};

// The certificates and tokens in force. Thread-safe.
class Access {
 public:
  // Lets everyone in, in plain text, until Reload().
  explicit Access(AccessOptions options = {}) : options_(std::move(options)) {}

  // Reads the files again, and returns whether any had changed. What was in
  // force stays so if its files are faulty.
  absl::StatusOr<bool> Reload();

  bool needs_tokens() const { return !options_.tokens.empty(); }

  bool certifies() const { return !options_.client_authorities.empty(); }

  // Null for plain text. The pointer changes when the files have.
  std::shared_ptr<const TlsIdentity> tls() const;

  // `authorization` is the header's value. Without tokens, whoever has
  // connected has every scope, and no name. UNAUTHENTICATED for a missing or
  // wrong token.
  absl::StatusOr<Grant> Authenticate(std::string_view authorization) const;

 private:
  absl::StatusOr<bool> ReloadTls();
  absl::StatusOr<bool> ReloadTokens();

  const AccessOptions options_;

  mutable std::mutex mutex_;
  std::shared_ptr<const TlsIdentity> tls_;
  Tokens tokens_;
};

}  // namespace assay

#endif  // ASSAY_SERVER_ACCESS_ACCESS_H_
