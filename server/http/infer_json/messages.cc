#include "server/http/infer_json/messages.h"

#include <span>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/json_writer.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "server/http/infer_json/elements.h"
#include "server/oip/parameters.h"
#include "server/oip/tensors.h"
#include "validator/ir/shape.h"
#include "validator/report/fault.h"

namespace assay::http {
namespace {

using inference::ModelInferRequest;
using Kind = Json::Kind;
using Reserve = absl::FunctionRef<absl::Status(int64_t)>;

// A member that is absent reads as empty.
absl::StatusOr<const Json*> Member(const Json& object, const char* name,
                                   Kind kind) {
  constexpr const char* kKinds[] = {"null",     "a boolean", "a number",
                                    "a string", "an array",  "an object"};
  const Json& member = object[name];
  if (member.is_null() || member.kind == kind) return &member;
  return absl::InvalidArgumentError(absl::StrFormat(
      "\"%s\" must be %s", name, kKinds[static_cast<size_t>(kind)]));
}

absl::Status ReadText(const Json& object, const char* name, std::string& text) {
  ASSIGN_OR_RETURN(const Json* member, Member(object, name, Kind::kString));
  text = member->text;
  return absl::OkStatus();
}

absl::Status ReadParameters(const Json& object, oip::Parameters& parameters) {
  ASSIGN_OR_RETURN(const Json* members,
                   Member(object, "parameters", Kind::kObject));
  for (const Json& member : members->items) {
    int64_t integer = 0;
    uint64_t large = 0;
    double real = 0;
    if (member.kind == Kind::kString) {
      parameters[member.name].set_string_param(member.text);
    } else if (member.kind == Kind::kBool) {
      parameters[member.name].set_bool_param(member.text == "true");
    } else if (absl::SimpleAtoi(member.text, &integer)) {
      parameters[member.name].set_int64_param(integer);
    } else if (absl::SimpleAtoi(member.text, &large)) {
      parameters[member.name].set_uint64_param(large);
    } else if (absl::SimpleAtod(member.text, &real)) {
      parameters[member.name].set_double_param(real);
    }
  }
  return absl::OkStatus();
}

absl::Status ReadInput(const Json& json, std::string_view& binary,
                       Reserve reserve, ModelInferRequest& request) {
  ModelInferRequest::InferInputTensor& input = *request.add_inputs();
  RETURN_IF_ERROR(ReadText(json, "name", *input.mutable_name()));
  RETURN_IF_ERROR(ReadText(json, "datatype", *input.mutable_datatype()));
  RETURN_IF_ERROR(ReadParameters(json, *input.mutable_parameters()));
  ASSIGN_OR_RETURN(const Json* shape, Member(json, "shape", Kind::kArray));
  for (const Json& extent : shape->items) {
    if (extent.kind != Kind::kNumber ||
        !absl::SimpleAtoi(extent.text, input.mutable_shape()->Add()))
      return absl::InvalidArgumentError("\"shape\" must hold integers");
  }
  ASSIGN_OR_RETURN(const Json* data, Member(json, "data", Kind::kArray));
  const bool is_binary = input.parameters().contains("binary_data_size");
  if (!data->is_null() + is_binary +
          input.parameters().contains("shared_memory_region") !=
      1)
    return absl::InvalidArgumentError(
        "it needs just one of \"data\" and the parameters binary_data_size and "
        "shared_memory_region");
  if (is_binary) {
    ASSIGN_OR_RETURN(
        const int64_t size,
        oip::CountParameter(input.parameters(), "binary_data_size"));
    if (size > std::ssize(binary)) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "its binary_data_size is %d, but %d bytes are left in the body", size,
          binary.size()));
    }
    request.add_raw_input_contents(binary.data(), size);
    binary.remove_prefix(size);
  } else if (!data->is_null()) {
    ASSIGN_OR_RETURN(const DataType type, oip::ParseDatatype(input.datatype()));
    ASSIGN_OR_RETURN(*request.add_raw_input_contents(),
                     ParseElements(type, data->bulk, reserve));
  }
  return absl::OkStatus();
}

std::string FormatParameters(const oip::Parameters& parameters) {
  JsonMembers members;
  for (const auto& [name, value] : parameters) {
    members.emplace_back(
        name, value.has_string_param()
                  ? JsonString(value.string_param())
                  : absl::StrCat(value.int64_param() | value.uint64_param()));
  }
  return members.empty() ? "" : JsonObject(members);
}

}  // namespace

