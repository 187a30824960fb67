#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "backends/reference/families.h"
#include "backends/reference/temporary_memory.h"
#include "validator/ir/attributes/control_flow.h"

namespace assay::reference {
namespace {

// Counts the memory in which one node keeps values from turn to turn. It is
// freed when the node ends, so a node that runs again pays only for what it
// takes more.
class LoopMemory {
 public:
  explicit LoopMemory(KernelContext& context) : context_(context) {}

  absl::Status Resize(std::vector<std::byte>& buffer, size_t size) {
    if (size >= buffer.capacity()) {
      const size_t capacity = std::max(size + 1, 2 * buffer.capacity());
      used_ += static_cast<int64_t>(capacity - buffer.capacity());
      RETURN_IF_ERROR(ChargePeak(context_, &context_.node().node(), used_));
      buffer.reserve(capacity);
    }
    buffer.resize(size);
    return absl::OkStatus();
  }

 private:
  KernelContext& context_;
  int64_t used_ = 0;
};

// Bytes of the axes from `axis` on.
size_t BytesFrom(const TensorView& view, int axis) {
  return ByteSize(view.dtype, Product(std::span(view.dims).subspan(axis)));
}

// An argument of the body that the loop owns.
class Argument {
 public:
  absl::Status Assign(const TensorView& value, LoopMemory& memory,
                      TensorView& view) {
    RETURN_IF_ERROR(memory.Resize(bytes_, value.byte_size()));
    std::copy_n(value.data, bytes_.size(), bytes_.begin());
    (view = value).data = bytes_.data();
    return absl::OkStatus();
  }

  // Index `index` of `axis`, without that axis.
  absl::Status AssignSlice(const TensorView& whole, int axis, int64_t index,
                           LoopMemory& memory, TensorView& view) {
    view = whole;
    view.dims.erase(view.dims.begin() + axis);
    RETURN_IF_ERROR(memory.Resize(bytes_, view.byte_size()));
    view.data = bytes_.data();
    const size_t run = BytesFrom(view, axis);
    for (size_t at = 0; at < bytes_.size(); at += run)
      std::copy_n(whole.data + at * whole.dims[axis] + index * run, run,
                  view.data + at);
    return absl::OkStatus();
  }

 private:
  std::vector<std::byte> bytes_;
};

// The values of one output, turn by turn, in one or more sequences of equal
// length.
class Collector {
 public:
  absl::Status Append(const TensorView& value, LoopMemory& memory) {
    if (count_++ == 0) dims_ = value.dims;
    if (value.dims != dims_) {
      return DataError(
          "its body yields shape %s after %s, but values that are stacked must "
          "have one shape",
          Shape::Of(value.dims), Shape::Of(dims_));
    }
    const size_t end = bytes_.size();
    RETURN_IF_ERROR(memory.Resize(bytes_, end + value.byte_size()));
    std::copy_n(value.data, value.byte_size(), bytes_.data() + end);
    return absl::OkStatus();
  }

  // Along a new axis, or as they are if `along` is unset. Sequences go along a
  // new first axis, if there is a number of them.
  absl::Status Deliver(KernelContext& context, int output,
                       std::optional<ScanAxis> along, int64_t steps,
                       std::optional<int64_t> sequences) const {
    if (count_ == 0)
      return DeliverNothing(context, output, along, steps, sequences);
    Extents dims = dims_;
    int axis = 0;
    if (along) {
      ASSIGN_OR_RETURN(axis, NewAxis(*along, std::ssize(dims) + 1));
      dims.insert(dims.begin() + axis, steps);
    }
    if (sequences) dims.insert(dims.begin(), *sequences);
    RETURN_IF_ERROR(context.AllocateOutput(output, dims));

    const TensorView value = {.dtype = context.output(output).dtype,
                              .dims = dims_};
    const size_t size = value.byte_size();
    const size_t run = BytesFrom(value, axis);
    for (int64_t i = 0; i < count_ && size > 0; ++i) {
      const int64_t step =
          along && along->reverse ? steps - 1 - i % steps : i % steps;
      std::byte* sequence =
          context.output(output).data + i / steps * steps * size;
      for (size_t at = 0; at < size; at += run)
        std::copy_n(&bytes_[i * size + at], run,
                    sequence + at * steps + step * run);
    }
    return absl::OkStatus();
  }

