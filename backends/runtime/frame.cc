#include "backends/runtime/frame.h"

#include <algorithm>
#include <utility>

#include "absl/status/statusor.h"
#include "backends/runtime/constants.h"
#include "backends/runtime/executor.h"
#include "backends/runtime/profile.h"
#include "base/bytes.h"
#include "base/status_macros.h"
#include "validator/ir/reach.h"
#include "validator/report/findings.h"

namespace assay {
namespace {

// As in LiteRT, only int8 state has a zero point that counts.
void Reset(const Tensor& variable, std::byte* data) {
  const int32_t value = variable.dtype == DataType::kInt8
                            ? variable.quantization.zero_point()
                            : 0;
  std::fill_n(data, ByteSize(variable.dtype, Product(variable.stated_extents)),
              static_cast<std::byte>(value));
}

}  // namespace

class Frame::StepContext final : public RequestContext {
 public:
  StepContext(Frame& frame, const NodeView& node, Step& step)
      : RequestContext(node, step.inputs, step.outputs, step.scratch,
                       frame.state_),
        frame_(frame),
        step_(step) {}

  absl::Status AllocateOutput(int i, const Extents& dims) override {
    const TensorId id = node().node().outputs[i];
    TensorView& output = step_.outputs[i];
    // A scalar's extents are also those of an output that has none yet.
    if (dims.empty() || dims != output.dims)
      RETURN_IF_ERROR(CheckShape(i, dims));
    RETURN_IF_ERROR(frame_.Own(id, dims));
    output.dims = dims;
    output.data = frame_.DataOf(id);
    return absl::OkStatus();
  }

  absl::StatusOr<std::span<const TensorView>> Call(
      int index, std::span<const TensorView> arguments) override {
    return frame_.executor_.FrameOf(node().node().subgraphs[index])
        .Call(arguments);
  }

 private:
  // Backends were chosen for the shapes that validation found.
  absl::Status CheckShape(int i, const Extents& dims) const {
    const Shape shape = Shape::Of(dims);
    if (!ProvablyDiffer(node().output(i).shape, shape) &&
        Reach(shape.dims()) <= node().graph().max_elements) {
      return absl::OkStatus();
    }
    return DataError(
        "%s would have shape %s, but must have %s and at most %d elements",
        TensorLabel(node().subgraph(), node().node().outputs[i]), shape,
        node().output(i).shape, node().graph().max_elements);
  }

