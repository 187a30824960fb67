#ifndef ASSAY_CLIENT_CLI_GATE_SIGNATURE_H_
#define ASSAY_CLIENT_CLI_GATE_SIGNATURE_H_

#include <string>

#include "absl/status/status.h"
#include "server/http/transport/message.h"

namespace assay::cli {

// As MLflow signs: "v1," and the HMAC-SHA256 in base64.
std::string Sign(const std::string& secret, const std::string& text);

// UNAUTHENTICATED unless MLflow has signed this delivery, and lately.
absl::Status CheckDelivery(const std::string& secret, const http::Head& head,
                           const std::string& body);

}  // namespace assay::cli

#endif  // ASSAY_CLIENT_CLI_GATE_SIGNATURE_H_
