#include "server/oip/infer.h"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/bytes.h"
#include "base/saturating.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "server/oip/tensors.h"
#include "validator/passes/request_checks.h"
#include "validator/report/fault.h"

namespace assay::oip {
namespace {

using inference::ModelInferRequest;
using inference::ModelInferResponse;

class Inference {
 public:
  Inference(Engine& engine, const SharedRegions& regions,
            const ModelInferRequest& message, const Caller& caller)
      : engine_(engine),
        regions_(regions),
        message_(message),
        caller_(caller) {}

  absl::StatusOr<ModelInferResponse> Run(const v1::ModelInfo& model) {
    ASSIGN_OR_RETURN(const RunSettings settings, ReadSettings(model));
    ASSIGN_OR_RETURN(request_.signature,
                     StringParameter(message_.parameters(), "signature"));
    RETURN_IF_ERROR(ReadInputs());
    RETURN_IF_ERROR(ReadOutputs());
    ASSIGN_OR_RETURN(const int64_t micros,
                     CountParameter(message_.parameters(), "timeout"));
    std::optional<Caller> hurried;
    if (const std::chrono::microseconds timeout(micros);
        micros > 0 && timeout < std::chrono::years(1))
      hurried.emplace(caller_).deadline =
          std::min(caller_.deadline, Clock::now() + timeout);
    ASSIGN_OR_RETURN(
        RunOutput output,
        engine_.Run(model, settings, request_, hurried ? *hurried : caller_));
    return Answer(model, std::move(output));
  }

 private:
  absl::StatusOr<RunSettings> ReadSettings(const v1::ModelInfo& model) const {
    const Parameters& parameters = message_.parameters();
    RunSettings settings;
    SequenceStep step;
    ASSIGN_OR_RETURN(settings.backend, StringParameter(parameters, "backend"));
    ASSIGN_OR_RETURN(step.id, SequenceId(parameters));
    ASSIGN_OR_RETURN(step.starts, BoolParameter(parameters, "sequence_start"));
    ASSIGN_OR_RETURN(step.ends, BoolParameter(parameters, "sequence_end"));
    if (step.id.empty()) {
      if (!step.starts && !step.ends) return settings;
      return absl::InvalidArgumentError(
          "sequence_start and sequence_end need a sequence_id");
    }
    // A model without state gives the same answers outside a sequence.
    ASSIGN_OR_RETURN(const auto report, engine_.ReportOn(model, caller_));
    if (report->stateful()) settings.sequence = std::move(step);
    return settings;
  }

  absl::Status ReadInputs() {
    for (const auto& input : message_.inputs()) {
      absl::StatusOr<TensorData> tensor = ReadInput(input);
      if (!tensor.ok())
        return WithContext(tensor.status(), "input " + Quote(input.name()));
      request_.inputs.push_back(*std::move(tensor));
    }
    const int raw_count = message_.raw_input_contents_size();
    if (raw_count == 0 || raw_count == raw_inputs_) return absl::OkStatus();
    return absl::InvalidArgumentError(absl::StrFormat(
        "the request has %d inputs but %d entries in raw_input_contents",
        raw_inputs_, raw_count));
  }

  absl::StatusOr<TensorData> ReadInput(
      const ModelInferRequest::InferInputTensor& input) {
    TensorData tensor = {.name = input.name(),
                         .dims = {input.shape().begin(), input.shape().end()}};
    ASSIGN_OR_RETURN(tensor.dtype, ParseDatatype(input.datatype()));
    ASSIGN_OR_RETURN(const auto span,
                     regions_.Locate(caller_.identity, input.parameters()));
    const int raw_count = message_.raw_input_contents_size();
    if (!span && raw_count == 0) {
      ASSIGN_OR_RETURN(storage_.emplace_back(),
                       ToRaw(tensor.dtype, input.contents()));
      tensor.bytes = AsBytes(storage_.back());
    } else if (input.contents().ByteSizeLong() > 0) {
      return absl::InvalidArgumentError(
          span ? "it has typed contents and is in shared memory"
               : "it has typed contents in a request with raw_input_contents");
    } else if (span) {
      shared_bytes_ = SaturatingAdd(shared_bytes_, span->size);
      RETURN_IF_ERROR(CheckInputBytes(shared_bytes_, engine_.limits()));
      if (caller_.reserve) RETURN_IF_ERROR(caller_.reserve(span->size));
      ASSIGN_OR_RETURN(storage_.emplace_back(), span->Read());
      tensor.bytes = AsBytes(storage_.back());
      spans_.emplace_back(input.name(), *span);
    } else if (raw_inputs_++ < raw_count) {
      tensor.bytes = AsBytes(message_.raw_input_contents(raw_inputs_ - 1));
    }
    return tensor;
  }

