#ifndef ASSAY_SERVER_GRPC_CREDENTIALS_H_
#define ASSAY_SERVER_GRPC_CREDENTIALS_H_

#include <memory>

#include "server/access/access.h"

namespace grpc {
class ServerCredentials;
}

namespace assay {

// Each new connection gets what `access`, which must outlive them, has in
// force.
std::shared_ptr<grpc::ServerCredentials> CredentialsFrom(const Access& access);

}  // namespace assay

#endif  // ASSAY_SERVER_GRPC_CREDENTIALS_H_
