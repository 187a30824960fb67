#include "server/access/tls.h"

#include <openssl/err.h>

#include <vector>

#include "server/access/pem.h"

namespace assay {

absl::Status CheckTlsIdentity(const TlsIdentity& identity) {
  const std::vector<Certificate> chain =
      ReadCertificates(identity.certificate_chain);
  if (chain.empty()) {
    return absl::InvalidArgumentError(
        "the file of --tls-cert does not hold whole certificates in PEM");
  }
  if (!identity.client_authorities.empty() &&
      ReadCertificates(identity.client_authorities).empty()) {
    return absl::InvalidArgumentError(
        "the file of --tls-client-ca does not hold whole certificates in PEM");
  }
  const PrivateKey key = ReadPrivateKey(identity.private_key);
  const bool matches =
      key != nullptr && X509_check_private_key(chain[0].get(), key.get()) == 1;
  ERR_clear_error();
  if (matches) return absl::OkStatus();
  return absl::InvalidArgumentError(
      key == nullptr
          ? "the file of --tls-key holds no unencrypted private key in PEM"
          : "the key of --tls-key does not belong to the first certificate of "
            "--tls-cert");
}

}  // namespace assay
