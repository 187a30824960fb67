#include "validator/ir/attributes/unfolding.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "backends/reference/copy.h"
#include "backends/reference/families.h"
#include "backends/reference/temporary_memory.h"
#include "backends/reference/wide_values.h"
#include "backends/reference/window_taps.h"
#include "validator/ir/attributes/weighted_layer.h"
#include "validator/ops/sliding_window.h"

namespace assay::reference {
namespace {

std::span<const int64_t> Spatial(const TensorView& image) {
  return std::span(image.dims).subspan(2);
}

// Interpolates the `plane`-th block of these extents at `point`, with zeros
// around it.
double Interpolate(const TensorView& input, int64_t plane,
                   std::span<const int64_t> extents,
                   std::span<const double> point) {
  if (point.empty()) return Load<double>(input, plane);
  double sum = 0;
  const double below = std::floor(point[0]);
  for (const double corner : {below, below + 1}) {
    const double weight = 1 - std::abs(point[0] - corner);
    if (corner >= 0 && corner < static_cast<double>(extents[0]) && weight > 0) {
      sum +=
          weight *
          Interpolate(input, plane * extents[0] + static_cast<int64_t>(corner),
                      extents.subspan(1), point.subspan(1));
    }
  }
  return sum;
}

// Reads what each tap of a kDeformableConv sees of the input.
class DeformedInput {
 public:
  explicit DeformedInput(const Operands& operands)
      : operands_(operands),
        input_(operands.input(kLayerInput)),
        extents_(Spatial(operands.input(kLayerWeights))),
        window_(operands.attrs<DeformableConvAttributes>()
                    .convolution.window.WithRank(input_.rank() - 2)),
        taps_(Product(extents_)),
        positions_(Product(Spatial(operands.output()))),
        point_(extents_.size()) {}

  int64_t positions() const { return positions_; }
  int64_t column_size() const { return input_.dims[1] * taps_; }

  // Fills `column`, which is [channels, taps], for one output position.
  void Read(int64_t image, int64_t position, std::span<double> column) {
    const int64_t channels = input_.dims[1];
    const int64_t groups =
        operands_.attrs<DeformableConvAttributes>().offset_groups;
    for (int64_t i = 0; i < std::ssize(column); ++i) {
      const int64_t channel = i / taps_;
      const int64_t tap = i % taps_;
      const int64_t group = channel / (channels / groups);
      const int64_t mask_plane = (image * groups + group) * taps_ + tap;
      Locate(position, tap, mask_plane);
      column[i] = Interpolate(input_, image * channels + channel,
                              Spatial(input_), point_);
      if (operands_.has_input(kDeformMask)) {
        column[i] *= Load<double>(operands_.input(kDeformMask),
                                  mask_plane * positions_ + position);
      }
    }
  }

 private:
  void Locate(int64_t position, int64_t tap, int64_t mask_plane) {
    const int64_t rank = std::ssize(point_);
    const auto output = Spatial(operands_.output());
    int64_t outer = position;
    for (int64_t axis = rank - 1; axis >= 0; --axis) {
      const WindowAxis& along = window_.axes[axis];
      const int64_t regular = outer % output[axis] * along.stride -
                              along.pad_before +
                              tap % extents_[axis] * along.dilation;
      point_[axis] =
          static_cast<double>(regular) +
          Load<double>(operands_.input(kDeformOffsets),
                       (mask_plane * rank + axis) * positions_ + position);
      outer /= output[axis];
      tap /= extents_[axis];
    }
  }

