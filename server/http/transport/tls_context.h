#ifndef ASSAY_SERVER_HTTP_TRANSPORT_TLS_CONTEXT_H_
#define ASSAY_SERVER_HTTP_TRANSPORT_TLS_CONTEXT_H_

#include <openssl/types.h>

#include <memory>
#include <string>

#include "server/access/tls.h"

namespace assay::http {

using TlsContext = std::shared_ptr<SSL_CTX>;

// For TLS 1.2 and later. Null if OpenSSL does not take `identity`.
TlsContext NewTlsContext(const TlsIdentity& identity);

// The subject of the client's certificate as RFC 2253 writes it, or "".
std::string CertifiedName(const SSL& session);

}  // namespace assay::http

#endif  // ASSAY_SERVER_HTTP_TRANSPORT_TLS_CONTEXT_H_
