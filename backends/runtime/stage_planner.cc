#include <algorithm>
#include <map>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "backends/runtime/arena_planner.h"
#include "backends/runtime/constants.h"
#include "backends/runtime/stage.h"

namespace assay {
namespace {

// AddressSanitizer cannot see a kernel stray from one tensor of an arena into
// the next.
#if __has_feature(address_sanitizer)
constexpr bool kSeparateTensors = true;
#else
constexpr bool kSeparateTensors = false;
#endif

class StagePlanner {
 public:
  StagePlanner(const Program& program, int32_t index,
               const TensorTable& tensors, bool has_device)
      : program_(program),
        index_(index),
        subgraph_(program.graph().subgraphs[index]),
        schedule_(program.schedule(index)),
        tensors_(tensors),
        has_device_(has_device) {}

  absl::StatusOr<Stage> Run(int32_t begin, StageShapes shapes) && {
    stage_.guards = std::move(shapes.guards);
    stage_.end = begin + static_cast<int32_t>(shapes.nodes.size());
    for (int32_t i = begin; i < stage_.end; ++i) {
      if (const absl::Status status = AddNode(i, shapes.nodes[i - begin]);
          !status.ok()) {
        return AtNode(status, index_, subgraph_.nodes[i]);
      }
      ReleaseOperands(i);
    }
    // Whatever is left outlives the stage.
    for (auto& [root, home] : homes_) BringToHost(root, home);
    for (SettledTensor& settled : shapes.settled) {
      if (read_.contains(settled.root) || OutlivesStage(settled.root))
        stage_.settled.push_back(std::move(settled));
    }
    stage_.host_arena_bytes = host_arena_.size();
    stage_.device_arena_bytes = device_arena_.size();
    return std::move(stage_);
  }

 private:
  // Where a live root is.
  struct Home {
    int64_t bytes = 0;
    bool on_host = false;
    std::optional<int64_t> host_offset;
    std::optional<int64_t> device_offset;
  };

  TensorId RootOf(TensorId id) const { return schedule_.liveness.roots[id]; }
  bool OutlivesStage(TensorId id) const {
    return schedule_.liveness.last_uses[RootOf(id)] >= stage_.end;
  }

  TensorView View(TensorId id) const {
    const auto own = dims_.find(id);
    return ViewOf(subgraph_.tensors[id],
                  own != dims_.end() ? own->second : tensors_.dims[id]);
  }

  absl::Status AddNode(int32_t position, const InferredNode& inferred) {
    const Node& node = subgraph_.nodes[position];
    for (size_t i = 0; i < inferred.outputs.size(); ++i) {
      dims_[node.outputs[i]] = inferred.outputs[i];
      if (OutlivesStage(node.outputs[i]))
        stage_.result_dims.emplace_back(node.outputs[i], inferred.outputs[i]);
    }
    const Assignment& assignment = schedule_.assignments[position];
    const Backend* backend = assignment.backend;
    if (backend == nullptr || inferred.settled) return absl::OkStatus();

    Step step = {
        .node = position,
        .macs = assignment.counted ? inferred.macs : 0,
        .operations = assignment.counted ? node.origin.operators : 0,
        .backend = backend->kind(),
        .on_device = has_device_ && backend == &program_.preferred_backend()};
    for (const TensorId id : node.inputs)
      step.inputs.push_back(id == kNoTensor ? TensorView()
                                            : PlaceInput(id, step.on_device));
    for (const TensorId id : node.outputs) {
      step.outputs.push_back(inferred.data_dependent
                                 ? ViewOf(subgraph_.tensors[id], {})
                                 : PlaceOutput(id, step.on_device));
    }
    ListComputed(node.inputs, step.inputs, step);
    ListComputed(node.outputs, step.outputs, step);
    if (inferred.outputs.empty() || !AreEmpty(step.outputs)) {
      const Operands operands(NodeView(program_.graph(), subgraph_, node),
                              step.inputs, step.outputs);
      ASSIGN_OR_RETURN(step.kernel,
                       schedule_.kernels[position]->Bind(operands));
      PlaceScratch(step);
    }
    stage_.steps.push_back(std::move(step));
    return absl::OkStatus();
  }