 private:
  static absl::StatusOr<int> NewAxis(ScanAxis along, int64_t rank) {
    if (along.axis >= -rank && along.axis < rank)
      return static_cast<int>(along.axis < 0 ? along.axis + rank : along.axis);
    return DataError("axis %d is outside an output of rank %d", along.axis,
                     rank);
  }

  // The body has not run, so only validation knows the other extents.
  static absl::Status DeliverNothing(KernelContext& context, int output,
                                     std::optional<ScanAxis> along,
                                     int64_t steps,
                                     std::optional<int64_t> sequences) {
    const Shape& known = context.node().output(output).shape;
    Extents dims(
        std::max<int64_t>(known.rank(), (along ? 1 : 0) + (sequences ? 1 : 0)));
    for (int axis = 0; axis < known.rank(); ++axis)
      dims[axis] = known[axis].value_or(0);
    if (sequences) dims[0] = *sequences;
    if (along && known.has_rank()) {
      ASSIGN_OR_RETURN(const int axis,
                       NewAxis(*along, known.rank() - (sequences ? 1 : 0)));
      dims[axis + (sequences ? 1 : 0)] = steps;
    }
    return context.AllocateOutput(output, dims);
  }

  Extents dims_;
  std::vector<std::byte> bytes_;
  int64_t count_ = 0;
};

absl::Status RunLoop(KernelContext& context) {
  const auto& attributes = context.attrs<LoopAttributes>();
  const int64_t trips = context.has_input(kLoopTripCount)
                            ? *context.input(kLoopTripCount).as<const int64_t>()
                            : INT64_MAX;
  bool goes_on = !context.has_input(kLoopCondition) ||
                 *context.input(kLoopCondition).as<const bool>();
  int64_t turn = 0;
  const auto one_element = [](DataType type, bool is_vector, void* value) {
    return TensorView{.dtype = type,
                      .dims = Extents(is_vector ? 1 : 0, 1),
                      .data = static_cast<std::byte*>(value)};
  };
  std::vector<TensorView> arguments(context.inputs().begin(),
                                    context.inputs().end());
  arguments[kLoopTripCount] =
      one_element(DataType::kInt64, attributes.counter_is_vector, &turn);
  arguments[kLoopCondition] =
      one_element(DataType::kBool, attributes.condition_is_vector, &goes_on);

  LoopMemory memory(context);
  std::vector<Argument> state(attributes.states);
  std::vector<Collector> collectors(context.output_count());
  for (; goes_on && turn < trips; ++turn) {
    RETURN_IF_ERROR(context.CheckRunning());
    ASSIGN_OR_RETURN(const std::span<const TensorView> yields,
                     context.Call(0, arguments));
    if (yields[0].count() != 1)
      return DataError("the condition has shape %s but must have one element",
                       Shape::Of(yields[0].dims));
    goes_on = *yields[0].as<const bool>();
    for (int i = 0; i < context.output_count(); ++i) {
      RETURN_IF_ERROR(i < attributes.states
                          ? state[i].Assign(yields[1 + i], memory,
                                            arguments[kLoopFirstState + i])
                          : collectors[i].Append(yields[1 + i], memory));
    }
  }
  for (int i = 0; i < attributes.states; ++i) {
    const TensorView& last = arguments[kLoopFirstState + i];
    RETURN_IF_ERROR(context.AllocateOutput(i, last.dims));
    std::copy_n(last.data, last.byte_size(), context.output(i).data);
  }
  for (int i = attributes.states; i < context.output_count(); ++i)
    RETURN_IF_ERROR(
        collectors[i].Deliver(context, i, ScanAxis(), turn, std::nullopt));
  return absl::OkStatus();
}

class Scan {
 public:
  explicit Scan(KernelContext& context)
      : context_(context),
        attributes_(context.attrs<ScanAttributes>()),
        states_(attributes_.states),
        memory_(context),
        arguments_(context.inputs().begin(), context.inputs().end()),
        owned_(states_ + attributes_.inputs.size()),
        collectors_(context.output_count()) {}

