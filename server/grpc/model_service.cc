#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_format.h"
#include "backends/pool/wire.h"
#include "base/bytes.h"
#include "base/status_macros.h"
#include "server/grpc/rpc_service.h"
#include "server/grpc/services.h"
#include "validator/passes/request_checks.h"

namespace assay {
namespace {

// Well under the 4 MiB that clients accept by default.
constexpr size_t kOutputPieceBytes = size_t{1} << 20;

// Reads a stream's messages one after another, and holds only the last.
template <typename Message>
class Pieces {
 public:
  Pieces(Engine& engine, RpcStream& stream)
      : engine_(engine), stream_(stream) {}

  // Before the first Next(), and after one that found nothing, it is empty.
  const Message* operator->() const { return &message_; }

  absl::StatusOr<bool> Next() {
    message_.Clear();
    return stream_.Read(message_, held_.emplace(engine_.pending_bytes()));
  }

 private:
  Engine& engine_;
  RpcStream& stream_;
  Message message_;
  std::optional<Quota::Lease> held_;
};

// Nothing at all is an empty file, which validation explains.
absl::Status EnsureFile(StagedModel& model) {
  return model.files().empty() ? model.Append({}) : absl::OkStatus();
}

struct InputData {
  Quota::Lease held;
  std::string bytes;
};

// Takes the data of `inputs` from this piece on. `sent` takes the model's
// files, and is null for a stored model.
template <typename Message>
absl::StatusOr<InputData> ReceiveFilesAndInputs(Engine& engine,
                                                Pieces<Message>& pieces,
                                                const TensorHeaders& inputs,
                                                StagedModel* sent) {
  ASSIGN_OR_RETURN(const int64_t size, TotalBytes(inputs));
  RETURN_IF_ERROR(CheckInputBytes(size, engine.limits()));
  InputData data = {.held = Quota::Lease(engine.pending_bytes())};
  for (bool has_piece = true; has_piece;) {
    if (pieces->has_chunk()) {
      if (sent == nullptr) {
        return absl::InvalidArgumentError(
            "the request names a stored model and also sends one");
      }
      RETURN_IF_ERROR(sent->Append(pieces->chunk()));
    }
    const std::string& more = pieces->input_data();
    if (std::ssize(more) > size - std::ssize(data.bytes)) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "the tensors' sizes add up to %d bytes but more came with them",
          size));
    }
    RETURN_IF_ERROR(data.held.Grow(std::ssize(more)));
    data.bytes += more;
    ASSIGN_OR_RETURN(has_piece, pieces.Next());
  }
  return data;
}

absl::Status ValidateModel(Engine& engine, RpcStream& stream,
                           const Caller& caller) {
  ASSIGN_OR_RETURN(IncomingModel model, engine.Stage());
  Pieces<v1::ValidateRequest> pieces(engine, stream);
  RETURN_IF_ERROR(pieces.Next().status());
  const v1::ValidateOptions options = pieces->options();
  // A misspelt target need not wait for the whole model.
  RETURN_IF_ERROR(ToValidateOptions(options, engine.limits()).status());
  ASSIGN_OR_RETURN(const InputData data,
                   ReceiveFilesAndInputs(
                       engine, pieces, options.trial().inputs(), &model.files));
  RETURN_IF_ERROR(ToRequest(options.trial(), AsBytes(data.bytes)).status());
  RETURN_IF_ERROR(EnsureFile(model.files));
  v1::ValidateResponse response;
  ASSIGN_OR_RETURN(
      *response.mutable_report(),
      engine.Validate(model.files, options, caller, AsBytes(data.bytes)));
  return stream.WriteLast(response);
}

absl::Status Upload(Engine& engine, RpcStream& stream, const Caller& caller) {
  ASSIGN_OR_RETURN(IncomingModel model, engine.Stage());
  Pieces<v1::UploadRequest> pieces(engine, stream);
  ASSIGN_OR_RETURN(bool has_piece, pieces.Next());
  const UploadSettings settings = {pieces->name(), pieces->if_compatible()};
  RETURN_IF_ERROR(engine.CheckUpload(settings.name));
  while (has_piece) {
    if (pieces->has_chunk())
      RETURN_IF_ERROR(model.files.Append(pieces->chunk()));
    ASSIGN_OR_RETURN(has_piece, pieces.Next());
  }
  RETURN_IF_ERROR(EnsureFile(model.files));
  ASSIGN_OR_RETURN(const v1::UploadResponse response,
                   engine.Upload(settings, model.files, caller));
  return stream.WriteLast(response);
}

