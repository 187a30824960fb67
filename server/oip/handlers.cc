#include "server/oip/handlers.h"

#include <deque>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "server/oip/tensors.h"
#include "validator/ir/graph.h"

namespace assay::oip {
namespace {

using inference::ModelInferRequest;
using inference::ModelInferResponse;
using inference::ModelMetadataResponse;
using Parameters =
    google::protobuf::Map<std::string, inference::InferParameter>;

absl::StatusOr<v1::ModelInfo> Find(const Engine& engine,
                                   const std::string& name,
                                   const std::string& version) {
  int64_t number = 0;
  if (!version.empty() && (!absl::SimpleAtoi(version, &number) || number < 1)) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "the version %s is not a positive integer", Quote(version)));
  }
  v1::ModelRef model;
  model.set_name(name);
  model.set_version(number);
  return engine.Find(model);
}

void Describe(const v1::TensorInfo& tensor,
              ModelMetadataResponse::TensorMetadata& metadata) {
  metadata.set_name(tensor.name());
  metadata.set_datatype(DatatypeOf(tensor.dtype()));
  *metadata.mutable_shape() = tensor.shape();
  // The protocol has no word for an unknown rank, and [] would be a scalar.
  if (tensor.unknown_rank()) metadata.add_shape(-1);
}

// Empty if it is absent.
absl::StatusOr<std::string> StringParameter(const Parameters& parameters,
                                            const char* name) {
  const auto found = parameters.find(name);
  if (found == parameters.end()) return "";
  if (found->second.has_string_param()) return found->second.string_param();
  return absl::InvalidArgumentError(
      absl::StrFormat("the parameter \"%s\" must be a string", name));
}

// Other unknown parameters are hints, but ignoring one of these would answer a
// different question from the one asked.
absl::Status RefuseExtensions(const Parameters& parameters) {
  for (const char* name :
       {"classification", "sequence_id", "shared_memory_region"}) {
    const auto found = parameters.find(name);
    if (found == parameters.end()) continue;
    const inference::InferParameter& value = found->second;
    if (value.int64_param() != 0 || value.uint64_param() != 0 ||
        !value.string_param().empty()) {
      return absl::UnimplementedError(
          absl::StrFormat("the parameter \"%s\" is not supported", name));
    }
  }
  return absl::OkStatus();
}

// `raw` is null for typed contents, which are converted into `storage`.
absl::StatusOr<TensorData> ReadInput(
    const ModelInferRequest::InferInputTensor& input, const std::string* raw,
    std::deque<std::string>& storage) {
  RETURN_IF_ERROR(RefuseExtensions(input.parameters()));
  ASSIGN_OR_RETURN(const DataType dtype, ParseDatatype(input.datatype()));
  if (raw == nullptr) {
    ASSIGN_OR_RETURN(storage.emplace_back(), ToRaw(dtype, input.contents()));
    raw = &storage.back();
  } else if (input.contents().ByteSizeLong() > 0) {
    return absl::InvalidArgumentError(
        "it has typed contents in a request with raw_input_contents");
  }
  return TensorData{.name = input.name(),
                    .dtype = dtype,
                    .dims = {input.shape().begin(), input.shape().end()},
                    .bytes = AsBytes(*raw)};
}

// The result points into `message` and `storage`.
absl::StatusOr<Request> ReadRequest(const ModelInferRequest& message,
                                    std::deque<std::string>& storage) {
  RETURN_IF_ERROR(RefuseExtensions(message.parameters()));
  const int raw_count = message.raw_input_contents_size();
  if (raw_count != 0 && raw_count != message.inputs_size()) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "the request has %d inputs but %d entries in raw_input_contents",
        message.inputs_size(), raw_count));
  }
  Request request;
  ASSIGN_OR_RETURN(request.signature,
                   StringParameter(message.parameters(), "signature"));
  for (int i = 0; i < message.inputs_size(); ++i) {
    absl::StatusOr<TensorData> input = ReadInput(
        message.inputs(i),
        raw_count == 0 ? nullptr : &message.raw_input_contents(i), storage);
    if (!input.ok()) {
      return absl::Status(
          input.status().code(),
          absl::StrCat("input ", Quote(message.inputs(i).name()), ": ",
                       input.status().message()));
    }
    request.inputs.push_back(*std::move(input));
  }
  for (const auto& output : message.outputs()) {
    RETURN_IF_ERROR(RefuseExtensions(output.parameters()));
    request.outputs.push_back(output.name());
  }
  return request;
}