  absl::Status Run() {
    std::optional<int64_t> sequences;
    if (attributes_.batched) sequences = context_.input(0).dims[0];
    const TensorView first = InputOf(states_, 0);
    const int64_t steps = first.dims[AxisOf(0, first)];
    for (int64_t sequence = 0; sequence < sequences.value_or(1); ++sequence)
      RETURN_IF_ERROR(RunSequence(sequence, steps));
    for (int i = 0; i < context_.output_count(); ++i) {
      RETURN_IF_ERROR(
          i < states_
              ? collectors_[i].Deliver(context_, i, std::nullopt, 1, sequences)
              : collectors_[i].Deliver(context_, i,
                                       attributes_.outputs[i - states_], steps,
                                       sequences));
    }
    return absl::OkStatus();
  }

 private:
  TensorView InputOf(int input, int64_t sequence) const {
    TensorView view = context_.input(input);
    if (!attributes_.batched) return view;
    view.dims.erase(view.dims.begin());
    view.data += sequence * view.byte_size();
    return view;
  }

  int AxisOf(int scanned, const TensorView& view) const {
    const int axis = attributes_.inputs[scanned].axis;
    return axis < 0 ? axis + view.rank() : axis;
  }

  absl::Status RunSequence(int64_t sequence, int64_t steps) {
    RETURN_IF_ERROR(context_.CheckRunning());
    for (int i = 0; i < states_; ++i) arguments_[i] = InputOf(i, sequence);
    for (int64_t step = 0; step < steps; ++step) {
      for (int i = states_; i < std::ssize(owned_); ++i) {
        const TensorView whole = InputOf(i, sequence);
        const int64_t index =
            attributes_.inputs[i - states_].reverse ? steps - 1 - step : step;
        RETURN_IF_ERROR(owned_[i].AssignSlice(whole, AxisOf(i - states_, whole),
                                              index, memory_, arguments_[i]));
      }
      RETURN_IF_ERROR(RunStep());
    }
    for (int i = 0; i < states_; ++i)
      RETURN_IF_ERROR(collectors_[i].Append(arguments_[i], memory_));
    return absl::OkStatus();
  }

  absl::Status RunStep() {
    RETURN_IF_ERROR(context_.CheckRunning());
    ASSIGN_OR_RETURN(const std::span<const TensorView> yields,
                     context_.Call(0, arguments_));
    for (int i = 0; i < context_.output_count(); ++i) {
      if (i < states_ && yields[i].dims != arguments_[i].dims) {
        return DataError("state %d has shape %s, but the body yields %s for it",
                         i, Shape::Of(arguments_[i].dims),
                         Shape::Of(yields[i].dims));
      }
      RETURN_IF_ERROR(i < states_
                          ? owned_[i].Assign(yields[i], memory_, arguments_[i])
                          : collectors_[i].Append(yields[i], memory_));
    }
    return absl::OkStatus();
  }

  KernelContext& context_;
  const ScanAttributes& attributes_;
  int states_;
  LoopMemory memory_;
  std::vector<TensorView> arguments_;
  // The states, then the slices of the scanned inputs.
  std::vector<Argument> owned_;
  std::vector<Collector> collectors_;
};

absl::Status RunScan(KernelContext& context) { return Scan(context).Run(); }

absl::Status SupportsLoop(const NodeView& node) {
  const auto is_packed = [&](TensorId id) {
    return id != kNoTensor && BitWidth(node.subgraph().tensors[id].dtype) < 8;
  };
  if (std::ranges::any_of(node.node().inputs, is_packed) ||
      std::ranges::any_of(node.node().outputs, is_packed))
    return Decline("it takes no type of under 8 bits");
  return absl::OkStatus();
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kLoop, RunLoop, SupportsLoop},
    {OpKind::kScan, RunScan, SupportsLoop},
};

}  // namespace

std::span<const KernelEntry> LoopKernels() { return kKernels; }

}  // namespace assay::reference
