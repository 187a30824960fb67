// The client and the echo server of scripts/serving_benchmark.
//   serving_load echo ADDRESS
//   serving_load call ADDRESS REQUEST_FILE CALLERS SECONDS

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <string>
#include <vector>

#include "base/files.h"
#include "grpcpp/grpcpp.h"
#include "inference/inference.grpc.pb.h"

namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

class Echo : public inference::GRPCInferenceService::Service {
  grpc::Status ModelInfer(grpc::ServerContext* /*context*/,
                          const inference::ModelInferRequest* request,
                          inference::ModelInferResponse* response) override {
    *response->mutable_raw_output_contents() = request->raw_input_contents();
    return grpc::Status::OK;
  }
};

void ServeEcho(const std::string& address) {
  Echo echo;
  grpc::ServerBuilder builder;
  builder.AddListeningPort(address, grpc::InsecureServerCredentials());
  builder.RegisterService(&echo);
  builder.BuildAndStart()->Wait();
}

// Each call's microseconds, on a connection of its own, from `start` to `end`.
std::vector<double> Call(const std::string& address,
                         const inference::ModelInferRequest& request,
                         Clock::time_point start, Clock::time_point end) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  inference::GRPCInferenceService::Stub stub(grpc::CreateCustomChannel(
      address, grpc::InsecureChannelCredentials(), arguments));
  std::vector<double> micros;
  for (Clock::time_point sent = Clock::now();;) {
    grpc::ClientContext context;
    inference::ModelInferResponse response;
    if (const grpc::Status status =
            stub.ModelInfer(&context, request, &response);
        !status.ok()) {
      std::fprintf(stderr, "%s\n", status.error_message().c_str());
      std::_Exit(1);
    }
    const Clock::time_point now = Clock::now();
    if (now > end) return micros;
    if (now > start) micros.push_back(Seconds(now - sent).count() * 1e6);
    sent = now;
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() == 2) ServeEcho(words[1]);
  inference::ModelInferRequest request;
  if (words.size() != 5 ||
      !request.ParseFromString(assay::ReadFile(words[2]).value_or("?")))
    return 2;
  const double seconds = std::stod(words[4]);
  const Clock::time_point start = Clock::now() + std::chrono::milliseconds(500);
  const Clock::time_point end =
      start + std::chrono::duration_cast<Clock::duration>(Seconds(seconds));
  std::vector<std::future<std::vector<double>>> callers(std::stoi(words[3]));
  for (auto& caller : callers)
    caller =
        std::async(std::launch::async, Call, words[1], request, start, end);
  std::vector<double> micros;
  for (auto& caller : callers)
    std::ranges::copy(caller.get(), std::back_inserter(micros));
  if (micros.empty()) return 1;
  std::ranges::sort(micros);
  std::printf("{\"rate\": %f, \"p50\": %f, \"p99\": %f}\n",
              static_cast<double>(micros.size()) / seconds,
              micros[micros.size() / 2], micros[micros.size() * 99 / 100]);
}
