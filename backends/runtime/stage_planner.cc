#include <algorithm>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "backends/runtime/arena_planner.h"
#include "backends/runtime/chain_finder.h"
#include "backends/runtime/constants.h"
#include "backends/runtime/slicing.h"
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
  StagePlanner(const Program& program, int32_t index, int32_t begin,
               const TensorTable& tensors, StageShapes shapes,
               RequestState& state)
      : program_(program),
        index_(index),
        subgraph_(program.graph().subgraphs[index]),
        schedule_(program.schedule(index)),
        tensors_(tensors),
        has_device_(state.queue() != nullptr),
        begin_(begin),
        shapes_(std::move(shapes)),
        chains_(
            program, index, begin, shapes_.nodes,
            [this](TensorId id) { return View(id); }, state.threads().size()) {}

  absl::StatusOr<Stage> Run() && {
    stage_.guards = std::move(shapes_.guards);
    stage_.end = begin_ + static_cast<int32_t>(shapes_.nodes.size());
    RecordDims();
    for (int32_t first = begin_, end = 0; first < stage_.end; first = end) {
      const std::optional<int32_t> chain_end = chains_.ItemChainEnd(first);
      ASSIGN_OR_RETURN(end, chain_end ? AddItemChain(first, *chain_end)
                                      : AddNodes(first, stage_.end, 1));
      for (int32_t i = first; i < end; ++i) ReleaseOperands(i);
    }
    // Whatever is left outlives the stage.
    for (auto& [root, home] : homes_) BringToHost(root, home);
    for (SettledTensor& settled : shapes_.settled) {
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

  const InferredNode& InferredAt(int32_t position) const {
    return shapes_.nodes[position - begin_];
  }
  TensorId OutputAt(int32_t position) const {
    return subgraph_.nodes[position].outputs[0];
  }

  void RecordDims() {
    for (int32_t position = begin_; position < stage_.end; ++position) {
      const std::vector<Extents>& dims = InferredAt(position).outputs;
      for (size_t i = 0; i < dims.size(); ++i) {
        const TensorId id = subgraph_.nodes[position].outputs[i];
        dims_[id] = dims[i];
        if (OutlivesStage(id)) stage_.result_dims.emplace_back(id, dims[i]);
      }
    }
  }

  // Only the tensors that stay inside the chain shrink to one item. The others
  // are in use from its first step to its last. Returns `end`.
  absl::StatusOr<int32_t> AddItemChain(int32_t first, int32_t end) {
    const int64_t items = InferredAt(first).outputs[0][kItemAxis];
    for (int32_t i = first; i < end; ++i) {
      if (schedule_.assignments[i].backend == nullptr) continue;
      if (schedule_.liveness.last_uses[OutputAt(i)] < end) {
        single_items_.insert(OutputAt(i));
      } else {
        PlaceOutput(OutputAt(i), /*on_device=*/false);
      }
    }
    const size_t head = stage_.steps.size();
    for (int32_t i = first; i < end;) {
      ASSIGN_OR_RETURN(const int32_t next, AddNodes(i, end, items));
      for (; i < next; ++i) ReleaseOperands(i, /*only_single_items=*/true);
    }
    stage_.steps[head].chain = static_cast<int32_t>(stage_.steps.size() - head);
    stage_.steps[head].items = items;
    return end;
  }

  // The node at `first` or a chain of bands from there, for each of `items`.
  // Returns the position after it, which is `end` at most.
  absl::StatusOr<int32_t> AddNodes(int32_t first, int32_t end, int64_t items) {
    const InferredNode& inferred = InferredAt(first);
    if (schedule_.assignments[first].backend == nullptr || inferred.settled)
      return first + 1;
    const bool is_one_item = items > 1 || inferred.outputs.empty() ||
                             inferred.outputs[0].empty() ||
                             inferred.outputs[0][kItemAxis] == 1;
    if (const auto chain =
            is_one_item ? chains_.TakeBandChain(first, end) : std::nullopt) {
      RETURN_IF_ERROR(AddBands(*chain, items));
      return chain->positions.back() + 1;
    }
    Step step = PlaceOperands(first, Spent(first));
    if (items > 1) step = SliceOf(step, items, std::nullopt);
    RETURN_IF_ERROR(AddStep(std::move(step)));
    return first + 1;
  }

  absl::Status AddBands(const BandChain& chain, int64_t items) {
    std::vector<Step> wholes;
    for (size_t i = 0; i < chain.nodes.size(); ++i) {
      if (chain.nodes[i].stays_inside) {
        const TensorId output = OutputAt(chain.positions[i]);
        AllocateOnHost(output,
                       homes_[output] = {.bytes = chain.schedule.held_rows[i] *
                                                  chain.nodes[i].row_bytes});
      }
      wholes.push_back(PlaceOperands(chain.positions[i], /*spent=*/nullptr));
    }
    for (const Band& band : chain.schedule.bands) {
      const TensorId output = OutputAt(chain.positions[band.node]);
      const int64_t row_bytes = chain.nodes[band.node].row_bytes;
      const int64_t dropped =
          band.kept.begin - std::exchange(first_rows_[output], band.kept.begin);
      if (dropped > 0 && band.kept.size() > 0) {
        stage_.steps.push_back({.action = Step::Action::kMoveToStart,
                                .root = output,
                                .bytes = band.kept.size() * row_bytes,
                                .moved_from = dropped * row_bytes});
      }
      RETURN_IF_ERROR(AddStep(SliceOf(wholes[band.node], items, band.rows)));
    }
    return absl::OkStatus();
  }

  // What a step does for one of `items`, or for a `band` of one.
  Step SliceOf(const Step& whole, int64_t items, std::optional<Rows> band) {
    const NodeView node = NodeAt(whole.node);
    const Slicing slicing(node, whole.inputs, whole.outputs[0]);
    Step step = {.node = whole.node,
                 .macs = whole.macs / items,
                 .operations = whole.operations,
                 .backend = whole.backend,
                 .inputs = whole.inputs,
                 .outputs = whole.outputs};
    const auto cut = [&](TensorId id, TensorView& view, bool into_items,
                         std::optional<Rows> rows) {
      if (!into_items && !rows) return;
      Step::Slice& slice = step.slices.emplace_back(&view, 0, 0);
      if (into_items && !single_items_.contains(RootOf(id)))
        slice.item_stride = SliceBytes(view, kItemAxis);
      view.dims[kItemAxis] = 1;
      if (!rows) return;
      slice.first_byte =
          (rows->begin - first_rows_[RootOf(id)]) * SliceBytes(view, kRowAxis);
      view.dims[kRowAxis] = rows->size();
    };
    for (int i = 0; i < node.input_count(); ++i) {
      cut(node.node().inputs[i], step.inputs[i],
          items > 1 && slicing.Cuts(i, kItemAxis),
          band && slicing.Cuts(i, kRowAxis)
              ? std::optional(slicing.WindowOver(i).ReadBy(*band))
              : std::nullopt);
    }
    cut(OutputAt(whole.node), step.outputs[0], items > 1, band);
    if (band) {
      const Extents& dims = whole.outputs[0].dims;
      step.macs = step.macs / dims[kRowAxis] * band->size();
      step.band =
          std::make_unique<Step::Band>(slicing.NodeForBand(*band), dims);
    }
    return step;
  }

  // A step that is not yet bound.
  Step PlaceOperands(int32_t position, Home* spent) {
    const Node& node = subgraph_.nodes[position];
    const InferredNode& inferred = InferredAt(position);
    const Assignment& assignment = schedule_.assignments[position];
    const Backend* backend = assignment.backend;
    Step step = {
        .node = position,
        .macs = assignment.counted ? inferred.macs : 0,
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
      // A chain has placed some of its outputs ahead.
      step.outputs.push_back(
          inferred.data_dependent ? ViewOf(subgraph_.tensors[id], {})
          : homes_.contains(id) && !subgraph_.tensors[id].is_variable()
              ? View(id)
              : PlaceOutput(id, step.on_device, spent));
    }
    return step;
  }

  absl::Status AddStep(Step step) {
    const Node& node = subgraph_.nodes[step.node];
    ListComputed(node.inputs, step.inputs, step);
    ListComputed(node.outputs, step.outputs, step);
    if (InferredAt(step.node).outputs.empty() || !AreEmpty(step.outputs)) {
      const NodeView bound(program_.graph(), subgraph_,
                           step.band != nullptr ? step.band->node : node);
      auto kernel = schedule_.kernels[step.node]->Bind(
          {bound, step.inputs, step.outputs});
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
            (only_single_items && !single_items_.contains(RootOf(id))))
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
  int32_t begin_;
  StageShapes shapes_;
  ChainFinder chains_;
  Stage stage_;
  // Of the tensors that this stage computes.
  absl::flat_hash_map<TensorId, Extents> dims_;
  // The roots that its steps use.
  absl::flat_hash_set<TensorId> read_;
  // Those that a chain holds one item of at a time.
  absl::flat_hash_set<TensorId> single_items_;
  // The row that the memory of a banded root starts at, as far as is planned.
  absl::flat_hash_map<TensorId, int64_t> first_rows_;
  std::map<TensorId, Home> homes_;
  ArenaPlanner host_arena_;
  ArenaPlanner device_arena_;
};

}  // namespace

absl::StatusOr<Stage> PlanStage(const Program& program, int32_t subgraph,
                                int32_t begin, const TensorTable& tensors,
                                StageShapes shapes, RequestState& state) {
  return StagePlanner(program, subgraph, begin, tensors, std::move(shapes),
                      state)
      .Run();
}

}  // namespace assay
