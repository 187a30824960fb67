#ifndef ASSAY_SERVER_HTTP_ROUTES_H_
#define ASSAY_SERVER_HTTP_ROUTES_H_

#include "server/http/transport/message.h"
#include "server/oip/handlers.h"

namespace assay::http {

// For the --http port.
Response AnswerApi(oip::Handlers& handlers, const Request& request);

// For the --metrics port, which takes no token: metrics and health.
Response AnswerMetrics(Engine& engine, const Request& request);

}  // namespace assay::http

#endif  // ASSAY_SERVER_HTTP_ROUTES_H_
