#include "server/serve.h"

namespace assay {

absl::Status Serve(const ServeOptions& /*options*/) {
  return absl::UnimplementedError("this build has no server");
}

}  // namespace assay
