#ifndef ASSAY_SERVER_HTTP_INFER_JSON_ELEMENTS_H_
#define ASSAY_SERVER_HTTP_INFER_JSON_ELEMENTS_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/json_reader.h"
#include "validator/ir/data_type.h"

// A tensor's "data" in JSON, to and from its raw bytes.
namespace assay::http {

// `bulk` is flat or nested. RESOURCE_EXHAUSTED if `reserve` says so; it is
// asked for what is about to be held.
absl::StatusOr<std::string> ParseElements(
    DataType type, std::string_view bulk,
    absl::FunctionRef<absl::Status(int64_t)> reserve);

// As a flat array. `raw` holds `count` elements, unless they are strings.
absl::StatusOr<std::string> FormatElements(
    DataType type, std::string_view raw, int64_t count,
    absl::FunctionRef<absl::Status(int64_t)> reserve);

}  // namespace assay::http

#endif  // ASSAY_SERVER_HTTP_INFER_JSON_ELEMENTS_H_
