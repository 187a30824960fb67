#ifndef ASSAY_SERVER_HTTP_MODEL_ROUTES_H_
#define ASSAY_SERVER_HTTP_MODEL_ROUTES_H_

#include "server/http/exchange.h"

// assay.v1.ModelService over HTTP, under /v1.
namespace assay::http {

Answer Validate(const Exchange& exchange);
Answer Upload(const Exchange& exchange);
Answer GetModel(const Exchange& exchange);
Answer ListModels(const Exchange& exchange);
Answer DeleteModel(const Exchange& exchange);
Answer ListDevices(const Exchange& exchange);

}  // namespace assay::http

#endif  // ASSAY_SERVER_HTTP_MODEL_ROUTES_H_
