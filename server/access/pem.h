#ifndef ASSAY_SERVER_ACCESS_PEM_H_
#define ASSAY_SERVER_ACCESS_PEM_H_

#include <openssl/x509.h>

#include <memory>
#include <string>
#include <vector>

namespace assay {

using Certificate = std::unique_ptr<X509, decltype(&X509_free)>;
using PrivateKey = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;

// Empty unless all are whole.
std::vector<Certificate> ReadCertificates(const std::string& pem);

// Null if there is none, or it is encrypted.
PrivateKey ReadPrivateKey(const std::string& pem);

}  // namespace assay

#endif  // ASSAY_SERVER_ACCESS_PEM_H_
