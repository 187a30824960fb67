#include "validator/ir/attributes/window.h"

#include <algorithm>
#include <type_traits>

#include "backends/reference/copy.h"
#include "backends/reference/dispatch.h"
#include "backends/reference/families.h"
#include "validator/ir/elements.h"

namespace assay::reference {
namespace {

// Steps through `dims` in row-major order. False after the last position.
bool Advance(Extents& position, const Extents& dims) {
  for (size_t axis = dims.size(); axis-- > 0;) {
    if (++position[axis] < dims[axis]) return true;
    position[axis] = 0;
  }
  return false;
}

// Null for a position outside the tensor.
std::byte* ElementAt(const TensorView& tensor, const Extents& position) {
  int64_t index = 0;
  for (int axis = 0; axis < tensor.rank(); ++axis) {
    if (position[axis] < 0 || position[axis] >= tensor.dims[axis])
      return nullptr;
    index = index * tensor.dims[axis] + position[axis];
  }
  return tensor.data + ByteSize(tensor.dtype, index);
}

void CopyElement(DataType type, const std::byte* from, std::byte* to) {
  std::copy_n(from, ByteSize(type, 1), to);
}

template <typename T>
T Combined(Combiner combiner, T a, T b) {
  // Integers wrap.
  using Wide = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
  switch (combiner) {
    case Combiner::kReplace:
      return b;
    case Combiner::kAdd:
      return static_cast<T>(static_cast<Wide>(a) + static_cast<Wide>(b));
    case Combiner::kMul:
      return static_cast<T>(static_cast<Wide>(a) * static_cast<Wide>(b));
    case Combiner::kMinimum:
      return b < a ? b : a;
    case Combiner::kMaximum:
      return a < b ? b : a;
    case Combiner::kAll:
      return a != 0 && b != 0;
    case Combiner::kAny:
      return a != 0 || b != 0;
  }
}

// Combines `value` into `target`.
absl::Status Combine(Combiner combiner, DataType type, const std::byte* value,
                     std::byte* target) {
  if (type == DataType::kBool) {
    type = DataType::kUint8;
    if (combiner == Combiner::kAdd) combiner = Combiner::kAny;
  }
  return Dispatch<float, double, Float16, int8_t, uint8_t, int16_t, uint16_t,
                  int32_t, uint32_t, int64_t, uint64_t>(
      type, [&]<typename T>() {
        T& result = *reinterpret_cast<T*>(target);
        result = Combined(combiner, result, *reinterpret_cast<const T*>(value));
        return absl::OkStatus();
      });
}

absl::Status SupportsCombiner(const NodeView& node) {
  return CombinerOf(node)
             ? absl::OkStatus()
             : Decline("it lacks the operator that combines elements");
}

// Maps a position in the windows' tensor to one in the operand.
class WindowMap {
 public:
  WindowMap(const KernelContext& context, const TensorView& windows)
      : indexing_(context.attrs<WindowIndexing>()),
        operand_(context.input(0)),
        indices_(context.input(1)),
        batch_axes_(OtherAxes(indexing_.window_axes, windows.rank())),
        kept_axes_(OtherAxes(indexing_.dropped_axes, operand_.rank())) {}

  const Extents& operator()(const Extents& position) {
    result_.assign(operand_.rank(), 0);
    for (size_t i = 0; i < indexing_.index_map.size(); ++i) {
      const int64_t axis = indexing_.index_map[i];
      // A scatter's bounds change no result, and keep the sum below in range.
      const bool gather = !indexing_.slice_sizes.empty();
      result_[axis] = std::clamp<int64_t>(
          Index(position, i), gather ? 0 : INT32_MIN,
          operand_.dims[axis] - (gather ? indexing_.slice_sizes[axis] : 0));
    }
    for (size_t i = 0; i < kept_axes_.size(); ++i)
      result_[kept_axes_[i]] += position[indexing_.window_axes[i]];
    return result_;
  }

 private:
  // An element of the index vector that `position` belongs to.
  int64_t Index(const Extents& position, int64_t element) const {
    int64_t index = 0;
    auto batch_axis = batch_axes_.begin();
    for (int axis = 0; axis < indices_.rank(); ++axis)
      index = index * indices_.dims[axis] + (axis == indexing_.index_vector_axis
                                                 ? element
                                                 : position[*batch_axis++]);
    return LoadInteger(indices_.dtype, indices_.data, index);
  }

