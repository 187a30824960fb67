#include "server/grpc/credentials.h"

#include <grpc/grpc.h>
#include <grpc/grpc_security.h>
#include <grpcpp/security/server_credentials.h>

#include <mutex>
#include <string>
#include <utility>

namespace assay {
namespace {

// gRPC's own file watcher would take in a half-replaced pair of files, and then
// refuse every connection.
class CurrentCredentials : public grpc::ServerCredentials {
 public:
  explicit CurrentCredentials(const Access& access) : access_(access) {}

  void SetAuthMetadataProcessor(
      const std::shared_ptr<grpc::AuthMetadataProcessor>& /*processor*/)
      override {}

 private:
  int AddPortToServer(const std::string& address,
                      grpc_server* server) override {
    grpc_server_credentials* credentials =
        grpc_ssl_server_credentials_create_with_options(
            grpc_ssl_server_credentials_create_options_using_config_fetcher(
                access_.certifies()
                    ? GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY
                    : GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE,
                [](void* self, grpc_ssl_server_certificate_config** config) {
                  return static_cast<CurrentCredentials*>(self)->Fetch(*config);
                },
                this));
    const int port =
        grpc_server_add_http2_port(server, address.c_str(), credentials);
    grpc_server_credentials_release(credentials);
    return port;
  }

  grpc_ssl_certificate_config_reload_status Fetch(
      grpc_ssl_server_certificate_config*& config) {
    const std::scoped_lock lock(mutex_);
    if (const auto before = std::exchange(fetched_, access_.tls());
        before == fetched_)
      return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_UNCHANGED;
    const grpc_ssl_pem_key_cert_pair pair = {
        fetched_->private_key.c_str(), fetched_->certificate_chain.c_str()};
    // gRPC needs authorities even if it asks no client for a certificate.
    const std::string& authorities = access_.certifies()
                                         ? fetched_->client_authorities
                                         : fetched_->certificate_chain;
    config = grpc_ssl_server_certificate_config_create(authorities.c_str(),
                                                       &pair, 1);
    return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_NEW;
  }

  const Access& access_;
  std::mutex mutex_;
  std::shared_ptr<const TlsIdentity> fetched_;
};

}  // namespace

std::shared_ptr<grpc::ServerCredentials> CredentialsFrom(const Access& access) {
  if (access.tls() == nullptr) return grpc::InsecureServerCredentials();
  return std::make_shared<CurrentCredentials>(access);
}

}  // namespace assay
