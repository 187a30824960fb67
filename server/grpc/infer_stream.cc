#include "server/grpc/infer_stream.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "server/grpc/rpc_service.h"
#include "server/oip/parameters.h"

namespace assay {
namespace {

constexpr size_t kMostThreadsEach = 16;
// Over all streams, beyond the thread that each has from gRPC.
constexpr int kMostExtraThreads = 256;
std::atomic<int> extra_threads = 0;

// Its threads take turns to read, and each sees its own request through.
class InferStream {
 public:
  InferStream(oip::Handlers& handlers, RpcStream& stream)
      : handlers_(handlers), stream_(stream) {}

  absl::Status Run() {
    stream_.LiftArrivalLimit();
    Work();
    // No request is read after the end, so no thread is added.
    for (std::thread& helper : helpers_) helper.join();
    extra_threads -= static_cast<int>(helpers_.size());
    return outcome_;
  }

 private:
  struct Ticket {
    std::string sequence;
    std::condition_variable woken;
  };
  using Place = std::list<Ticket>::iterator;

  void Work() {
    while (true) {
      inference::ModelInferRequest request;
      Quota::Lease held(handlers_.engine().pending_bytes());
      const std::optional<Place> place = Read(request, held);
      if (!place) return;
      Answer(request, held, *place);
    }
  }

  std::optional<Place> Read(inference::ModelInferRequest& request,
                            Quota::Lease& held) {
    const std::scoped_lock reading(read_mutex_);
    if (has_ended_) return std::nullopt;
    const absl::StatusOr<bool> has_request = stream_.Read(request, held);
    const std::scoped_lock lock(mutex_);
    outcome_.Update(has_request.status());
    has_ended_ = !has_request.value_or(false) || is_failing_;
    if (has_ended_) return std::nullopt;
    const auto place = tickets_.emplace(tickets_.end());
    place->sequence = oip::SequenceId(request.parameters()).value_or("");
    // Then no thread is left to read.
    if (tickets_.size() > helpers_.size()) AddHelper();
    return place;
  }

  void AddHelper() {
    // A stream that ends on a failure must have no read under way by then.
    if (ends_on_failure_ || helpers_.size() + 1 >= kMostThreadsEach ||
        extra_threads >= kMostExtraThreads)
      return;
    helpers_.emplace_back(&InferStream::Work, this);
    ++extra_threads;
  }

  void Answer(const inference::ModelInferRequest& request, Quota::Lease& held,
              Place place) {
    Await(place, [&] {
      return place->sequence.empty() ||
             std::ranges::find(tickets_, place->sequence, &Ticket::sequence) ==
                 place;
    });
    Call call = CallOf(handlers_.engine(), "ModelInfer", stream_);
    if (!request.id().empty()) call.request_id = RequestIdFor(request.id());
    call.caller.reserve = [&held](int64_t bytes) { return held.Grow(bytes); };
    inference::ModelStreamInferResponse response;
    const absl::Status status = HandleCall(
        handlers_.engine(), call, [&](const Caller& caller) -> absl::Status {
          ASSIGN_OR_RETURN(*response.mutable_infer_response(),
                           handlers_.ModelInfer(request, caller));
          return absl::OkStatus();
        });
    inference::ModelInferResponse& answer = *response.mutable_infer_response();
    answer.set_id(request.id());
    (*answer.mutable_parameters())["triton_final_response"].set_bool_param(
        true);
    if (!status.ok())
      response.set_error_message(ToUtf8(std::string(status.message())));

    Await(place, [&] { return tickets_.begin() == place; });
    const absl::Status written =
        status.ok() || !ends_on_failure_ ? stream_.Write(response) : status;
    const std::scoped_lock lock(mutex_);
    outcome_.Update(written);
    is_failing_ = is_failing_ || !written.ok();
    if (is_failing_ && !helpers_.empty()) stream_.context().TryCancel();
    tickets_.erase(place);
    for (Ticket& next : tickets_) {
      if (&next == &tickets_.front() || !next.sequence.empty())
        next.woken.notify_one();
    }
    if (is_failing_ && helpers_.empty()) has_ended_ = true;
  }

  void Await(Place place, absl::FunctionRef<bool()> is_its_turn) {
    std::unique_lock lock(mutex_);
    place->woken.wait(lock, is_its_turn);
  }

  oip::Handlers& handlers_;
  RpcStream& stream_;
  const bool ends_on_failure_ = stream_.header("triton_grpc_error") == "true";

  std::mutex read_mutex_;
  bool has_ended_ = false;

  std::mutex mutex_;
  // Of the requests that are read and not answered, in their order.
  std::list<Ticket> tickets_;
  std::vector<std::thread> helpers_;
  bool is_failing_ = false;
  absl::Status outcome_;
};

}  // namespace

absl::Status ServeInferStream(oip::Handlers& handlers, RpcStream& stream) {
  return InferStream(handlers, stream).Run();
}

}  // namespace assay
