#include "assay/client.h"

#include <type_traits>
#include <utility>

#include "assay/v1/service.grpc.pb.h"
#include "base/status_macros.h"
#include "client/library/connection.h"
#include "client/library/messages.h"
#include "grpcpp/channel.h"

namespace assay::client {
namespace {

using Stub = v1::ModelService::Stub;

// Well under the 4 MiB that gRPC peers accept by default.
constexpr size_t kChunkBytes = size_t{1} << 20;

template <typename Request, typename Response>
absl::StatusOr<Response> CallUnary(
    const Connection& connection,
    grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                 Response*),
    const Request& request, const CallOptions& call,
    Repeat repeat = Repeat::kSafe) {
  Response response;
  RETURN_IF_ERROR(
      connection.Call(repeat, call, [&](grpc::ClientContext& context) {
        return (Stub(connection.channel).*method)(&context, request, &response);
      }));
  return response;
}

// Each of the two stops when the server has ended the call, and Finish() then
// says why.
template <typename Request>
void SendFiles(std::span<const File> files, const CallOptions& call,
               grpc::internal::WriterInterface<Request>& stream) {
  int64_t total = 0;
  for (const File& file : files) total += std::ssize(file.contents);
  int64_t sent = 0;
  for (const File& file : files) {
    // An empty file takes one chunk too.
    for (size_t at = 0; at == 0 || at < file.contents.size();
         at += kChunkBytes) {
      const std::string_view piece = file.contents.substr(at, kChunkBytes);
      Request request;
      if (at == 0) request.mutable_chunk()->set_name(file.name);
      request.mutable_chunk()->set_data(std::string(piece));
      if (!stream.Write(request)) return;
      sent += std::ssize(piece);
      if (call.on_progress) call.on_progress(sent, total);
    }
  }
}

template <typename Request>
void SendInputs(std::span<const Tensor> inputs,
                grpc::internal::WriterInterface<Request>& stream) {
  for (const Tensor& input : inputs) {
    for (size_t at = 0; at < input.data.size(); at += kChunkBytes) {
      Request request;
      request.set_input_data(input.data.substr(at, kChunkBytes));
      if (!stream.Write(request)) return;
    }
  }
}

// A call that sends `header`, then `files` and `inputs`, and gets one answer.
template <typename Request, typename Response>
absl::StatusOr<Response> CallWithFiles(
    const Connection& connection,
    std::unique_ptr<grpc::ClientWriter<Request>> (Stub::*method)(
        grpc::ClientContext*, Response*),
    const Request& header, std::span<const File> files, const CallOptions& call,
    std::span<const Tensor> inputs = {}) {
  constexpr bool kStores = std::is_same_v<Request, v1::UploadRequest>;
  Response response;
  const auto attempt = [&](grpc::ClientContext& context) {
    Stub stub(connection.channel);
    const auto stream = (stub.*method)(&context, &response);
    if (stream->Write(header)) SendFiles(files, call, *stream);
    if constexpr (!kStores) SendInputs(inputs, *stream);
    stream->WritesDone();
    return stream->Finish();
  };
  RETURN_IF_ERROR(connection.Call(kStores ? Repeat::kUnsafe : Repeat::kSafe,
                                  call, attempt));
  return response;
}

absl::StatusOr<RunResult> CallRun(const Connection& connection,
                                  v1::RunOptions options,
                                  std::span<const File> files,
                                  std::span<const Tensor> inputs,
                                  const CallOptions& call) {
  v1::RunRequest header;
  *header.mutable_options() = std::move(options);
  v1::RunSummary summary;
  std::string data;
  const auto attempt = [&](grpc::ClientContext& context) {
    Stub stub(connection.channel);
    const auto stream = stub.Run(&context);
    if (stream->Write(header)) {
      SendFiles<v1::RunRequest>(files, call, *stream);
      SendInputs<v1::RunRequest>(inputs, *stream);
    }
    stream->WritesDone();
    data.clear();
    for (v1::RunResponse response; stream->Read(&response);) {
      if (response.has_summary()) summary = response.summary();
      data += response.output_data();
    }
    return stream->Finish();
  };
  RETURN_IF_ERROR(connection.Call(Repeat::kSafe, call, attempt));
  return ResultOf(summary, data);
}

}  // namespace

