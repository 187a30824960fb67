#include <optional>
#include <string>
#include <string_view>

#include "absl/strings/str_format.h"
#include "assay/v1/service.grpc.pb.h"
#include "backends/pool/wire.h"
#include "base/status_macros.h"
#include "server/engine.h"
#include "server/grpc/call.h"
#include "server/grpc/services.h"
#include "validator/passes/request_checks.h"

namespace assay {
namespace {

using grpc::ServerContext;
using grpc::ServerReader;
using RunStream = grpc::ServerReaderWriter<v1::RunResponse, v1::RunRequest>;

// Well under the 4 MiB that clients accept by default.
constexpr size_t kOutputPieceBytes = size_t{1} << 20;

// Stages the chunk in `message`, then those in the rest of the stream.
absl::Status ReceiveFiles(v1::UploadRequest message,
                          ServerReader<v1::UploadRequest>& stream,
                          StagedModel& model) {
  do {
    if (message.has_chunk()) RETURN_IF_ERROR(model.Append(message.chunk()));
  } while (stream.Read(&message));
  return absl::OkStatus();
}

// Nothing at all is an empty file, which validation explains.
absl::Status EnsureFile(StagedModel& model) {
  return model.files().empty() ? model.Append({}) : absl::OkStatus();
}

// Returns the data of `inputs` from `message` and the rest of the stream.
// `sent` takes the model's files, and is null for a stored model.
template <typename Message>
absl::StatusOr<std::string> ReceiveFilesAndInputs(
    Message message, grpc::internal::ReaderInterface<Message>& stream,
    const TensorHeaders& inputs, StagedModel* sent, const Limits& limits) {
  ASSIGN_OR_RETURN(const int64_t size, TotalBytes(inputs));
  RETURN_IF_ERROR(CheckInputBytes(size, limits));
  std::string data;
  do {
    if (message.has_chunk()) {
      if (sent == nullptr) {
        return absl::InvalidArgumentError(
            "the request names a stored model and also sends one");
      }
      RETURN_IF_ERROR(sent->Append(message.chunk()));
    }
    if (std::ssize(message.input_data()) > size - std::ssize(data)) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "the tensors' sizes add up to %d bytes but more came with them",
          size));
    }
    data += message.input_data();
  } while (stream.Read(&message));
  return data;
}

absl::StatusOr<v1::Report> ValidateOnStream(
    Engine& engine, ServerReader<v1::ValidateRequest>& stream,
    const Caller& caller) {
  v1::ValidateRequest first;
  stream.Read(&first);
  const v1::ValidateOptions options = first.options();
  // A misspelt target need not wait for the whole model.
  RETURN_IF_ERROR(ToValidateOptions(options, engine.limits()).status());
  ASSIGN_OR_RETURN(IncomingModel incoming, engine.Stage());
  StagedModel& model = incoming.files;
  ASSIGN_OR_RETURN(
      const std::string data,
      ReceiveFilesAndInputs(std::move(first), stream, options.trial().inputs(),
                            &model, engine.limits()));
  RETURN_IF_ERROR(ToRequest(options.trial(), AsBytes(data)).status());
  RETURN_IF_ERROR(EnsureFile(model));
  return engine.Validate(model, options, caller, AsBytes(data));
}

absl::Status SendOutputs(const RunOutput& output, RunStream& stream) {
  absl::Status gone = absl::CancelledError("the client left");
  v1::RunResponse response;
  *response.mutable_summary() = output.summary;
  for (std::string_view rest : output.data) {
    while (!rest.empty()) {
      if (response.output_data().size() == kOutputPieceBytes) {
        if (!stream.Write(response)) return gone;
        response.Clear();
      }
      const std::string_view piece =
          rest.substr(0, kOutputPieceBytes - response.output_data().size());
      response.mutable_output_data()->append(piece);
      rest.remove_prefix(piece.size());
    }
  }
  return stream.Write(response) ? absl::OkStatus() : gone;
}

