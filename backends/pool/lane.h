#ifndef ASSAY_BACKENDS_POOL_LANE_H_
#define ASSAY_BACKENDS_POOL_LANE_H_

#include <atomic>
#include <span>
#include <utility>

#include "absl/status/statusor.h"
#include "backends/pool/channel.h"
#include "backends/pool/shared_memory.h"
#include "validator/request.h"

namespace assay {

// Carries one run at a time between the pool and a session in a worker. Each
// side has a Lane: headers cross the socket, and tensors lie in shared memory.
class Lane {
 public:
  // Makes a lane and passes its other side over `control`.
  static absl::StatusOr<Lane> Offer(Channel& control, const Caller& caller);
  static absl::StatusOr<Lane> Accept(Channel& control);

  Channel& channel() { return channel_; }

  // Tensors lie one after another. Writing the inputs clears cancelled().
  absl::Status WriteInputs(std::span<const TensorData> inputs);
  absl::StatusOr<ByteSpan> ReadInputs(size_t size);
  absl::Status WriteOutputs(std::span<const TensorData> outputs);
  absl::StatusOr<ByteSpan> ReadOutputs(size_t size);

  // Shared by both sides. Valid once the inputs were written or read.
  std::atomic<bool>& cancelled() const { return *cancelled_; }
  // Set by the pool after the inputs: no other run wants the cores.
  std::atomic<bool>& has_all_cores() const { return cancelled_[1]; }
  // Likewise: the run starts from the state that the last one left.
  std::atomic<bool>& continues() const { return cancelled_[2]; }

  // Between runs.
  void Trim();

 private:
  Lane(Channel channel, SharedMemory inputs, SharedMemory outputs)
      : channel_(std::move(channel)),
        inputs_(std::move(inputs)),
        outputs_(std::move(outputs)) {
    channel_.ReadAhead();
  }

  absl::StatusOr<std::span<std::byte>> ViewInputs(size_t size);

  Channel channel_;
  SharedMemory inputs_;
  SharedMemory outputs_;
  std::atomic<bool>* cancelled_ = nullptr;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_POOL_LANE_H_
