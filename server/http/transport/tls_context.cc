#include "server/http/transport/tls_context.h"

#include <openssl/ssl.h>

#include <algorithm>

#include "server/access/pem.h"

namespace assay::http {
namespace {

bool UseChainAndKey(const TlsIdentity& identity, SSL_CTX* context) {
  const auto extend_chain = [&](const Certificate& next) {
    return SSL_CTX_get0_certificate(context) == nullptr
               ? SSL_CTX_use_certificate(context, next.get()) == 1
               : SSL_CTX_add1_chain_cert(context, next.get()) == 1;
  };
  const PrivateKey key = ReadPrivateKey(identity.private_key);
  return std::ranges::all_of(ReadCertificates(identity.certificate_chain),
                             extend_chain) &&
         SSL_CTX_use_PrivateKey(context, key.get()) == 1;
}

bool DemandCertificates(const std::string& authorities, SSL_CTX* context) {
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT,
                     nullptr);
  // Without one, a client that resumes its session is refused.
  constexpr unsigned char kSessionContext[] = "assay";
  SSL_CTX_set_session_id_context(context, kSessionContext,
                                 sizeof(kSessionContext));
  X509_STORE* trusted = SSL_CTX_get_cert_store(context);
  const auto trust = [&](const Certificate& next) {
    return X509_STORE_add_cert(trusted, next.get()) == 1 &&
           SSL_CTX_add_client_CA(context, next.get()) == 1;
  };
  return std::ranges::all_of(ReadCertificates(authorities), trust);
}

}  // namespace

TlsContext NewTlsContext(const TlsIdentity& identity) {
  TlsContext context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  if (context == nullptr || !UseChainAndKey(identity, context.get()) ||
      (!identity.client_authorities.empty() &&
       !DemandCertificates(identity.client_authorities, context.get()))) {
    return nullptr;
  }
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  // HTTP knows by itself whether a request was cut short.
  SSL_CTX_set_options(context.get(),
                      SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF);
  SSL_CTX_set_mode(context.get(), SSL_MODE_ENABLE_PARTIAL_WRITE);
  return context;
}

std::string CertifiedName(const SSL& session) {
  const X509* certificate = SSL_get0_peer_certificate(&session);
  if (certificate == nullptr) return "";
  const std::unique_ptr<BIO, decltype(&BIO_free)> text(BIO_new(BIO_s_mem()),
                                                       BIO_free);
  X509_NAME_print_ex(text.get(), X509_get_subject_name(certificate), 0,
                     XN_FLAG_RFC2253);
  char* data = nullptr;
  const size_t size = BIO_get_mem_data(text.get(), &data);
  return size == 0 ? "" : std::string(data, size);
}

}  // namespace assay::http
