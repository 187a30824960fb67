// This test's executable is its own worker, one that needs no model and
// misbehaves on demand. A request's signature says how.

#include <gmock/gmock.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <string_view>
#include <thread>

#include "backends/pool/lane.h"
#include "backends/pool/protocol.h"
#include "backends/pool/wire.h"
#include "backends/pool/worker_main.h"

namespace assay {
namespace {

void Misbehave(const std::string& how, Lane& lane, internal::Reply& reply) {
  v1::TensorHeader& output = *reply.mutable_summary()->mutable_outputs(0);
  if (how == "crash") std::raise(SIGKILL);
  if (how == "hang") pause();
  if (how == "babble") send(lane.channel().fd(), "\xff\xff\xff\xff", 4, 0);
  if (how == "wrong shape") output.add_shape(7);
  if (how == "huge") output.set_size_bytes(int64_t{1} << 60);
  if (how == "wrong code") reply.set_code(16);
  while (how == "loop" && !lane.cancelled()) usleep(1000);
}

void Echo(Lane lane) {
  v1::RunOptions options;
  while (lane.channel().Receive(options).ok()) {
    const Request request =
        *ToRequest(options, *lane.ReadInputs(*TotalBytes(options.inputs())));
    lane.WriteOutputs(request.inputs).IgnoreError();
    internal::Reply reply;
    *reply.mutable_summary()->mutable_outputs() = options.inputs();
    Misbehave(options.signature(), lane, reply);
    lane.channel().Send(reply).IgnoreError();
  }
}

// Never answers any task but a load.
[[noreturn]] void FakeWorkerMain() {
  Channel control{UniqueFd(kControlFd)};
  internal::Task task;
  if (control.Receive(task).ok() && task.has_load()) {
    control.Send(internal::Reply()).IgnoreError();
  }
  for (auto lane = Lane::Accept(control); lane.ok();
       lane = Lane::Accept(control)) {
    std::thread(Echo, *std::move(lane)).detach();
  }
  std::_Exit(EXIT_SUCCESS);
}

}  // namespace
}  // namespace assay

int main(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == assay::kWorkerCommand) {
    assay::FakeWorkerMain();
  }
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