ModelInferResponse ToResponse(RunOutput output) {
  ModelInferResponse response;
  (*response.mutable_parameters())["backend"].set_string_param(
      BackendName(output.backend));
  for (const v1::TensorHeader& header : output.summary.outputs()) {
    ModelInferResponse::InferOutputTensor& tensor = *response.add_outputs();
    tensor.set_name(header.name());
    tensor.set_datatype(DatatypeOf(header.dtype()));
    *tensor.mutable_shape() = header.shape();
  }
  for (std::string& data : output.data) {
    response.add_raw_output_contents(std::move(data));
  }
  return response;
}

}  // namespace

inference::ServerMetadataResponse ServerMetadata() {
  inference::ServerMetadataResponse response;
  response.set_name("assay");
  response.set_version(ASSAY_VERSION);
  return response;
}

absl::StatusOr<bool> IsModelReady(Engine& engine, const std::string& name,
                                  const std::string& version,
                                  const Caller& caller) {
  ASSIGN_OR_RETURN(const v1::ModelInfo model, Find(engine, name, version));
  if (!engine.admission().is_open()) return false;
  const absl::Status ready = engine.CheckReady(model, caller);
  if (ready.ok() || absl::IsFailedPrecondition(ready)) return ready.ok();
  return ready;
}

absl::StatusOr<ModelMetadataResponse> ModelMetadata(
    Engine& engine, const inference::ModelMetadataRequest& request,
    const Caller& caller) {
  ASSIGN_OR_RETURN(const v1::ModelInfo model,
                   Find(engine, request.name(), request.version()));
  ASSIGN_OR_RETURN(const auto report, engine.ReportOn(model, caller));
  ASSIGN_OR_RETURN(const auto versions, engine.VersionsOf(model.name()));
  ModelMetadataResponse response;
  response.set_name(model.name());
  // The protocol has a name for ONNX, and none for TFLite.
  response.set_platform(model.format() == kOnnxFormat ? "onnx_onnxv1"
                                                      : model.format());
  for (const v1::ModelInfo& stored : versions) {
    response.add_versions(absl::StrCat(stored.version()));
  }
  for (const v1::TensorInfo& input : report->inputs()) {
    Describe(input, *response.add_inputs());
  }
  for (const v1::TensorInfo& output : report->outputs()) {
    Describe(output, *response.add_outputs());
  }
  return response;
}

absl::StatusOr<ModelInferResponse> ModelInfer(Engine& engine,
                                              const ModelInferRequest& request,
                                              const Caller& caller) {
  ASSIGN_OR_RETURN(const v1::ModelInfo model,
                   Find(engine, request.model_name(), request.model_version()));
  ASSIGN_OR_RETURN(const std::string backend,
                   StringParameter(request.parameters(), "backend"));
  std::deque<std::string> storage;
  ASSIGN_OR_RETURN(const Request run, ReadRequest(request, storage));
  ASSIGN_OR_RETURN(RunOutput output,
                   engine.Run(model, {.backend = backend}, run, caller));
  ModelInferResponse response = ToResponse(std::move(output));
  response.set_model_name(model.name());
  response.set_model_version(absl::StrCat(model.version()));
  response.set_id(request.id());
  return response;
}

}  // namespace assay::oip
