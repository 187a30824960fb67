#include <algorithm>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "backends/runtime/arena_planner.h"
#include "backends/runtime/batch_slicing.h"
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
    for (int32_t i = begin, length = 0; i < stage_.end; i += length) {
      const auto rest = std::span(shapes.nodes).subspan(i - begin);
      length = ChainLength(i, rest);
      RETURN_IF_ERROR(length > 1 ? AddChain(i, rest.first(length))
                                 : AddNode(i, rest[0]));
      for (int32_t position = i; position < i + length; ++position)
        ReleaseOperands(position);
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

  NodeView NodeAt(int32_t position) const {
    return {program_.graph(), subgraph_, subgraph_.nodes[position]};
  }

  // How many nodes from `first` on should run item by item, or 1.
  int32_t ChainLength(int32_t first, std::span<const InferredNode> nodes) {
    if (program_.preferred_backend().kind() != BackendKind::kCpu) return 1;
    absl::flat_hash_set<TensorId> results;
    for (const InferredNode& inferred : nodes) {
      const auto position = first + static_cast<int32_t>(results.size());
      if (!JoinsChain(position, inferred, results) ||
          inferred.outputs[0][0] != nodes[0].outputs[0][0])
        break;
      results.insert(subgraph_.nodes[position].outputs[0]);
    }
    return std::max(static_cast<int32_t>(results.size()), 1);
  }

  // The chain's `results` exist only one item at a time.
  bool JoinsChain(int32_t position, const InferredNode& inferred,
                  const absl::flat_hash_set<TensorId>& results) {
    if (schedule_.assignments[position].backend == nullptr ||
        inferred.settled || inferred.data_dependent ||
        inferred.outputs.size() != 1)
      return false;
    const Node& node = subgraph_.nodes[position];
    dims_[node.outputs[0]] = inferred.outputs[0];
    const TensorView output = View(node.outputs[0]);
    std::vector<TensorView> inputs;
    for (const TensorId id : node.inputs)
      inputs.push_back(id == kNoTensor ? TensorView() : View(id));
    if (!SuitsSlicing(NodeAt(position), inputs, output)) return false;
    for (int i = 0; i < std::ssize(inputs); ++i) {
      if (results.contains(node.inputs[i]) &&
          !IsSliced(NodeAt(position), i, inputs[i], output))
        return false;
    }
    return true;
  }

  // Only the tensors that stay inside the chain shrink to one item. The others
  // are in use from its first step to its last.
  absl::Status AddChain(int32_t first, std::span<const InferredNode> nodes) {
    const auto end = first + static_cast<int32_t>(nodes.size());
    const int64_t items = nodes[0].outputs[0][0];
    for (int32_t i = first; i < end; ++i) {
      const TensorId output = subgraph_.nodes[i].outputs[0];
      if (schedule_.liveness.last_uses[output] < end) {
        single_items_.insert(output);
      } else {
        PlaceOutput(output, /*on_device=*/false);
      }
    }
    for (int32_t i = first; i < end; ++i) {
      RETURN_IF_ERROR(AddNode(i, nodes[i - first], items));
      ReleaseOperands(i, /*only_single_items=*/true);
    }
    Step& head = stage_.steps.end()[first - end];
    head.chain = end - first;
    head.items = items;
    return absl::OkStatus();
  }

  // Narrows a step's views of the whole batch to one item.
  void Slice(const NodeView& node, Step& step) const {
    const auto slice = [&](TensorId id, TensorView& view) {
      view.dims[0] = 1;
      if (!single_items_.contains(id)) step.slices.push_back(&view);
    };
    for (int i = 0; i < node.input_count(); ++i) {
      if (IsSliced(node, i, step.inputs[i], step.outputs[0]))
        slice(node.node().inputs[i], step.inputs[i]);
    }
    slice(node.node().outputs[0], step.outputs[0]);
  }

  // As a step for each of `items`.
  absl::Status AddNode(int32_t position, const InferredNode& inferred,
                       int64_t items = 1) {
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
        .macs = assignment.counted ? inferred.macs / items : 0,
        .operations = assignment.counted ? node.origin.operators : 0,
        .backend = backend->kind(),
        .on_device = has_device_ && backend == &program_.preferred_backend()};
    for (int i = 0; i < std::ssize(node.inputs); ++i) {
      const TensorId id = node.inputs[i];
      TensorView& view = step.inputs.emplace_back();
      if (inferred.geometry.contains(i)) {
        view = View(id);
        view.data = const_cast<std::byte*>(inferred.geometry.at(i));
      } else if (id != kNoTensor) {
        view = PlaceInput(id, step.on_device);
      }
    }
    for (const TensorId id : node.outputs) {
      const bool placed_ahead = items > 1 && !single_items_.contains(id);
      step.outputs.push_back(
          inferred.data_dependent ? ViewOf(subgraph_.tensors[id], {})
          : placed_ahead          ? View(id)
                         : PlaceOutput(id, step.on_device, Spent(position)));
    }
    if (items > 1) Slice(NodeAt(position), step);
    ListComputed(node.inputs, step.inputs, step);
    ListComputed(node.outputs, step.outputs, step);
    if (inferred.outputs.empty() || !AreEmpty(step.outputs)) {
      auto kernel = schedule_.kernels[position]->Bind(
          {NodeAt(position), step.inputs, step.outputs});
      if (!kernel.ok()) return AtNode(kernel.status(), index_, node);
      step.kernel = *std::move(kernel);
      PlaceScratch(step);
    }
    const bool on_device = step.on_device;
    stage_.steps.push_back(std::move(step));
    if (on_device) WriteBackVariables(node);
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

  // A kernel may write a variable, whose home between stages is the host.
  void WriteBackVariables(const Node& node) {
    for (const TensorId id : node.inputs) {
      if (id != kNoTensor && subgraph_.tensors[RootOf(id)].is_variable())
        AddTransfer(Step::Action::kDownload, RootOf(id), homes_[RootOf(id)]);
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

  // An input that the node's kernel may write over, and that nothing else
  // reads from then on. The output then finds its cache lines already there.
  Home* Spent(int32_t position) {
    const Node& node = subgraph_.nodes[position];
    const auto input = schedule_.kernels[position]->overwritable_input();
    if (!input) return nullptr;
    const TensorId root = RootOf(node.inputs[*input]);
    const auto uses = std::ranges::count_if(node.inputs, [&](TensorId id) {
      return id != kNoTensor && RootOf(id) == root;
    });
    const auto home = homes_.find(root);
    return uses == 1 && home != homes_.end() &&
                   schedule_.liveness.last_uses[root] == position
               ? &home->second
               : nullptr;
  }

  TensorView PlaceOutput(TensorId id, bool on_device, Home* spent = nullptr) {
    TensorView view = View(id);
    const int64_t sharers = single_items_.contains(id) ? view.dims[0] : 1;
    Home& home = homes_[id] = {.bytes = static_cast<int64_t>(view.byte_size()) /
                                        sharers};
    if (on_device) {
      home.device_offset = device_arena_.Allocate(home.bytes);
      view.device_offset = *home.device_offset;
    } else {
      AllocateOnHost(id, home, spent);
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

  void AllocateOnHost(TensorId root, Home& home, Home* spent = nullptr) {
    if (!OutlivesStage(root) && !kSeparateTensors) {
      if (spent != nullptr && spent->bytes == home.bytes)
        std::swap(home.host_offset, spent->host_offset);
      if (!home.host_offset)
        home.host_offset = host_arena_.Allocate(home.bytes);
    }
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

  void ReleaseOperands(int32_t position, bool only_single_items = false) {
    const Node& node = subgraph_.nodes[position];
    for (const auto* ids : {&node.inputs, &node.outputs}) {
      for (const TensorId id : *ids) {
        if (id == kNoTensor ||
            schedule_.liveness.last_uses[RootOf(id)] != position ||
            (only_single_items && !single_items_.contains(id)))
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
  // Those that a chain holds one item of at a time.
  absl::flat_hash_set<TensorId> single_items_;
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