  absl::Status ReadOutputs() {
    for (const auto& output : message_.outputs()) {
      if (absl::Status status = ReadOutput(output); !status.ok())
        return WithContext(status, "output " + Quote(output.name()));
      request_.outputs.push_back(output.name());
    }
    return absl::OkStatus();
  }

  absl::Status ReadOutput(
      const ModelInferRequest::InferRequestedOutputTensor& output) {
    // Each is held against all before it.
    constexpr size_t kMostSpans = 4096;
    // Other unknown parameters are hints, but ignoring this one would answer a
    // different question from the one asked.
    ASSIGN_OR_RETURN(const int64_t classes,
                     CountParameter(output.parameters(), "classification"));
    if (classes > 0)
      return absl::UnimplementedError(
          "the parameter \"classification\" is not supported");
    ASSIGN_OR_RETURN(const auto span,
                     regions_.Locate(caller_.identity, output.parameters()));
    if (!span) return absl::OkStatus();
    if (spans_.size() >= kMostSpans)
      return absl::ResourceExhaustedError(absl::StrCat(
          "a request has at most ", kMostSpans, " tensors in shared memory"));
    for (const auto& [name, other] : spans_) {
      if (span->Overlaps(other))
        return Flatten(Fault(Rule::kRequestOverlap, "it shares memory with %s",
                             Quote(name)));
    }
    spans_.emplace_back(output.name(), *span);
    output_spans_[request_.outputs.size()] = *span;
    return absl::OkStatus();
  }

  absl::StatusOr<ModelInferResponse> Answer(const v1::ModelInfo& model,
                                            RunOutput output) const {
    ModelInferResponse response;
    response.set_model_name(model.name());
    response.set_model_version(absl::StrCat(model.version()));
    response.set_id(message_.id());
    (*response.mutable_parameters())["backend"].set_string_param(
        BackendName(output.backend));
    for (size_t i = 0;
         v1::TensorHeader & header : *output.summary.mutable_outputs()) {
      ModelInferResponse::InferOutputTensor& tensor = *response.add_outputs();
      tensor.set_name(std::move(*header.mutable_name()));
      tensor.set_datatype(DatatypeOf(header.dtype()));
      tensor.mutable_shape()->Swap(header.mutable_shape());
      response.add_raw_output_contents(std::move(output.data[i++]));
    }
    // None is written unless all fit.
    for (const auto& [index, span] : output_spans_) {
      if (index >= response.outputs_size())
        return absl::InternalError("the worker left out an output");
      const int64_t size = std::ssize(response.raw_output_contents(index));
      if (size <= span.size) continue;
      return Flatten(
          Fault(Rule::kRequestRange,
                "output %s takes %d bytes, but has %d of shared memory",
                Quote(response.outputs(index).name()), size, span.size));
    }
    for (const auto& [index, span] : output_spans_) {
      const std::string bytes =
          std::exchange(*response.mutable_raw_output_contents(index), {});
      RETURN_IF_ERROR(span.Write(bytes));
      Parameters& parameters =
          *response.mutable_outputs(index)->mutable_parameters();
      for (const auto& [name, value] : message_.outputs(index).parameters()) {
        if (name.starts_with("shared_memory_")) parameters[name] = value;
      }
      parameters["shared_memory_byte_size"].set_int64_param(std::ssize(bytes));
    }
    return response;
  }

  Engine& engine_;
  const SharedRegions& regions_;
  const ModelInferRequest& message_;
  const Caller& caller_;

  // Points into `message_` and `storage_`.
  Request request_;
  std::list<std::string> storage_;
  int raw_inputs_ = 0;
  int64_t shared_bytes_ = 0;
  // With their tensors' names.
  std::vector<std::pair<std::string, SharedSpan>> spans_;
  // By position among the requested outputs.
  std::map<int, SharedSpan> output_spans_;
};

}  // namespace

absl::StatusOr<ModelInferResponse> Infer(Engine& engine,
                                         const SharedRegions& regions,
                                         const v1::ModelInfo& model,
                                         const ModelInferRequest& message,
                                         const Caller& caller) {
  return Inference(engine, regions, message, caller).Run(model);
}

}  // namespace assay::oip
