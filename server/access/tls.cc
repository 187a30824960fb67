#include "server/access/tls.h"

#include <openssl/err.h>
#include <openssl/pem.h>

#include <memory>
#include <vector>

namespace assay {
namespace {

using Reader = std::unique_ptr<BIO, decltype(&BIO_free)>;
using Certificate = std::unique_ptr<X509, decltype(&X509_free)>;
using Key = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;

Reader Read(const std::string& pem) {
  return {BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free};
}

// Empty unless all are whole.
std::vector<Certificate> ReadCertificates(const std::string& pem) {
  const Reader reader = Read(pem);
  std::vector<Certificate> certificates;
  while (X509* next =
             PEM_read_bio_X509(reader.get(), nullptr, nullptr, nullptr))
    certificates.emplace_back(next, X509_free);
  if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE)
    certificates.clear();
  ERR_clear_error();
  return certificates;
}

Key ReadKey(const std::string& pem) {
  // Without a callback, OpenSSL would ask the terminal for a passphrase.
  pem_password_cb* no_passphrase = [](char*, int, int, void*) { return -1; };
  return {
      PEM_read_bio_PrivateKey(Read(pem).get(), nullptr, no_passphrase, nullptr),
      EVP_PKEY_free};
}

}  // namespace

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
  const Key key = ReadKey(identity.private_key);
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
