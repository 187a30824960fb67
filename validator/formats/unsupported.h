#ifndef ASSAY_VALIDATOR_FORMATS_UNSUPPORTED_H_
#define ASSAY_VALIDATOR_FORMATS_UNSUPPORTED_H_

#include <string>

#include "absl/status/status.h"

namespace assay {

// What an importer returns for something that is valid, but that Assay can
// neither check nor run. `reason` is a clause, such as "its weights are in a
// vendor's layout".
inline absl::Status Unsupported(const std::string& reason) {
  return absl::UnimplementedError(reason);
}

}  // namespace assay

#endif  // ASSAY_VALIDATOR_FORMATS_UNSUPPORTED_H_
