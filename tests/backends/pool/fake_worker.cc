// This test's executable is its own worker, one that needs no model and
// misbehaves on demand. A request's signature says how.

#include <gmock/gmock.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

#include "backends/pool/lane.h"
#include "backends/pool/protocol.h"
#include "backends/pool/wire.h"
#include "backends/pool/worker_main.h"
#include "base/bytes.h"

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

// It refuses data with a "!", and gives the step of a sequence as its
// placement.
void Echo(Lane lane) {
  v1::RunOptions options;
  int steps = 0;
  while (lane.channel().Receive(options).ok()) {
    const Request request =
        *ToRequest(options, *lane.ReadInputs(*TotalBytes(options.inputs())));
    lane.WriteOutputs(request.inputs).IgnoreError();
    internal::Reply reply;
    *reply.mutable_summary()->mutable_outputs() = options.inputs();
    Misbehave(options.signature(), lane, reply);
    if (!request.inputs.empty() &&
        AsText(request.inputs[0].bytes).find('!') != std::string_view::npos)
      reply = FailureReply(absl::InvalidArgumentError("a bad element"));
    steps = lane.continues() ? steps + 1 : 1;
    reply.mutable_summary()->add_placement()->set_operations(steps);
    lane.channel().Send(reply).IgnoreError();
  }
}

// Every model is valid and batchable. It never ends a validation of no files.
[[noreturn]] void FakeWorkerMain() {
  Channel control{UniqueFd(kControlFd)};
  internal::Task task;
  control.Receive(task).IgnoreError();
  for (int i = 0; i < task.file_names_size(); ++i)
    control.ReceiveDescriptor().IgnoreError();
  internal::Reply reply;
  reply.set_batchable(true);
  *reply.add_devices() = ToMessage(DeviceInfo{.id = "cpu"});
  if (task.has_validate()) {
    reply.mutable_report()->set_valid(true);
    v1::BackendVerdict& cpu = *reply.mutable_report()->add_backends();
    cpu.set_name("cpu");
    cpu.set_runnable(true);
  }
  if (!task.has_validate() || !task.file_names().empty())
    control.Send(reply).IgnoreError();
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