  const WindowIndexing& indexing_;
  const TensorView& operand_;
  const TensorView& indices_;
  Extents batch_axes_;
  Extents kept_axes_;
  Extents result_;
};

absl::Status RunGather(KernelContext& context) {
  const TensorView& output = context.output();
  WindowMap source(context, output);
  Extents position(output.rank());
  do {
    CopyElement(output.dtype, ElementAt(context.input(0), source(position)),
                ElementAt(output, position));
  } while (Advance(position, output.dims));
  return absl::OkStatus();
}

absl::Status RunScatter(KernelContext& context) {
  const TensorView& updates = context.input(2);
  const TensorView& output = context.output();
  std::copy_n(context.input(0).data, output.byte_size(), output.data);
  if (updates.count() == 0) return absl::OkStatus();
  const Combiner combiner = *CombinerOf(context.node());
  WindowMap destination(context, updates);
  Extents position(updates.rank());
  do {
    if (std::byte* target = ElementAt(output, destination(position)))
      RETURN_IF_ERROR(Combine(combiner, output.dtype,
                              ElementAt(updates, position), target));
  } while (Advance(position, updates.dims));
  return absl::OkStatus();
}

// The input's coordinate for one on a padded and dilated axis. Negative in a
// hole.
int64_t Undilate(int64_t coordinate, int64_t before, int64_t dilation) {
  return (coordinate - before) % dilation == 0
             ? (coordinate - before) / dilation
             : -1;
}

const std::byte* InputOrFill(const KernelContext& context,
                             const Extents& position) {
  const std::byte* element = ElementAt(context.input(0), position);
  return element != nullptr ? element : context.input(1).data;
}

absl::Status RunInteriorPad(KernelContext& context) {
  const auto& amounts = context.attrs<InteriorPadAttributes>();
  const TensorView& output = context.output();
  Extents position(output.rank());
  Extents source(output.rank());
  do {
    for (int axis = 0; axis < output.rank(); ++axis)
      source[axis] = Undilate(position[axis], amounts.low[axis],
                              amounts.interior[axis] + 1);
    CopyElement(output.dtype, InputOrFill(context, source),
                ElementAt(output, position));
  } while (Advance(position, output.dims));
  return absl::OkStatus();
}

absl::Status RunReduceWindow(KernelContext& context) {
  constexpr int64_t kStepsBetweenChecks = 4096;
  ReduceWindowAttributes lists = context.attrs<ReduceWindowAttributes>();
  int input = 2;
  for (Extents* list :
       {&lists.window, &lists.strides, &lists.window_dilations}) {
    if (!context.has_input(input)) break;
    *list = LoadIntegers(context.input(input++));
  }
  const Combiner combiner = *CombinerOf(context.node());
  const TensorView& output = context.output();
  Extents position(output.rank());
  Extents offset(output.rank());
  Extents source(output.rank());
  int64_t steps = 0;
  do {
    std::byte* result = ElementAt(output, position);
    CopyElement(output.dtype, context.input(1).data, result);
    do {
      if (++steps % kStepsBetweenChecks == 0)
        RETURN_IF_ERROR(context.CheckRunning());
      for (int i = 0; i < output.rank(); ++i) {
        const ReduceWindowAttributes::Axis axis = lists.axis(i);
        source[i] = Undilate(
            position[i] * axis.stride + offset[i] * axis.window_dilation,
            axis.before, axis.input_dilation);
      }
      RETURN_IF_ERROR(Combine(combiner, output.dtype,
                              InputOrFill(context, source), result));
    } while (Advance(offset, lists.window));
  } while (Advance(position, output.dims));
  return absl::OkStatus();
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kWindowGather, RunGather},
    {OpKind::kWindowScatter, RunScatter, SupportsCombiner},
    {OpKind::kInteriorPad, RunInteriorPad},
    {OpKind::kReduceWindow, RunReduceWindow, SupportsCombiner},
};

}  // namespace

std::span<const KernelEntry> WindowKernels() { return kKernels; }

}  // namespace assay::reference