  Frame& frame_;
  Step& step_;
};

Frame::Frame(Executor& executor, int32_t index)
    : executor_(executor),
      state_(executor.state()),
      index_(index),
      subgraph_(executor.program().graph().subgraphs[index]),
      schedule_(executor.program().schedule(index)),
      own_buffers_(subgraph_.tensors.size()),
      stages_(subgraph_.nodes.size()),
      results_(subgraph_.outputs.size()),
      last_requests_(subgraph_.nodes.size(), -1) {
  tensors_.settled.resize(subgraph_.tensors.size());
  tensors_.dims.resize(subgraph_.tensors.size());
  tensors_.data.resize(subgraph_.tensors.size());
  for (TensorId id = 0; id < std::ssize(subgraph_.tensors); ++id) {
    const Tensor& tensor = subgraph_.tensors[id];
    if (tensor.is_variable()) variables_.push_back(id);
    if (!tensor.is_constant()) continue;
    tensors_.dims[id] = tensor.shape.extents();
    tensors_.data[id] = ViewOf(tensor, {}).data;
  }
}

absl::Status Frame::Enter() {
  if (request_ < executor_.fresh_request_number()) {
    for (const TensorId id : variables_) {
      const Tensor& tensor = subgraph_.tensors[id];
      RETURN_IF_ERROR(Own(id, tensor.stated_extents));
      Reset(tensor, DataOf(id));
    }
  }
  request_ = executor_.request_number();
  return absl::OkStatus();
}

absl::Status Frame::Own(TensorId id, const Extents& dims) {
  RETURN_IF_ERROR(own_buffers_[id].Reserve(
      ByteSize(subgraph_.tensors[id].dtype, Product(dims)), state_.budget()));
  tensors_.dims[id] = dims;
  tensors_.data[id] = own_buffers_[id].data();
  return absl::OkStatus();
}

bool Frame::ReadsInPlace(TensorId id) const {
  const Tensor& tensor = subgraph_.tensors[id];
  // A result must not point into the caller's memory.
  const int32_t last_use = schedule_.liveness.last_uses[id];
  return last_use >= 0 && last_use < std::ssize(subgraph_.nodes) &&
         !tensor.is_variable() && tensor.dtype != DataType::kBool &&
         tensor.dtype != DataType::kString;
}

absl::Status Frame::SetInput(TensorId id, const Extents& dims,
                             const std::byte* data) {
  if (schedule_.liveness.last_uses[id] < 0) return absl::OkStatus();
  const Tensor& tensor = subgraph_.tensors[id];
  if (tensor.is_variable() && dims != tensor.stated_extents) {
    return DataError("%s is a variable of shape %s, but is given %s",
                     TensorLabel(subgraph_, id), tensor.shape, Shape::Of(dims));
  }
  if (ReadsInPlace(id) && IsAligned(data)) {
    tensors_.dims[id] = dims;
    tensors_.data[id] = const_cast<std::byte*>(data);
    return absl::OkStatus();
  }
  RETURN_IF_ERROR(Own(id, dims));
  const std::span bytes(DataOf(id), ByteSize(tensor.dtype, Product(dims)));
  std::copy_n(data, bytes.size(), bytes.begin());
  if (tensor.dtype == DataType::kBool) NormalizeBools(bytes);
  return absl::OkStatus();
}

void Frame::GetResult(TensorId id, TensorView& view) const {
  view.dtype = subgraph_.tensors[id].dtype;
  view.dims = tensors_.dims[id];
  view.quantization = &subgraph_.tensors[id].quantization;
  view.data = tensors_.data[schedule_.liveness.roots[id]];
}

absl::StatusOr<std::span<const TensorView>> Frame::Call(
    std::span<const TensorView> arguments) {
  is_called_ = true;
  RETURN_IF_ERROR(Enter());
  for (size_t i = 0; i < arguments.size(); ++i)
    RETURN_IF_ERROR(
        SetInput(subgraph_.inputs[i], arguments[i].dims, arguments[i].data));
  RETURN_IF_ERROR(Run());
  for (size_t i = 0; i < results_.size(); ++i)
    GetResult(subgraph_.outputs[i], results_[i]);
  return results_;
}

absl::Status Frame::Run() {
  for (int32_t begin = 0; begin < std::ssize(subgraph_.nodes);) {
    ASSIGN_OR_RETURN(Stage* const stage, FindStage(begin));
    RETURN_IF_ERROR(PlaceTensors(*stage));
    RETURN_IF_ERROR(RunSteps(stage->steps));
    if (stage->device_arena_bytes > 0)
      RETURN_IF_ERROR(state_.queue()->Finish());
    begin = stage->end;
  }
  return absl::OkStatus();
}

absl::StatusOr<Stage*> Frame::FindStage(int32_t begin) {
  Stage* found = stages_[begin].Find([&](const Stage& stage) {
    return std::ranges::all_of(
        stage.guards, [&](const Guard& guard) { return Holds(guard); });
  });
  if (found != nullptr) return found;
  return AddStage(begin);
}

absl::StatusOr<Stage*> Frame::AddStage(int32_t begin) {
  StageCache& cache = stages_[begin];
  StageRoom& room = executor_.stage_room();
  const Program& program = executor_.program();
  ASSIGN_OR_RETURN(StageShapes shapes,
                   InferStage(program, index_, begin, tensors_,
                              {.settling_bytes = room.settled_bytes,
                               .isolates_values = cache.is_crowded()},
                              state_));
  ASSIGN_OR_RETURN(Stage stage, PlanStage(program, index_, begin, tensors_,
                                          std::move(shapes), state_));
  for (const SettledTensor& settled : stage.settled)
    tensors_.settled[settled.root] = true;
  return cache.Add(std::move(stage), is_called_, room);
}

bool Frame::Holds(const Guard& guard) const {
  if (tensors_.dims[guard.tensor] != guard.dims) return false;
  const std::byte* data = tensors_.data[schedule_.liveness.roots[guard.tensor]];
  return !guard.contents ||
         *guard.contents == AsText({data, guard.contents->size()});
}

absl::Status Frame::PlaceTensors(const Stage& stage) {
  RETURN_IF_ERROR(arena_.Reserve(stage.host_arena_bytes, state_.budget()));
  RETURN_IF_ERROR(ReserveDeviceArena(stage.device_arena_bytes));
  for (const Slot& slot : stage.slots) {
    if (!slot.offset)
      RETURN_IF_ERROR(
          own_buffers_[slot.root].Reserve(slot.bytes, state_.budget()));
    tensors_.data[slot.root] = slot.offset ? arena_.data() + *slot.offset
                                           : own_buffers_[slot.root].data();
  }
  for (const SettledTensor& settled : stage.settled)
    tensors_.data[settled.root] = settled.buffer.data();
  for (const auto& [id, dims] : stage.result_dims) tensors_.dims[id] = dims;
  return absl::OkStatus();
}

absl::Status Frame::ReserveDeviceArena(int64_t bytes) {
  if (bytes <= device_arena_bytes_) return absl::OkStatus();
  device_arena_.reset();
  state_.budget().GiveBack(std::exchange(device_arena_bytes_, 0));
  RETURN_IF_ERROR(state_.budget().Take(bytes));
  absl::StatusOr<std::unique_ptr<DeviceBuffer>> arena =
      state_.queue()->Allocate(bytes);
  if (!arena.ok()) {
    state_.budget().GiveBack(bytes);
    return arena.status();
  }
  device_arena_ = *std::move(arena);
  device_arena_bytes_ = bytes;
  return absl::OkStatus();
}

absl::Status Frame::RunSteps(std::span<Step> steps) {
  for (; !steps.empty(); steps = steps.subspan(steps[0].chain)) {
    for (int64_t item = 0; item < steps[0].items; ++item) {
      for (Step& step : steps.first(steps[0].chain))
        RETURN_IF_ERROR(RunStep(step, item));
    }
  }
  return absl::OkStatus();
}

absl::Status Frame::RunStep(Step& step, int64_t item) {
  if (step.action != Step::Action::kRun) return Transfer(step);
  const absl::Status status = executor_.profile() == nullptr
                                  ? RunKernel(step, item)
                                  : TimeKernel(step, item);
  if (!status.ok()) return AtNode(status, index_, subgraph_.nodes[step.node]);
  const bool is_first =
      std::exchange(last_requests_[step.node], request_) != request_;
  executor_.Count(step.backend, is_first ? step.operations : 0, step.macs);
  return absl::OkStatus();
}

absl::Status Frame::Transfer(const Step& step) {
  const std::span<std::byte> host(tensors_.data[step.root], step.bytes);
  if (step.action == Step::Action::kMoveToStart) {
    std::copy_n(host.data() + step.moved_from, host.size(), host.data());
    return absl::OkStatus();
  }
  return step.action == Step::Action::kUpload
             ? state_.queue()->Upload(host, *device_arena_, step.device_offset)
             : state_.queue()->Download(*device_arena_, step.device_offset,
                                        host);
}

absl::Status Frame::TimeKernel(Step& step, int64_t item) {
  if (step.kernel == nullptr) return RunKernel(step, item);
  return executor_.profile()->Time(
      {index_, step.node},
      {.origin = subgraph_.nodes[step.node].origin,
       .backend = step.backend,
       .dims = step.band != nullptr   ? step.band->whole_dims
               : step.outputs.empty() ? Extents()
                                      : step.outputs[0].dims,
       .macs = step.macs},
      [&] {
        RETURN_IF_ERROR(RunKernel(step, item));
        return step.on_device ? state_.queue()->Finish() : absl::OkStatus();
      });
}

absl::Status Frame::RunKernel(Step& step, int64_t item) {
  RETURN_IF_ERROR(state_.CheckRunning());
  if (step.kernel == nullptr) return absl::OkStatus();
  const Node& node =
      step.band != nullptr ? step.band->node : subgraph_.nodes[step.node];
  if (step.on_device) {
    for (const auto& [view, root] : step.computed)
      view->device_buffer = device_arena_.get();
    step.scratch.device_buffer = device_arena_.get();
    step.scratch.device_offset = step.scratch_offset;
  } else {
    for (const auto& [view, root] : step.computed)
      view->data = tensors_.data[root];
    for (const Step::Slice& slice : step.slices)
      slice.view->data += slice.first_byte + item * slice.item_stride;
    step.scratch.data = arena_.data() + step.scratch_offset;
  }
  StepContext context(
      *this, NodeView(executor_.program().graph(), subgraph_, node), step);
  return step.kernel->Run(context);
}

}  // namespace assay