Client::Client(const std::string& address) : Client(address, {}) {}

Client::Client(const std::string& address, const ConnectionOptions& options)
    : connection_(
          std::make_shared<Connection>(Connection::To(address, options))) {}

Client::Client(std::shared_ptr<grpc::Channel> channel)
    : connection_(std::make_shared<Connection>(std::move(channel))) {}

absl::StatusOr<v1::Report> Client::Validate(std::span<const File> files,
                                            const v1::ValidateOptions& options,
                                            const CallOptions& call) const {
  v1::ValidateRequest header;
  *header.mutable_options() = options;
  ASSIGN_OR_RETURN(
      v1::ValidateResponse response,
      CallWithFiles(*connection_, &Stub::Validate, header, files, call));
  return std::move(*response.mutable_report());
}

absl::StatusOr<v1::Report> Client::Trial(std::span<const File> files,
                                         std::span<const Tensor> inputs,
                                         const v1::ValidateOptions& options,
                                         const CallOptions& call) const {
  v1::ValidateRequest header;
  *header.mutable_options() = options;
  SetInputs(inputs, *header.mutable_options()->mutable_trial());
  ASSIGN_OR_RETURN(v1::ValidateResponse response,
                   CallWithFiles(*connection_, &Stub::Validate, header, files,
                                 call, inputs));
  return std::move(*response.mutable_report());
}

absl::StatusOr<v1::UploadResponse> Client::Upload(
    const std::string& name, std::span<const File> files,
    const CallOptions& call) const {
  v1::UploadRequest header;
  header.set_name(name);
  return CallWithFiles(*connection_, &Stub::Upload, header, files, call);
}

absl::StatusOr<v1::UploadResponse> Client::UploadIfCompatible(
    const std::string& name, std::span<const File> files,
    const CallOptions& call) const {
  v1::UploadRequest header;
  header.set_name(name);
  header.set_if_compatible(true);
  return CallWithFiles(*connection_, &Stub::Upload, header, files, call);
}

absl::StatusOr<RunResult> Client::Run(const v1::ModelRef& model,
                                      const RunRequest& request,
                                      const CallOptions& call) const {
  v1::RunOptions options = OptionsOf(request);
  *options.mutable_model() = model;
  return CallRun(*connection_, std::move(options), {}, request.inputs, call);
}

absl::StatusOr<RunResult> Client::Run(std::span<const File> files,
                                      const RunRequest& request,
                                      const CallOptions& call) const {
  return CallRun(*connection_, OptionsOf(request), files, request.inputs, call);
}

absl::StatusOr<v1::GetModelResponse> Client::GetModel(
    const v1::ModelRef& model, const CallOptions& call) const {
  v1::GetModelRequest request;
  *request.mutable_model() = model;
  return CallUnary(*connection_, &Stub::GetModel, request, call);
}

absl::StatusOr<std::vector<v1::ModelInfo>> Client::ListModels(
    const std::string& name, const CallOptions& call) const {
  std::vector<v1::ModelInfo> models;
  v1::ListModelsRequest request;
  request.set_name(name);
  do {
    ASSIGN_OR_RETURN(const v1::ListModelsResponse page,
                     CallUnary(*connection_, &Stub::ListModels, request, call));
    models.insert(models.end(), page.models().begin(), page.models().end());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  return models;
}

absl::StatusOr<v1::DeleteModelResponse> Client::DeleteModel(
    const std::string& name, int64_t version, const CallOptions& call) const {
  v1::DeleteModelRequest request;
  request.set_name(name);
  request.set_version(version);
  return CallUnary(*connection_, &Stub::DeleteModel, request, call,
                   Repeat::kUnsafe);
}

absl::StatusOr<std::vector<v1::Device>> Client::ListDevices(
    const CallOptions& call) const {
  ASSIGN_OR_RETURN(const v1::ListDevicesResponse response,
                   CallUnary(*connection_, &Stub::ListDevices,
                             v1::ListDevicesRequest(), call));
  return std::vector(response.devices().begin(), response.devices().end());
}

}  // namespace assay::client
