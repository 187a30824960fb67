#include "server/access/pem.h"

#include <openssl/err.h>
#include <openssl/pem.h>

namespace assay {
namespace {

using Reader = std::unique_ptr<BIO, decltype(&BIO_free)>;

Reader Read(const std::string& pem) {
  return {BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free};
}

}  // namespace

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

PrivateKey ReadPrivateKey(const std::string& pem) {
  // Without a callback, OpenSSL would ask the terminal for a passphrase.
  pem_password_cb* no_passphrase = [](char*, int, int, void*) { return -1; };
  return {
      PEM_read_bio_PrivateKey(Read(pem).get(), nullptr, no_passphrase, nullptr),
      EVP_PKEY_free};
}

}  // namespace assay
