#ifndef ASSAY_SERVER_HTTP_TRANSPORT_CONNECTION_H_
#define ASSAY_SERVER_HTTP_TRANSPORT_CONNECTION_H_

#include <string>

#include "absl/status/status.h"
#include "server/http/transport/server.h"
#include "server/http/transport/socket.h"

namespace assay::http {

// Answers requests until the connection ends. `tls` is null for plain text.
void ServeConnection(Socket socket, const TlsContext& tls,
                     const ServerOptions& options);

// A whole response, which says why its connection ends.
std::string LastWords(const absl::Status& reason);

}  // namespace assay::http

#endif  // ASSAY_SERVER_HTTP_TRANSPORT_CONNECTION_H_
