#ifndef ASSAY_SERVER_OIP_PARAMETERS_H_
#define ASSAY_SERVER_OIP_PARAMETERS_H_

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "inference/inference.pb.h"

// Each gives the default for a parameter that is absent, and INVALID_ARGUMENT
// for one of another type.
namespace assay::oip {

using Parameters =
    google::protobuf::Map<std::string, inference::InferParameter>;

absl::StatusOr<std::string> StringParameter(const Parameters& parameters,
                                            const char* name);
absl::StatusOr<bool> BoolParameter(const Parameters& parameters,
                                   const char* name, bool otherwise = false);
// From 0 to INT64_MAX.
absl::StatusOr<int64_t> CountParameter(const Parameters& parameters,
                                       const char* name);

// Of the request's sequence, or "" if it has none. The number 7 and the string
// "7" are one id.
absl::StatusOr<std::string> SequenceId(const Parameters& parameters);

}  // namespace assay::oip

#endif  // ASSAY_SERVER_OIP_PARAMETERS_H_
