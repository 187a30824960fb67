#include "server/http/inference_routes.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/json_writer.h"
#include "base/saturating.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "server/http/infer_json/messages.h"
#include "server/oip/tensors.h"
#include "validator/ir/elements.h"

namespace assay::http {
namespace {

constexpr char kJsonLength[] = "Inference-Header-Content-Length";

template <typename Message>
Message AboutModel(const Exchange& exchange) {
  Message request;
  request.set_name(exchange.name);
  request.set_version(exchange.version);
  return request;
}

template <typename Message>
Answer Plain(const absl::StatusOr<Message>& response) {
  RETURN_IF_ERROR(response.status());
  return JsonResponse(ToPlainJson(*response));
}

// For a body that is the model's only input. An open extent is deduced, and any
// before it are 1.
absl::StatusOr<inference::ModelInferRequest> RequestOfBytes(
    const Exchange& exchange, std::string bytes) {
  ASSIGN_OR_RETURN(const auto model,
                   exchange.handlers.ModelMetadata(
                       AboutModel<inference::ModelMetadataRequest>(exchange),
                       exchange.caller));
  if (model.inputs_size() != 1)
    return absl::InvalidArgumentError(
        absl::StrCat("a body without JSON is one input, but the model has ",
                     model.inputs_size()));
  ASSIGN_OR_RETURN(const DataType type,
                   oip::ParseDatatype(model.inputs(0).datatype()));
  inference::ModelInferRequest request;
  (*request.mutable_parameters())["binary_data_output"].set_bool_param(true);
  auto& input = *request.add_inputs();
  input.set_name(model.inputs(0).name());
  input.set_datatype(model.inputs(0).datatype());
  int open_axis = -1;
  int64_t count = 1;
  for (const int64_t extent : model.inputs(0).shape()) {
    if (extent < 0 && open_axis > 0)
      return absl::InvalidArgumentError(
          "the input's shape does not follow from its length; send it with "
          "JSON");
    if (extent < 0) open_axis = input.shape_size();
    input.add_shape(std::abs(extent));
    count = SaturatingMul(count, std::abs(extent));
  }
  if (type == DataType::kString) {
    bytes = EncodeStrings(std::vector<std::string_view>{bytes});
  } else if (open_axis >= 0 && count > 0) {
    input.set_shape(open_axis, std::ssize(bytes) / ByteSize(type, count));
  }
  request.add_raw_input_contents(std::move(bytes));
  return request;
}

absl::StatusOr<inference::ModelInferRequest> ReadInferRequest(
    const Exchange& exchange) {
  const Limits& limits = exchange.engine().limits();
  const std::string header(exchange.request.head.Header(kJsonLength));
  int64_t json_bytes = 0;
  if (!header.empty() &&
      (!absl::SimpleAtoi(header, &json_bytes) || json_bytes < 0))
    return absl::InvalidArgumentError(
        absl::StrCat(kJsonLength, " must be a count of bytes"));
  // As indented JSON, a byte of a tensor can take this many.
  constexpr int64_t kTextPerByte = 32;
  const int64_t most_json = SaturatingAdd(
      SaturatingMul(limits.max_request_bytes, kTextPerByte), 1 << 20);
  const int64_t most = header.empty()
                           ? most_json
                           : SaturatingAdd(std::min(json_bytes, most_json),
                                           limits.max_request_bytes);
  ASSIGN_OR_RETURN(
      std::string body,
      exchange.ReadAll(
          most, absl::ResourceExhaustedError(absl::StrCat(
                    "the inputs take more bytes than ",
                    DescribeLimit(limits, &Limits::max_request_bytes)))));
  if (header.empty())
    return ParseInferRequest(body, "", limits, exchange.caller.reserve);
  if (json_bytes == 0) return RequestOfBytes(exchange, std::move(body));
  if (json_bytes > std::ssize(body))
    return absl::InvalidArgumentError(
        absl::StrFormat("%s is %d, but the body has %d bytes", kJsonLength,
                        json_bytes, body.size()));
  const std::string_view all = body;
  return ParseInferRequest(all.substr(0, json_bytes), all.substr(json_bytes),
                           limits, exchange.caller.reserve);
}

}  // namespace

Answer ServerMetadata(const Exchange& exchange) {
  return Plain(exchange.handlers.ServerMetadata({}, exchange.caller));
}

Answer ModelReady(const Exchange& exchange) {
  const absl::Status status =
      exchange.handlers
          .ModelReady(AboutModel<inference::ModelReadyRequest>(exchange),
                      exchange.caller)
          .status();
  if (!absl::IsFailedPrecondition(status)) RETURN_IF_ERROR(status);
  return JsonResponse(
      JsonObject(
          {{"name", JsonString(exchange.name)},
           {"ready", status.ok() ? "true" : "false"},
           {"error",
            status.ok() ? "" : JsonString(std::string(status.message()))}}),
      status.ok() ? Code::kOk : Code::kBadRequest);
}

Answer ModelMetadata(const Exchange& exchange) {
  return Plain(exchange.handlers.ModelMetadata(
      AboutModel<inference::ModelMetadataRequest>(exchange), exchange.caller));
}

Answer ModelConfig(const Exchange& exchange) {
  ASSIGN_OR_RETURN(const auto response,
                   exchange.handlers.ModelConfig(
                       AboutModel<inference::ModelConfigRequest>(exchange),
                       exchange.caller));
  return JsonResponse(ToPlainJson(response.config()));
}

Answer ModelStatistics(const Exchange& exchange) {
  return Plain(exchange.handlers.ModelStatistics(
      AboutModel<inference::ModelStatisticsRequest>(exchange),
      exchange.caller));
}

Answer ModelInfer(const Exchange& exchange) {
  ASSIGN_OR_RETURN(inference::ModelInferRequest request,
                   ReadInferRequest(exchange));
  request.set_model_name(exchange.name);
  request.set_model_version(exchange.version);
  ASSIGN_OR_RETURN(auto result,
                   exchange.handlers.ModelInfer(request, exchange.caller));
  Response response;
  ASSIGN_OR_RETURN(
      response.body,
      FormatInferResponse(request, std::move(result), exchange.caller.reserve));
  const bool has_binary = response.body.size() > 1;
  response.headers.emplace_back("Content-Type", has_binary
                                                    ? "application/octet-stream"
                                                    : "application/json");
  if (has_binary)
    response.headers.emplace_back(kJsonLength,
                                  absl::StrCat(response.body[0].size()));
  return response;
}

Answer RepositoryIndex(const Exchange& exchange) {
  ASSIGN_OR_RETURN(const Json body, exchange.ReadJson());
  inference::RepositoryIndexRequest request;
  request.set_ready(body["ready"].text == "true");
  ASSIGN_OR_RETURN(const auto response,
                   exchange.handlers.RepositoryIndex(request, exchange.caller));
  std::vector<std::string> models;
  for (const auto& model : response.models())
    models.push_back(ToPlainJson(model));
  return JsonResponse(JsonArray(models));
}

Answer RepositoryModelLoad(const Exchange& exchange) {
  ASSIGN_OR_RETURN(const Json body, exchange.ReadJson(INT32_MAX));
  inference::RepositoryModelLoadRequest request;
  request.set_model_name(exchange.name);
  for (const Json& parameter : body["parameters"].items) {
    if (!parameter.name.starts_with("file:")) continue;
    if (!absl::Base64Unescape(parameter.text,
                              (*request.mutable_parameters())[parameter.name]
                                  .mutable_bytes_param()))
      return absl::InvalidArgumentError(absl::StrCat(
          "the parameter ", Quote(parameter.name), " is not base64"));
  }
  RETURN_IF_ERROR(
      exchange.handlers.RepositoryModelLoad(request, exchange.caller).status());
  return JsonResponse(
      JsonObject({{"name", JsonString(exchange.name)}, {"load", "true"}}));
}

Answer RepositoryModelUnload(const Exchange& exchange) {
  RETURN_IF_ERROR(exchange.ReadJson().status());
  RETURN_IF_ERROR(exchange.engine().Unload(exchange.name));
  return JsonResponse(
      JsonObject({{"name", JsonString(exchange.name)}, {"unload", "true"}}));
}

Answer SystemSharedMemoryRegister(const Exchange& exchange) {
  ASSIGN_OR_RETURN(const Json body, exchange.ReadJson());
  uint64_t offset = 0;
  uint64_t size = 0;
  if ((!body["offset"].is_null() &&
       !absl::SimpleAtoi(body["offset"].text, &offset)) ||
      !absl::SimpleAtoi(body["byte_size"].text, &size))
    return absl::InvalidArgumentError(
        "\"offset\" and \"byte_size\" must be counts of bytes");
  inference::SystemSharedMemoryRegisterRequest request;
  request.set_name(ToUtf8(exchange.name));
  request.set_key(ToUtf8(body["key"].text));
  request.set_offset(offset);
  request.set_byte_size(size);
  return Plain(
      exchange.handlers.SystemSharedMemoryRegister(request, exchange.caller));
}

Answer SystemSharedMemoryUnregister(const Exchange& exchange) {
  inference::SystemSharedMemoryUnregisterRequest request;
  request.set_name(ToUtf8(exchange.name));
  return Plain(
      exchange.handlers.SystemSharedMemoryUnregister(request, exchange.caller));
}

Answer SystemSharedMemoryStatus(const Exchange& exchange) {
  inference::SystemSharedMemoryStatusRequest request;
  request.set_name(ToUtf8(exchange.name));
  ASSIGN_OR_RETURN(
      const auto response,
      exchange.handlers.SystemSharedMemoryStatus(request, exchange.caller));
  std::vector<std::string> regions;
  for (const auto& [name, region] : response.regions())
    regions.push_back(ToPlainJson(region));
  std::ranges::sort(regions);
  return JsonResponse(JsonArray(regions));
}

Answer CudaSharedMemoryUnregister(const Exchange& /*exchange*/) {
  return JsonResponse("{}");
}

Answer CudaSharedMemoryStatus(const Exchange& /*exchange*/) {
  return JsonResponse("[]");
}

}  // namespace assay::http
