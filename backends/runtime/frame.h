#ifndef ASSAY_BACKENDS_RUNTIME_FRAME_H_
#define ASSAY_BACKENDS_RUNTIME_FRAME_H_

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "backends/runtime/memory.h"
#include "backends/runtime/program.h"
#include "backends/runtime/request_state.h"
#include "backends/runtime/stage.h"
#include "backends/runtime/stage_cache.h"

namespace assay {

class Executor;

// The memory and the cached stages of one subgraph in one session. Calls cannot
// recurse, so one frame serves all calls of its subgraph.
class Frame {
 public:
  Frame(Executor& executor, int32_t index);

  // Resets variables and counts, if the executor has begun a new request since
  // the last call.
  absl::Status Enter();
  // Whether SetInput() leaves aligned data where it lies.
  bool ReadsInPlace(TensorId id) const;
  // `data` must last through Run().
  absl::Status SetInput(TensorId id, const Extents& dims,
                        const std::byte* data);
  absl::Status Run();
  // Of an output of the subgraph. Lasts until the next SetInput() or Run().
  void GetResult(TensorId id, TensorView& view) const;

  // Enter(), SetInput(), Run() and GetResult() for a call from another
  // subgraph.
  absl::StatusOr<std::span<const TensorView>> Call(
      std::span<const TensorView> arguments);

 private:
  class StepContext;

  absl::StatusOr<Stage*> FindStage(int32_t begin);
  absl::StatusOr<Stage*> AddStage(int32_t begin);
  bool Holds(const Guard& guard) const;
  absl::Status PlaceTensors(const Stage& stage);
  absl::Status ReserveDeviceArena(int64_t bytes);
  absl::Status RunSteps(std::span<Step> steps);
  absl::Status RunStep(Step& step, int64_t item);
  absl::Status Transfer(const Step& step);
  absl::Status TimeKernel(Step& step, int64_t item);
  absl::Status RunKernel(Step& step, int64_t item);
  // Gives a root its own buffer, with room for `dims`.
  absl::Status Own(TensorId id, const Extents& dims);
  std::byte*& DataOf(TensorId id) {
    return tensors_.data[schedule_.liveness.roots[id]];
  }

  Executor& executor_;
  RequestState& state_;
  int32_t index_;
  const Subgraph& subgraph_;
  const Schedule& schedule_;

  TensorTable tensors_;
  std::vector<TensorId> variables_;
  std::vector<HostBuffer> own_buffers_;
  HostBuffer arena_;
  std::unique_ptr<DeviceBuffer> device_arena_;
  int64_t device_arena_bytes_ = 0;
  // By first node.
  std::vector<StageCache> stages_;
  bool is_called_ = false;
  std::vector<TensorView> results_;

  int64_t request_ = -1;
  // For each node, the last request that ran it.
  std::vector<int64_t> last_requests_;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_RUNTIME_FRAME_H_
