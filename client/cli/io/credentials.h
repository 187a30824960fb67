#ifndef ASSAY_CLIENT_CLI_IO_CREDENTIALS_H_
#define ASSAY_CLIENT_CLI_IO_CREDENTIALS_H_

#include <string>

#include "absl/status/statusor.h"
#include "assay/client.h"

namespace assay::cli {

// Each string is a path, or empty.
struct CredentialFlags {
  bool operator==(const CredentialFlags&) const = default;

  bool tls = false;
  std::string authorities;
  std::string certificate;
  std::string private_key;
  std::string token_file;
};

// Without a token file, takes the token from ASSAY_TOKEN. An error is a
// Failure() that shows no secret.
absl::StatusOr<client::ConnectionOptions> ReadCredentials(
    const CredentialFlags& flags);

}  // namespace assay::cli

#endif  // ASSAY_CLIENT_CLI_IO_CREDENTIALS_H_
