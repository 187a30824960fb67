// The readers of requests take any bytes. The first byte picks the reader.

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <list>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/bytes.h"
#include "client/cli/numpy/npy.h"
#include "client/cli/numpy/npz.h"
#include "server/http/infer_json/messages.h"
#include "server/http/transport/compression.h"
#include "server/http/transport/request_parser.h"
#include "server/oip/parameters.h"
#include "server/oip/tensors.h"
#include "validator/ir/elements.h"
#include "validator/ir/shape.h"
#include "validator/passes/request_checks.h"

namespace assay {
namespace {

constexpr Limits kLimits = {.max_request_bytes = 1 << 20,
                            .max_decompressed_bytes = 1 << 20};

absl::Status Reserve(int64_t bytes) {
  return bytes < (1 << 24) ? absl::OkStatus()
                           : absl::ResourceExhaustedError("");
}

void Require(bool condition) {
  if (!condition) std::abort();
}

// A main graph that takes float32 [?, 3] as "x", and strings [2] as "text".
const Graph& TwoInputs() {
  static const Graph& graph =
      *new Graph{.subgraphs = {{.tensors = {{.dtype = DataType::kFloat32,
                                             .shape = Shape({Dim(), Dim(3)})},
                                            {.dtype = DataType::kString,
                                             .shape = Shape({Dim(2)})}},
                                .inputs = {0, 1},
                                .outputs = {0}}},
                 .entry_points = {{.inputs = {{"x", 0}, {"text", 1}},
                                   .outputs = {{"y", 0}}}}};
  return graph;
}

// Takes the message as far as a worker does before it runs, and answers with
// its inputs.
void Follow(const inference::ModelInferRequest& message) {
  oip::SequenceId(message.parameters()).IgnoreError();
  std::list<std::string> storage;
  Request request;
  inference::ModelInferResponse echo;
  for (int i = 0; const auto& input : message.inputs()) {
    const absl::StatusOr<DataType> type = oip::ParseDatatype(input.datatype());
    if (!type.ok()) return;
    storage.push_back(i < message.raw_input_contents_size()
                          ? message.raw_input_contents(i++)
                          : oip::ToRaw(*type, input.contents()).value_or(""));
    const TensorData& tensor = request.inputs.emplace_back(
        TensorData{input.name(),
                   *type,
                   {input.shape().begin(), input.shape().end()},
                   AsBytes(storage.back())});
    if (std::ranges::any_of(tensor.dims,
                            [](int64_t extent) { return extent < 0; }) ||
        (*type != DataType::kString &&
         ByteSize(*type, Product(tensor.dims)) != std::ssize(tensor.bytes)))
      continue;
    auto& output = *echo.add_outputs();
    output.set_name(input.name());
    output.set_datatype(input.datatype());
    *output.mutable_shape() = input.shape();
    echo.add_raw_output_contents(storage.back());
  }
  for (const auto& output : message.outputs())
    request.outputs.push_back(output.name());
  CheckRequest(TwoInputs(), request, kLimits).IgnoreError();
  if (const auto pieces = http::FormatInferResponse(message, echo, Reserve);
      pieces.ok())
    Require(ParseJson(pieces->front(),
                      {.bulk_member = "data", .most_values = 1 << 20})
                .ok());
}

void ReadGrpc(std::string_view bytes) {
  inference::ModelInferRequest message;
  if (message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())))
    Follow(message);
}

void ReadJson(std::string_view bytes) {
  const size_t end = std::min(bytes.find('\0'), bytes.size());
  const auto message = http::ParseInferRequest(
      bytes.substr(0, end), bytes.substr(std::min(end + 1, bytes.size())),
      kLimits, Reserve);
  if (message.ok()) Follow(*message);
}

class ParsedBody : public http::Body {
 public:
  explicit ParsedBody(std::string_view bytes) : unread_(bytes) {}

  absl::StatusOr<std::string_view> Step() {
    const size_t before = unread_.size();
    absl::StatusOr<std::string_view> piece = parser.Take(unread_);
    return piece.ok() && unread_.size() == before ? absl::CancelledError("")
                                                  : piece;
  }

  absl::StatusOr<std::string_view> Next() override {
    while (!parser.is_done()) {
      if (auto piece = Step(); !piece.ok() || !piece->empty()) return piece;
    }
    return "";
  }

  http::RequestParser parser;

 private:
  std::string_view unread_;
};

void ReadHttp(std::string_view bytes) {
  ParsedBody raw(bytes);
  while (!raw.parser.has_head()) {
    if (!raw.Step().ok()) return;
  }
  const std::string no_name;
  const auto body = http::Decode({raw.parser.head(), raw, no_name}, kLimits);
  while (body.ok() && !(*body)->Next().value_or("").empty()) {
  }
  http::Response response = http::JsonResponse(std::string(2000, ' '));
  http::Encode(raw.parser.head(), response);
}

void ReadNpy(std::string_view bytes) {
  const absl::StatusOr<client::Tensor> tensor = cli::ParseNpy(bytes);
  if (!tensor.ok()) return;
  const DataType type = *ParseTypeName(tensor->dtype);
  Require(
      type == DataType::kString
          ? DecodeStrings(AsBytes(tensor->data), Product(tensor->shape)).ok()
          : ByteSize(type, Product(tensor->shape)) == std::ssize(tensor->data));
}

void ReadNpz(std::string_view bytes) {
  cli::ParseNpz(bytes, kLimits).IgnoreError();
}

}  // namespace
}  // namespace assay

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace assay;  // NOLINT
  static const google::protobuf::LogSilencer quiet;
  constexpr std::array kReaders = {ReadGrpc, ReadJson, ReadHttp, ReadNpy,
                                   ReadNpz};
  if (size > 0)
    kReaders[data[0] % kReaders.size()](
        {reinterpret_cast<const char*>(data) + 1, size - 1});
  return 0;
}
