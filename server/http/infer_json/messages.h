#ifndef ASSAY_SERVER_HTTP_INFER_JSON_MESSAGES_H_
#define ASSAY_SERVER_HTTP_INFER_JSON_MESSAGES_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/json_reader.h"
#include "inference/inference.pb.h"
#include "validator/ir/limits.h"

// The bodies of an inference over REST, with the binary extension. `reserve` is
// as for ParseElements().
namespace assay::http {

// Within Limits::max_json_depth. An empty body is an empty object.
absl::StatusOr<Json> ParseBody(std::string_view text, const Limits& limits,
                               std::string_view bulk_member = "");

// `binary` is what follows the JSON. All data ends up in raw_input_contents.
absl::StatusOr<inference::ModelInferRequest> ParseInferRequest(
    std::string_view json, std::string_view binary, const Limits& limits,
    absl::FunctionRef<absl::Status(int64_t)> reserve);

// The JSON, and then a piece for each output that `request` wants as binary.
absl::StatusOr<std::vector<std::string>> FormatInferResponse(
    const inference::ModelInferRequest& request,
    inference::ModelInferResponse response,
    absl::FunctionRef<absl::Status(int64_t)> reserve);

}  // namespace assay::http

#endif  // ASSAY_SERVER_HTTP_INFER_JSON_MESSAGES_H_
