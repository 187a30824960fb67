#ifndef ASSAY_BACKENDS_RUNTIME_STAGE_H_
#define ASSAY_BACKENDS_RUNTIME_STAGE_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "backends/kernel.h"
#include "backends/runtime/memory.h"
#include "backends/runtime/program.h"
#include "backends/runtime/request_state.h"

namespace assay {

// The tensors of one subgraph in mid-run.
struct TensorTable {
  // For each tensor.
  std::vector<Extents> dims;
  // For each root, on the host.
  std::vector<std::byte*> data;
  // For each root, whether some stage has settled it.
  std::vector<bool> settled;
};

// Something about a tensor from before a stage that its plan was made for.
struct Guard {
  TensorId tensor;
  Extents dims;
  // Set if a shape was computed from them.
  std::optional<std::string> contents;
};

// A root that follows from shapes and constants alone. Its stage computes it
// once, when it is planned.
struct SettledTensor {
  TensorId root;
  int64_t bytes;
  HostBuffer buffer;
};

struct InferredNode {
  // Empty where the kernel decides.
  std::vector<Extents> outputs;
  int64_t macs = 0;
  bool data_dependent = false;
  bool settled = false;
  // Of a node on the device: the data of its computed geometry operands, by
  // input. It lasts while the stage is planned.
  std::map<int, const std::byte*> geometry;
};

// As many nodes as can have their shapes worked out before any of them runs.
struct StageShapes {
  std::vector<Guard> guards;
  std::vector<InferredNode> nodes;
  std::vector<SettledTensor> settled;
};

struct StageOptions {
  // The most that settled tensors may take.
  int64_t settling_bytes = 0;
  // A node whose shapes depend on computed values gets a stage of its own, so
  // that no other is planned again when those change.
  bool isolates_values = false;
};

// Checks nodes from `begin` on with the request's shapes, and takes at least
// one.
absl::StatusOr<StageShapes> InferStage(const Program& program, int32_t subgraph,
                                       int32_t begin,
                                       const TensorTable& tensors,
                                       const StageOptions& options,
                                       RequestState& state);

// A node whose outputs these are does not run.
bool AreEmpty(std::span<const TensorView> tensors);

// One thing to do, in order.
struct Step {
  enum class Action : uint8_t { kRun, kUpload, kDownload, kMoveToStart };
  // A view of part of a tensor, and where in it that lies.
  struct Slice {
    TensorView* view;
    int64_t first_byte;
    int64_t item_stride;
  };
  // Of a step that computes some rows of a node's output.
  struct Band {
    // With the padding that those rows have.
    Node node;
    Extents whole_dims;
  };

  Action action = Action::kRun;
  // Of a transfer, or of a move within a root on the host.
  TensorId root = kNoTensor;
  int64_t bytes = 0;
  int64_t device_offset = 0;
  int64_t moved_from = 0;

  // Of a run. Addresses in the views are filled in each time.
  int32_t node = -1;
  int64_t macs = 0;
  // What a run's placement gains, and on which backend.
  int32_t operations = 0;
  BackendKind backend = BackendKind::kReference;
  bool on_device = false;
  // Null if all of the outputs are empty.
  std::unique_ptr<BoundKernel> kernel;
  std::vector<TensorView> inputs;
  std::vector<TensorView> outputs;
  // Those of them that are no constants, with their roots.
  std::vector<std::pair<TensorView*, TensorId>> computed;
  TensorView scratch;
  int64_t scratch_offset = 0;

  // So many steps from this one on run for each of `items` in turn.
  int32_t chain = 1;
  int64_t items = 1;
  std::vector<Slice> slices;
  std::unique_ptr<const Band> band;
};

// Host memory for a root that a stage computes.
struct Slot {
  TensorId root;
  int64_t bytes;
  // In the arena. Unset if the tensor outlives the stage, and needs its own
  // buffer.
  std::optional<int64_t> offset;
};

// A run of nodes with shapes, kernels and memory settled. It can run again
// whenever its guards hold. A subgraph with no data-dependent shapes is one
// stage.
struct Stage {
  std::vector<Guard> guards;
  // The node after its last.
  int32_t end = 0;
  std::vector<Slot> slots;
  // Those that a step or a later stage reads.
  std::vector<SettledTensor> settled;
  // Of the tensors that outlive it.
  std::vector<std::pair<TensorId, Extents>> result_dims;
  std::vector<Step> steps;
  int64_t host_arena_bytes = 0;
  int64_t device_arena_bytes = 0;
};

// Binds the kernels, and plans memory and transfers. Tensors stay on the device
// between its kernels, and are on the host between stages.
absl::StatusOr<Stage> PlanStage(const Program& program, int32_t subgraph,
                                int32_t begin, const TensorTable& tensors,
                                StageShapes shapes, RequestState& state);

}  // namespace assay

#endif  // ASSAY_BACKENDS_RUNTIME_STAGE_H_