absl::Status SendOutputs(const RunOutput& output, RpcStream& stream) {
  v1::RunResponse response;
  *response.mutable_summary() = output.summary;
  for (std::string_view rest : output.data) {
    while (!rest.empty()) {
      if (response.output_data().size() == kOutputPieceBytes) {
        RETURN_IF_ERROR(stream.Write(response));
        response.Clear();
      }
      const std::string_view piece =
          rest.substr(0, kOutputPieceBytes - response.output_data().size());
      response.mutable_output_data()->append(piece);
      rest.remove_prefix(piece.size());
    }
  }
  return stream.WriteLast(response);
}

absl::StatusOr<RunOutput> RunStored(Engine& engine,
                                    const v1::RunOptions& options,
                                    Pieces<v1::RunRequest>& pieces,
                                    const Caller& caller) {
  ASSIGN_OR_RETURN(const v1::ModelInfo model, engine.Find(options.model()));
  ASSIGN_OR_RETURN(
      const InputData data,
      ReceiveFilesAndInputs(engine, pieces, options.inputs(), nullptr));
  ASSIGN_OR_RETURN(const Request request,
                   ToRequest(options, AsBytes(data.bytes)));
  return engine.Run(model, {.backend = options.backend()}, request, caller);
}

absl::StatusOr<RunOutput> RunSent(Engine& engine, const v1::RunOptions& options,
                                  Pieces<v1::RunRequest>& pieces,
                                  const Caller& caller) {
  ASSIGN_OR_RETURN(IncomingModel model, engine.Stage());
  ASSIGN_OR_RETURN(
      const InputData data,
      ReceiveFilesAndInputs(engine, pieces, options.inputs(), &model.files));
  if (model.files.files().empty()) {
    return absl::InvalidArgumentError(
        "the request neither names a stored model nor sends one");
  }
  ASSIGN_OR_RETURN(const Request request,
                   ToRequest(options, AsBytes(data.bytes)));
  return engine.Run(model.files, {.backend = options.backend()}, request,
                    caller);
}

absl::Status RunModel(Engine& engine, RpcStream& stream, const Caller& caller) {
  Pieces<v1::RunRequest> pieces(engine, stream);
  RETURN_IF_ERROR(pieces.Next().status());
  const v1::RunOptions options = pieces->options();
  if (!options.has_model()) {
    ASSIGN_OR_RETURN(const Grant grant, engine.access().Authenticate(
                                            stream.header("authorization")));
    RETURN_IF_ERROR(
        grant.Permit(kValidateScope | kManageScope, "sending a model to Run"));
  }
  ASSIGN_OR_RETURN(const RunOutput output,
                   options.has_model()
                       ? RunStored(engine, options, pieces, caller)
                       : RunSent(engine, options, pieces, caller));
  return SendOutputs(output, stream);
}

}  // namespace

std::unique_ptr<grpc::Service> NewModelService(Engine& engine) {
  auto service = std::make_unique<RpcService>(engine, "assay.v1.ModelService");
  service->AddStream("Validate",
                     std::bind_front(ValidateModel, std::ref(engine)));
  service->AddStream("Upload", std::bind_front(Upload, std::ref(engine)));
  service->AddStream("Run", std::bind_front(RunModel, std::ref(engine)));
  service->AddUnary<v1::GetModelRequest>(
      "GetModel", std::bind_front(&Engine::Get, &engine));
  service->AddUnary<v1::ListModelsRequest>(
      "ListModels",
      [&](const auto& request, const Caller&) { return engine.List(request); });
  service->AddUnary<v1::DeleteModelRequest>(
      "DeleteModel",
      [&](const auto& request,
          const Caller&) -> absl::StatusOr<v1::DeleteModelResponse> {
        ASSIGN_OR_RETURN(const std::vector<int64_t> versions,
                         engine.Delete(request.name(), request.version()));
        v1::DeleteModelResponse response;
        response.mutable_versions()->Add(versions.begin(), versions.end());
        return response;
      });
  service->AddUnary<v1::ListDevicesRequest>(
      "ListDevices", [&](const auto&, const Caller&) {
        return absl::StatusOr<v1::ListDevicesResponse>(engine.ListDevices());
      });
  return service;
}

}  // namespace assay
