#include "backends/runtime/slicing.h"

#include <algorithm>

#include "validator/ir/attributes/convolution.h"
#include "validator/ir/attributes/movement.h"
#include "validator/ir/attributes/pooling.h"
#include "validator/ir/attributes/standardization.h"
#include "validator/ir/attributes/weighted_layer.h"
#include "validator/ir/movement_geometry.h"

namespace assay {
namespace {

using enum OpKind;

// On less, a kernel's start costs more than the cache saves.
constexpr int64_t kLeastItemBytes = 64 << 10;
// Both for each thread: a tensor that gains from bands, and a band of it.
constexpr int64_t kLeastBandedBytes = 2 << 20;
constexpr int64_t kBandBytes = 256 << 10;

bool IsConvolution(OpKind kind) {
  return kind == kConv || kind == kIntegerConv;
}

// Null for a node without one.
const SlidingWindow* WindowOf(const NodeView& node) {
  if (node.kind() == kPool) return &node.attrs<PoolAttributes>().window;
  return IsConvolution(node.kind()) ? &node.attrs<ConvAttributes>().window
                                    : nullptr;
}

}  // namespace

int64_t SliceBytes(const TensorView& tensor, int axis) {
  return ByteSize(tensor.dtype,
                  Product(std::span(tensor.dims).subspan(axis + 1)));
}

bool Slicing::TreatsAlike(int axis) const {
  switch (node_.kind()) {
    case kConv:
      // A hybrid layer quantizes by the range of a whole image.
      return axis == kItemAxis ||
             ArithmeticOf(node_) != LayerArithmetic::kHybrid;
    case kFullyConnected:
      return axis + 1 < output_.rank() &&
             inputs_[0].dims.back() * output_.count() ==
                 inputs_[0].count() * output_.dims.back();
    case kPool:
      return axis == kItemAxis || !node_.attrs<PoolAttributes>().global();
    case kPad:
      // It crops nothing, so it leaves an axis alone that keeps its extent.
      return !node_.attrs<PadAttributes>().listed_by_side;
    case kConcat:
      return AxisFromFront(node_.attrs<AxisAttributes>().axis, output_.rank()) >
             axis;
    case kLayerNorm:
      return AxisFromFront(node_.attrs<LayerNormAttributes>().axis,
                           output_.rank()) > axis;
    case kIntegerConv:
    case kUnary:
    case kBinary:
    case kClip:
    case kByteMap:
    case kQuantize:
    case kDequantize:
    case kQuantizeLinear:
    case kDequantizeLinear:
      return true;
    default:
      return false;
  }
}

bool Slicing::Cuts(int input, int axis) const {
  if (!node_.has_input(input)) return false;
  switch (node_.kind()) {
    case kBinary: {
      const int own = axis + inputs_[input].rank() - output_.rank();
      return own >= 0 && inputs_[input].dims[own] == output_.dims[axis];
    }
    case kConcat:
      return true;
    case kConv:
    case kFullyConnected:
      return input == kLayerInput || input == kLayerResidual;
    default:
      return input == 0;
  }
}

bool Slicing::CanCut(int axis) const {
  if (output_.rank() < axis + 2 || output_.dims[axis] < 2 ||
      output_.count() == 0 || node_.output().is_variable() ||
      !TreatsAlike(axis))
    return false;
  const auto is_plain = [&](const TensorView& tensor) {
    return tensor.rank() == output_.rank() && tensor.count() > 0 &&
           tensor.dims[kItemAxis] == output_.dims[kItemAxis] &&
           BitWidth(tensor.dtype) >= 8 && !tensor.quantization->per_axis();
  };
  for (int i = 0; i < node_.input_count(); ++i) {
    if (!Cuts(i, axis)) continue;
    const bool slides = i == 0 && WindowOf(node_) != nullptr;
    if (node_.input(i).lifetime != Lifetime::kComputed ||
        !is_plain(inputs_[i]) ||
        (!slides && inputs_[i].dims[axis] != output_.dims[axis]))
      return false;
  }
  return is_plain(output_);
}

int64_t Slicing::SharedBytes(int axis) const {
  int64_t bytes = 0;
  for (int i = 0; i < node_.input_count(); ++i) {
    if (node_.has_input(i) && !Cuts(i, axis))
      bytes += static_cast<int64_t>(inputs_[i].byte_size());
  }
  return bytes;
}

bool Slicing::SuitsItems() const {
  if (!CanCut(kItemAxis)) return false;
  int64_t bytes = SliceBytes(output_, kItemAxis);
  for (int i = 0; i < node_.input_count(); ++i) {
    if (Cuts(i, kItemAxis)) bytes += SliceBytes(inputs_[i], kItemAxis);
  }
  return bytes >= std::max(kLeastItemBytes, SharedBytes(kItemAxis));
}

RowWindow Slicing::WindowAlong(int spatial_axis) const {
  const int spatial_rank = output_.rank() - 2;
  const SlidingWindow window = WindowOf(node_)->WithRank(spatial_rank);
  const int64_t taps =
      node_.kind() == kPool
          ? node_.attrs<PoolAttributes>().extents[spatial_axis]
          : inputs_[kLayerWeights]
                .dims[AxesOf(node_.attrs<ConvAttributes>().filter_layout,
                             spatial_rank)
                          .first_spatial +
                      spatial_axis];
  const int64_t input = inputs_[0].dims[1 + spatial_axis];
  const WindowAxis& along = window.axes[spatial_axis];
  return {.input_rows = input,
          .stride = along.stride,
          .span = (taps - 1) * along.dilation + 1,
          .pad = window.PadBefore(spatial_axis, input, taps,
                                  output_.dims[1 + spatial_axis])};
}

RowWindow Slicing::WindowOver(int input) const {
  if (input == 0 && WindowOf(node_) != nullptr) return WindowAlong(0);
  return {.input_rows = output_.dims[kRowAxis]};
}

std::optional<BandedNode> Slicing::AsBanded(int threads) const {
  if (!CanCut(kRowAxis)) return std::nullopt;
  BandedNode banded = {.rows = output_.dims[kRowAxis],
                       .row_bytes = SliceBytes(output_, kRowAxis)};
  int64_t largest = SliceBytes(output_, kItemAxis);
  for (int i = 0; i < node_.input_count(); ++i) {
    if (!Cuts(i, kRowAxis)) continue;
    const RowWindow window = WindowOver(i);
    // A band would have nothing to read but padding.
    if (window.ReadBy({0, 1}).size() <= 0 ||
        window.ReadBy({banded.rows - 1, banded.rows}).size() <= 0)
      return std::nullopt;
    largest = std::max(largest, SliceBytes(inputs_[i], kItemAxis));
  }
  const int64_t band_bytes =
      std::max(kBandBytes * threads, SharedBytes(kRowAxis));
  if (largest < std::max(kLeastBandedBytes * threads, 4 * band_bytes))
    return std::nullopt;
  banded.band_rows = std::max<int64_t>(banded.rows / (largest / band_bytes), 1);
  return banded;
}

Node Slicing::NodeForBand(Rows band) const {
  Node node = node_.node();
  if (WindowOf(node_) == nullptr) return node;
  SlidingWindow& window =
      node.kind == kPool
          ? std::any_cast<PoolAttributes&>(node.attributes).window
          : std::any_cast<ConvAttributes&>(node.attributes).window;
  window = window.WithRank(output_.rank() - 2);
  for (int axis = 0; axis < std::ssize(window.axes); ++axis) {
    const RowWindow whole = WindowAlong(axis);
    WindowAxis& along = window.axes[axis];
    along.pad_before = whole.pad;
    if (window.same_padding) {
      along.pad_after = std::max<int64_t>(
          whole.ReachOf({0, output_.dims[1 + axis]}).end - whole.input_rows, 0);
    }
  }
  window.same_padding = false;
  const RowWindow down = WindowAlong(0);
  const Rows read = down.ReadBy(band);
  window.axes[0].pad_before = read.begin - down.ReachOf(band).begin;
  if (read.end < down.input_rows) window.axes[0].pad_after = 0;
  return node;
}

}  // namespace assay