absl::StatusOr<Json> ParseBody(std::string_view text, const Limits& limits,
                               std::string_view bulk_member) {
  absl::StatusOr<Json> json =
      ParseJson(text.empty() ? "{}" : text,
                {limits.max_json_depth,
                 DescribeLimit(limits, &Limits::max_json_depth), bulk_member});
  if (!json.ok()) return WithContext(json.status(), "the body");
  if (json->kind != Kind::kObject)
    return absl::InvalidArgumentError("the body must be a JSON object");
  return json;
}

absl::StatusOr<ModelInferRequest> ParseInferRequest(std::string_view json,
                                                    std::string_view binary,
                                                    const Limits& limits,
                                                    Reserve reserve) {
  ASSIGN_OR_RETURN(const Json body, ParseBody(json, limits, "data"));
  ModelInferRequest request;
  RETURN_IF_ERROR(ReadText(body, "id", *request.mutable_id()));
  RETURN_IF_ERROR(ReadParameters(body, *request.mutable_parameters()));
  ASSIGN_OR_RETURN(const Json* inputs, Member(body, "inputs", Kind::kArray));
  for (const Json& input : inputs->items) {
    if (absl::Status status = ReadInput(input, binary, reserve, request);
        !status.ok())
      return WithContext(status, "input " + Quote(input["name"].text));
  }
  if (!binary.empty())
    return absl::InvalidArgumentError(
        absl::StrCat("the body has ", binary.size(),
                     " bytes beyond the inputs' binary_data_size"));
  ASSIGN_OR_RETURN(const Json* outputs, Member(body, "outputs", Kind::kArray));
  for (const Json& output : outputs->items) {
    auto& wanted = *request.add_outputs();
    RETURN_IF_ERROR(ReadText(output, "name", *wanted.mutable_name()));
    RETURN_IF_ERROR(ReadParameters(output, *wanted.mutable_parameters()));
  }
  return request;
}

absl::StatusOr<std::vector<std::string>> FormatInferResponse(
    const ModelInferRequest& request, inference::ModelInferResponse response,
    Reserve reserve) {
  ASSIGN_OR_RETURN(
      const bool all_binary,
      oip::BoolParameter(request.parameters(), "binary_data_output"));
  // Data is appended in place, since it may be large.
  const auto open_object = [](const JsonMembers& members) {
    std::string json = JsonObject(members);
    json.pop_back();
    return json;
  };
  std::string json =
      open_object({{"model_name", JsonString(response.model_name())},
                   {"model_version", JsonString(response.model_version())},
                   {"id", JsonString(response.id())},
                   {"parameters", FormatParameters(response.parameters())},
                   {"outputs", "["}});
  std::vector<std::string> pieces(1);
  for (int i = 0; i < response.outputs_size(); ++i) {
    auto& output = *response.mutable_outputs(i);
    std::string& raw = *response.mutable_raw_output_contents(i);
    const bool is_shared = output.parameters().contains("shared_memory_region");
    bool is_binary = all_binary;
    if (i < request.outputs_size()) {
      ASSIGN_OR_RETURN(is_binary,
                       oip::BoolParameter(request.outputs(i).parameters(),
                                          "binary_data", all_binary));
    }
    // Triton's C++ client takes any parameters to mean binary data.
    if (is_shared) output.clear_parameters();
    if (is_binary && !is_shared) {
      (*output.mutable_parameters())["binary_data_size"].set_int64_param(
          std::ssize(raw));
      pieces.push_back(std::move(raw));
    }
    absl::StrAppend(
        &json, i > 0 ? "," : "",
        open_object(
            {{"name", JsonString(output.name())},
             {"datatype", JsonString(output.datatype())},
             {"shape",
              absl::StrCat("[", absl::StrJoin(output.shape(), ","), "]")},
             {"parameters", FormatParameters(output.parameters())}}));
    if (!is_binary && !is_shared) {
      ASSIGN_OR_RETURN(const DataType type,
                       oip::ParseDatatype(output.datatype()));
      const auto data = FormatElements(
          type, response.raw_output_contents(i),
          Product(std::span(output.shape().data(), output.shape_size())),
          reserve);
      if (!data.ok())
        return WithContext(data.status(), "output " + Quote(output.name()));
      absl::StrAppend(&json, ",\"data\":", *data);
    }
    json += "}";
  }
  pieces[0] = std::move(json) + "]}";
  return pieces;
}

}  // namespace assay::http