  void ListComputed(const std::vector<TensorId>& ids,
                    std::vector<TensorView>& views, Step& step) {
    for (size_t i = 0; i < ids.size(); ++i) {
      if (ids[i] == kNoTensor || subgraph_.tensors[ids[i]].is_constant())
        continue;
      step.computed.emplace_back(&views[i], RootOf(ids[i]));
      read_.insert(RootOf(ids[i]));
    }
  }

  TensorView PlaceInput(TensorId id, bool on_device) {
    TensorView view = View(id);
    if (subgraph_.tensors[id].is_constant()) return view;
    const TensorId root = RootOf(id);
    // A root with no home yet is from before the stage, and so on the host.
    Home& home =
        homes_
            .try_emplace(root,
                         Home{.bytes = static_cast<int64_t>(view.byte_size()),
                              .on_host = true})
            .first->second;
    if (!on_device) {
      BringToHost(root, home);
      // The kernel may write a variable, so a copy on the device goes stale.
      if (subgraph_.tensors[root].is_variable()) FreeOnDevice(home);
      return view;
    }
    if (!home.device_offset) {
      home.device_offset = device_arena_.Allocate(home.bytes);
      AddTransfer(Step::Action::kUpload, root, home);
    }
    view.device_offset = *home.device_offset;
    return view;
  }

  TensorView PlaceOutput(TensorId id, bool on_device) {
    TensorView view = View(id);
    Home& home = homes_[id] = {.bytes = static_cast<int64_t>(view.byte_size())};
    if (on_device) {
      home.device_offset = device_arena_.Allocate(home.bytes);
      view.device_offset = *home.device_offset;
    } else {
      AllocateOnHost(id, home);
    }
    return view;
  }

  void PlaceScratch(Step& step) {
    const auto bytes = static_cast<int64_t>(
        std::min<size_t>(step.kernel->scratch_bytes(), kSaturated));
    step.scratch = {.dtype = DataType::kUint8, .dims = {bytes}};
    if (bytes == 0) return;
    ArenaPlanner& arena = step.on_device ? device_arena_ : host_arena_;
    step.scratch_offset = arena.Allocate(bytes);
    arena.Free(step.scratch_offset, bytes);
  }

  void AllocateOnHost(TensorId root, Home& home) {
    if (!OutlivesStage(root) && !kSeparateTensors)
      home.host_offset = host_arena_.Allocate(home.bytes);
    stage_.slots.push_back({root, home.bytes, home.host_offset});
    home.on_host = true;
  }

  void BringToHost(TensorId root, Home& home) {
    if (home.on_host) return;
    AllocateOnHost(root, home);
    AddTransfer(Step::Action::kDownload, root, home);
  }

  void AddTransfer(Step::Action action, TensorId root, const Home& home) {
    if (home.bytes == 0) return;
    stage_.steps.push_back({.action = action,
                            .root = root,
                            .bytes = home.bytes,
                            .device_offset = *home.device_offset});
  }

  void FreeOnDevice(Home& home) {
    if (home.device_offset) device_arena_.Free(*home.device_offset, home.bytes);
    home.device_offset.reset();
  }

  void ReleaseOperands(int32_t position) {
    const Node& node = subgraph_.nodes[position];
    for (const auto* ids : {&node.inputs, &node.outputs}) {
      for (const TensorId id : *ids) {
        if (id == kNoTensor ||
            schedule_.liveness.last_uses[RootOf(id)] != position)
          continue;
        auto entry = homes_.extract(RootOf(id));
        if (entry.empty()) continue;
        Home& home = entry.mapped();
        if (home.host_offset) host_arena_.Free(*home.host_offset, home.bytes);
        FreeOnDevice(home);
      }
    }
  }

  const Program& program_;
  int32_t index_;
  const Subgraph& subgraph_;
  const Schedule& schedule_;
  const TensorTable& tensors_;
  bool has_device_;
  Stage stage_;
  // Of the tensors that this stage computes.
  absl::flat_hash_map<TensorId, Extents> dims_;
  // The roots that its steps use.
  absl::flat_hash_set<TensorId> read_;
  std::map<TensorId, Home> homes_;
  ArenaPlanner host_arena_;
  ArenaPlanner device_arena_;
};

}  // namespace

absl::StatusOr<Stage> PlanStage(const Program& program, int32_t subgraph,
                                int32_t begin, const TensorTable& tensors,
                                StageShapes shapes, bool has_device) {
  return StagePlanner(program, subgraph, tensors, has_device)
      .Run(begin, std::move(shapes));
}

}  // namespace assay
