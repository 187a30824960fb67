#include "server/oip/parameters.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace assay::oip {
namespace {

const inference::InferParameter* Find(const Parameters& parameters,
                                      const char* name) {
  if (parameters.empty()) return nullptr;
  const auto found = parameters.find(name);
  return found == parameters.end() ? nullptr : &found->second;
}

absl::Status MustBe(const char* name, const char* what) {
  return absl::InvalidArgumentError(
      absl::StrFormat("the parameter \"%s\" must be %s", name, what));
}

}  // namespace

absl::StatusOr<std::string> StringParameter(const Parameters& parameters,
                                            const char* name) {
  const auto* value = Find(parameters, name);
  if (value == nullptr) return "";
  if (value->has_string_param()) return value->string_param();
  return MustBe(name, "a string");
}

absl::StatusOr<bool> BoolParameter(const Parameters& parameters,
                                   const char* name, bool otherwise) {
  const auto* value = Find(parameters, name);
  if (value == nullptr) return otherwise;
  if (value->has_bool_param()) return value->bool_param();
  return MustBe(name, "true or false");
}

absl::StatusOr<int64_t> CountParameter(const Parameters& parameters,
                                       const char* name) {
  const auto* value = Find(parameters, name);
  if (value == nullptr) return 0;
  if (value->has_int64_param() && value->int64_param() >= 0)
    return value->int64_param();
  if (value->has_uint64_param() && value->uint64_param() <= INT64_MAX)
    return static_cast<int64_t>(value->uint64_param());
  return MustBe(name, "an integer from 0 to 2^63 - 1");
}

absl::StatusOr<std::string> SequenceId(const Parameters& parameters) {
  const auto* value = Find(parameters, "sequence_id");
  if (value == nullptr) return "";
  if (value->has_string_param()) return value->string_param();
  if (!value->has_int64_param() && !value->has_uint64_param())
    return MustBe("sequence_id", "an integer or a string");
  const uint64_t number = value->int64_param() | value->uint64_param();
  return number == 0 ? "" : absl::StrCat(number);
}

}  // namespace assay::oip