  const Operands& operands_;
  const TensorView& input_;
  std::span<const int64_t> extents_;
  SlidingWindow window_;
  int64_t taps_;
  int64_t positions_;
  std::vector<double> point_;
};

// Output channel `channel` of one column that DeformedInput has read.
double ApplyFilter(const Operands& operands, std::span<const double> column,
                   int64_t channel) {
  const TensorView& filter = operands.input(kLayerWeights);
  const int64_t groups =
      operands.attrs<DeformableConvAttributes>().convolution.groups;
  const int64_t depth = std::ssize(column) / groups;
  const int64_t group = channel / (filter.dims[0] / groups);
  double sum = operands.has_input(kLayerBias)
                   ? Load<double>(operands.input(kLayerBias), channel)
                   : 0;
  for (int64_t i = 0; i < depth; ++i)
    sum +=
        column[group * depth + i] * Load<double>(filter, channel * depth + i);
  return sum;
}

absl::Status RunDeformableConv(KernelContext& context) {
  const TensorView& output = context.output();
  const int64_t channels = output.dims[1];
  DeformedInput input(context);
  RETURN_IF_ERROR(
      ChargeTemporary(context, input.column_size() * sizeof(double)));
  std::vector<double> column(input.column_size());
  for (int64_t image = 0; image < output.dims[0]; ++image) {
    for (int64_t position = 0; position < input.positions(); ++position) {
      RETURN_IF_ERROR(context.CheckRunning());
      input.Read(image, position, column);
      for (int64_t channel = 0; channel < channels; ++channel) {
        Store(output,
              (image * channels + channel) * input.positions() + position,
              ApplyFilter(context, column, channel));
      }
    }
  }
  return absl::OkStatus();
}

// The shape of `image` with other spatial extents.
Extents WithSpatial(const TensorView& image, const Dims& spatial) {
  return Shape(ImageShape{image.dims[0], spatial, image.dims[1]}.In(
                   Layout::kChannelsFirst))
      .extents();
}

// Element `index` of a tensor of shape `part`, in a larger one that starts with
// it on each axis.
int64_t IndexInWhole(int64_t index, const Extents& part, const Extents& whole) {
  int64_t result = 0;
  int64_t stride = 1;
  for (int64_t axis = std::ssize(part) - 1; axis >= 0; --axis) {
    result += index % part[axis] * stride;
    index /= part[axis];
    stride *= whole[axis];
  }
  return result;
}

absl::Status RunMaxUnpool(KernelContext& context) {
  const auto& [window, extents] = context.attrs<MaxUnpoolAttributes>();
  const TensorView& input = context.input(0);
  const TensorView& output = context.output();
  const Extents unpooled =
      WithSpatial(input, WindowReach(window, Shape::Of(extents).dims(),
                                     Shape::Of(Spatial(input)).dims()));
  const int64_t bound = Product(unpooled);
  std::fill_n(output.data, output.byte_size(), std::byte{0});
  int64_t element = 0;
  for (const int64_t index : context.input(1).elements<const int64_t>()) {
    if (index < 0 || index >= bound) {
      return DataError("index %d is outside [0, %d), the elements of shape %s",
                       index, bound, Shape::Of(unpooled));
    }
    CopyRun(input, element++, output,
            IndexInWhole(index, unpooled, output.dims), 1);
  }
  return absl::OkStatus();
}

template <typename Wide>
absl::Status AddColumns(KernelContext& context) {
  const TensorView& columns = context.input(0);
  const TensorView& image = context.output();
  const Extents extents = LoadIntegers(context.input(2));
  const SlidingWindow window =
      context.attrs<ColumnsToImageAttributes>().window.WithRank(image.rank() -
                                                                2);
  const Extents grid =
      WithSpatial(image, WindowPositions(window, Shape::Of(extents).dims(),
                                         Shape::Of(Spatial(image)).dims()));
  WindowTaps taps(window, extents, grid, image.dims, /*transposed=*/true);
  const int64_t pixels = Product(Spatial(image));
  const int64_t planes = image.count() / pixels;
  const int64_t plane_size = columns.count() / planes;
  // The taps of the first image hold for every channel of every image.
  for (int64_t pixel = 0; pixel < pixels; ++pixel) {
    RETURN_IF_ERROR(context.CheckRunning());
    taps.MoveTo(pixel);
    for (int64_t plane = 0; plane < planes; ++plane) {
      Wide sum = 0;
      taps.ForEachTap([&](int64_t column, int64_t tap) {
        sum =
            Plus(sum, Load<Wide>(columns, plane * plane_size +
                                              tap * columns.dims[2] + column));
      });
      Store(image, plane * pixels + pixel, sum);
    }
  }
  return absl::OkStatus();
}

absl::Status RunColumnsToImage(KernelContext& context) {
  absl::Status status;
  Widen(context.output().dtype,
        [&]<typename Wide>() { status = AddColumns<Wide>(context); });
  return status;
}

absl::Status SupportsColumnsToImage(const NodeView& node) {
  constexpr TypeSet kTypes =
      kFloatTypes | kIntegerTypes | TypeSet{DataType::kBool};
  if (kTypes.contains(node.output().dtype)) return absl::OkStatus();
  return Decline("it adds up no strings or complex numbers");
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kDeformableConv, RunDeformableConv},
    {OpKind::kMaxUnpool, RunMaxUnpool},
    {OpKind::kColumnsToImage, RunColumnsToImage, SupportsColumnsToImage},
};

}  // namespace

std::span<const KernelEntry> UnfoldingKernels() { return kKernels; }

}  // namespace assay::reference
