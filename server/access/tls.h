#ifndef ASSAY_SERVER_ACCESS_TLS_H_
#define ASSAY_SERVER_ACCESS_TLS_H_

#include <string>

#include "absl/status/status.h"

namespace assay {

// What a listener needs for TLS, in PEM.
struct TlsIdentity {
  // The server's own certificate first.
  std::string certificate_chain;
  std::string private_key;
  // Unless empty, a client must show a certificate that one of these signed.
  std::string client_authorities;

  friend bool operator==(const TlsIdentity&, const TlsIdentity&) = default;
};

// Whether a listener could use it. A failure quotes none of it.
absl::Status CheckTlsIdentity(const TlsIdentity& identity);

}  // namespace assay

#endif  // ASSAY_SERVER_ACCESS_TLS_H_
