#ifndef ASSAY_SERVER_GRPC_INFER_STREAM_H_
#define ASSAY_SERVER_GRPC_INFER_STREAM_H_

#include "absl/status/status.h"
#include "server/grpc/rpc_stream.h"
#include "server/oip/handlers.h"

namespace assay {

// ModelStreamInfer. Its requests run side by side, but for those of one
// sequence, and are answered in their order.
absl::Status ServeInferStream(oip::Handlers& handlers, RpcStream& stream);

}  // namespace assay

#endif  // ASSAY_SERVER_GRPC_INFER_STREAM_H_
