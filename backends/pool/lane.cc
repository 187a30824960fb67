#include "backends/pool/lane.h"

#include <algorithm>

#include "base/status_macros.h"
#include "validator/passes/request_checks.h"

namespace assay {
namespace {

// The flags take the first cache line of the inputs' memory.
constexpr size_t kFlagBytes = 64;
static_assert(std::atomic<bool>::is_always_lock_free);

void Concatenate(std::span<const TensorData> tensors, std::byte* to) {
  for (const TensorData& tensor : tensors) {
    to = std::copy(tensor.bytes.begin(), tensor.bytes.end(), to);
  }
}

}  // namespace

absl::StatusOr<Lane> Lane::Offer(Channel& control, const Caller& caller) {
  ASSIGN_OR_RETURN(auto ends, Channel::CreatePair());
  ASSIGN_OR_RETURN(SharedMemory inputs, SharedMemory::Create());
  ASSIGN_OR_RETURN(SharedMemory outputs, SharedMemory::Create());
  for (const int fd : {ends.second.fd(), inputs.fd(), outputs.fd()}) {
    RETURN_IF_ERROR(control.SendDescriptor(fd, caller));
  }
  return Lane(std::move(ends.first), std::move(inputs), std::move(outputs));
}

absl::StatusOr<Lane> Lane::Accept(Channel& control) {
  ASSIGN_OR_RETURN(UniqueFd socket, control.ReceiveDescriptor());
  ASSIGN_OR_RETURN(UniqueFd inputs, control.ReceiveDescriptor());
  ASSIGN_OR_RETURN(UniqueFd outputs, control.ReceiveDescriptor());
  return Lane(Channel(std::move(socket)), SharedMemory(std::move(inputs)),
              SharedMemory(std::move(outputs)));
}

absl::Status Lane::WriteInputs(std::span<const TensorData> inputs) {
  ASSIGN_OR_RETURN(const auto memory, ViewInputs(TotalBytes(inputs)));
  Concatenate(inputs, memory.data());
  cancelled() = false;
  return absl::OkStatus();
}

absl::StatusOr<ByteSpan> Lane::ReadInputs(size_t size) {
  return ViewInputs(size);
}

absl::Status Lane::WriteOutputs(std::span<const TensorData> outputs) {
  ASSIGN_OR_RETURN(const auto memory, outputs_.View(TotalBytes(outputs)));
  Concatenate(outputs, memory.data());
  return absl::OkStatus();
}

absl::StatusOr<ByteSpan> Lane::ReadOutputs(size_t size) {
  return outputs_.View(size);
}

void Lane::Trim() {
  inputs_.Trim();
  outputs_.Trim();
}

absl::StatusOr<std::span<std::byte>> Lane::ViewInputs(size_t size) {
  ASSIGN_OR_RETURN(const auto memory, inputs_.View(kFlagBytes + size));
  cancelled_ = reinterpret_cast<std::atomic<bool>*>(memory.data());
  return memory.subspan(kFlagBytes);
}

}  // namespace assay