absl::Status RunOnStream(Engine& engine, RunStream& stream,
                         const Caller& caller) {
  v1::RunRequest first;
  stream.Read(&first);
  const v1::RunOptions options = first.options();
  std::optional<v1::ModelInfo> stored;
  if (options.has_model()) {
    ASSIGN_OR_RETURN(stored, engine.Find(options.model()));
  }
  ASSIGN_OR_RETURN(IncomingModel incoming, engine.Stage());
  StagedModel& sent = incoming.files;
  ASSIGN_OR_RETURN(
      const std::string data,
      ReceiveFilesAndInputs(std::move(first), stream, options.inputs(),
                            stored ? nullptr : &sent, engine.limits()));
  if (!stored && sent.files().empty()) {
    return absl::InvalidArgumentError(
        "the request neither names a stored model nor sends one");
  }
  ASSIGN_OR_RETURN(const Request request, ToRequest(options, AsBytes(data)));
  ASSIGN_OR_RETURN(
      const RunOutput output,
      stored
          ? engine.Run(*stored, {.backend = options.backend()}, request, caller)
          : engine.Run(sent, {.backend = options.backend()}, request, caller));
  return SendOutputs(output, stream);
}

class ModelService : public v1::ModelService::Service {
 public:
  explicit ModelService(Engine& engine) : engine_(engine) {}

  grpc::Status Validate(ServerContext* context,
                        ServerReader<v1::ValidateRequest>* stream,
                        v1::ValidateResponse* response) override {
    return HandleCall(engine_, __func__, *context, [&](const Caller& caller) {
      ASSIGN_OR_RETURN(*response->mutable_report(),
                       ValidateOnStream(engine_, *stream, caller));
      return absl::OkStatus();
    });
  }

  grpc::Status Upload(ServerContext* context,
                      ServerReader<v1::UploadRequest>* stream,
                      v1::UploadResponse* response) override {
    return HandleCall(engine_, __func__, *context, [&](const Caller& caller) {
      v1::UploadRequest first;
      stream->Read(&first);
      const std::string name = first.name();
      RETURN_IF_ERROR(CheckModelName(name));
      ASSIGN_OR_RETURN(IncomingModel incoming, engine_.Stage());
      StagedModel& model = incoming.files;
      RETURN_IF_ERROR(ReceiveFiles(std::move(first), *stream, model));
      RETURN_IF_ERROR(EnsureFile(model));
      ASSIGN_OR_RETURN(*response,
                       engine_.Upload({.name = name}, model, caller));
      return absl::OkStatus();
    });
  }

  grpc::Status Run(ServerContext* context, RunStream* stream) override {
    return HandleCall(engine_, __func__, *context, [&](const Caller& caller) {
      return RunOnStream(engine_, *stream, caller);
    });
  }

  grpc::Status GetModel(ServerContext* context,
                        const v1::GetModelRequest* request,
                        v1::GetModelResponse* response) override {
    return HandleCall(engine_, __func__, *context, [&](const Caller& caller) {
      ASSIGN_OR_RETURN(*response->mutable_model(),
                       engine_.Find(request->model()));
      ASSIGN_OR_RETURN(const auto report,
                       engine_.ReportOn(response->model(), caller));
      *response->mutable_report() = *report;
      return absl::OkStatus();
    });
  }

  grpc::Status ListModels(ServerContext* context,
                          const v1::ListModelsRequest* request,
                          v1::ListModelsResponse* response) override {
    return HandleCall(engine_, __func__, *context, [&](const Caller&) {
      ASSIGN_OR_RETURN(*response, engine_.List(*request));
      return absl::OkStatus();
    });
  }

  grpc::Status DeleteModel(ServerContext* context,
                           const v1::DeleteModelRequest* request,
                           v1::DeleteModelResponse* response) override {
    return HandleCall(engine_, __func__, *context, [&](const Caller&) {
      ASSIGN_OR_RETURN(const std::vector<int64_t> versions,
                       engine_.Delete(request->name(), request->version()));
      response->mutable_versions()->Add(versions.begin(), versions.end());
      return absl::OkStatus();
    });
  }

  grpc::Status ListDevices(ServerContext* context,
                           const v1::ListDevicesRequest* /*request*/,
                           v1::ListDevicesResponse* response) override {
    return HandleCall(engine_, __func__, *context, [&](const Caller&) {
      for (const DeviceStats& state : engine_.DeviceStates()) {
        v1::Device& device = *response->add_devices() = ToMessage(state.info);
        device.set_used_memory_bytes(state.used_bytes);
      }
      return absl::OkStatus();
    });
  }

 private:
  Engine& engine_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewModelService(Engine& engine) {
  return std::make_unique<ModelService>(engine);
}

}  // namespace assay
