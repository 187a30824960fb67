#ifndef ASSAY_BACKENDS_CPU_PATCHES_H_
#define ASSAY_BACKENDS_CPU_PATCHES_H_

// Where the patches of a Winograd layer lie in its input and its output.

#include <algorithm>
#include <array>
#include <cstdint>

#include "backends/cpu/arithmetic.h"
#include "backends/cpu/memory.h"
#include "backends/cpu/simd/winograd.h"
#include "backends/cpu/window.h"

namespace assay::cpu {

// The patches along one axis. With a dilation, a patch takes every so many
// positions, and as many patches interleave.
struct PatchAxis {
  int64_t count() const {
    const int64_t period = size * axis.dilation;
    return axis.output / period * axis.dilation +
           std::min(axis.dilation, axis.output % period);
  }
  int64_t FirstOutput(int64_t patch) const {
    if (axis.dilation == 1) return patch * size;
    return patch / axis.dilation * size * axis.dilation + patch % axis.dilation;
  }
  // Those of the patch that starts at `first`.
  int64_t Outputs(int64_t first) const {
    const int64_t rest = axis.output - first;
    return rest >= size * axis.dilation ? size : DivideUp(rest, axis.dilation);
  }

  Axis axis;
  int64_t size;
};

// The products of one point are a single run.
inline constexpr int64_t kOneRun[] = {0};

// In words, between the points of two patches that have `words` for each. The
// extra cache line keeps patches out of each other's cache sets.
constexpr int64_t PatchStride(PatchShape shape, int64_t words) {
  constexpr int64_t kLineWords = kTensorAlignment / kWordBytes;
  return RoundUp(shape.points() * words, kLineWords) + kLineWords;
}

// The first output of a patch.
struct Corner {
  int64_t image;
  int64_t y;
  int64_t x;
};

// A patch has a set of pixels for each tap along z and each phase. Their
// channels count as those of one.
struct PixelSet {
  int64_t z = 0;
  int64_t y = 0;
  int64_t x = 0;
};

// The patches of all images, row by row.
class PatchGrid {
 public:
  template <typename Element>
  using Pixels = std::array<const Element*, kMaxPatchInputs * kMaxPatchInputs>;

  // Some channels of the part of a patch that lies inside the output.
  struct Outputs {
    OutputBlock first_row;
    int64_t rows;
    int64_t row_stride;
  };

  PatchGrid(const Window& window, PatchShape shape)
      : window_(window),
        y_{window.y, shape.outputs},
        x_{window.x, shape.outputs},
        shape_(shape),
        down_(y_.count()),
        across_(x_.count()),
        count_(window.output_images() * down_ * across_) {}

  PatchShape shape() const { return shape_; }
  int64_t count() const { return count_; }
  int64_t across() const { return across_; }

  // Calls `step(i, corner)` for each of `count` patches from `first` on.
  template <typename Step>
  void ForEach(int64_t first, int64_t count, const Step& step) const {
    for (int64_t i = 0, row = first / across_, column = first % across_;
         i < count; ++row, column = 0) {
      const int64_t image = row / down_;
      const int64_t y = y_.FirstOutput(row % down_);
      for (; column < across_ && i < count; ++column, ++i)
        step(i, Corner{image, y, x_.FirstOutput(column)});
    }
  }

  // Row by row.
  template <typename Element>
  Pixels<Element> PixelsOf(Corner corner, PixelSet set, const Element* input,
                           const Element* padding) const {
    const Axis& y = y_.axis;
    const Axis& x = x_.axis;
    const int64_t image = window_.InputImage(corner.image, set.z);
    const int64_t top = corner.y * y.stride - y.pad + set.y * y.dilation;
    const int64_t left = corner.x * x.stride - x.pad + set.x * x.dilation;
    Pixels<Element> pixels;
    auto pixel = pixels.begin();
    for (int64_t j = 0, row = top; j < shape_.inputs;
         ++j, row += shape_.phases * y.dilation) {
      const bool has_row = image >= 0 && row >= 0 && row < y.input;
      for (int64_t i = 0, column = left; i < shape_.inputs;
           ++i, column += shape_.phases * x.dilation) {
        *pixel++ = has_row && column >= 0 && column < x.input
                       ? input + ((image * y.input + row) * x.input + column) *
                                     window_.channels
                       : padding;
      }
    }
    return pixels;
  }

  // Whether a patch has its last row, and its last column.
  bool IsHigh(Corner corner) const { return y_.Outputs(corner.y) == y_.size; }
  bool IsWide(Corner corner) const { return x_.Outputs(corner.x) == x_.size; }

  // Up to `width` of the output's `channels`, from `channel` on.
  Outputs OutputsOf(Corner corner, int64_t channel, int64_t width,
                    int64_t channels) const {
    const Axis& y = y_.axis;
    const Axis& x = x_.axis;
    const int64_t pixel =
        (corner.image * y.output + corner.y) * x.output + corner.x;
    // A step that is never taken is cut short, so that offsets stay small.
    return {.first_row = {.image = corner.image,
                          .first = pixel * channels + channel,
                          .rows = x_.Outputs(corner.x),
                          .width = std::min(width, channels - channel),
                          .stride = std::min(x.dilation, x.output) * channels},
            .rows = y_.Outputs(corner.y),
            .row_stride = std::min(y.dilation, y.output) * x.output * channels};
  }

 private:
  Window window_;
  PatchAxis y_;
  PatchAxis x_;
  PatchShape shape_;
  int64_t down_;
  int64_t across_;
  int64_t count_;
};

// Some points serve only the last row or column of a patch, which those at the
// edge of a small image lack. This orders a tile's patches so that the ones
// that need a point lie together.
class PatchOrder {
 public:
  static constexpr int64_t kMostPatches = 48;

  struct Places {
    int64_t first;
    int64_t count;
  };

  // Leaves all in their places. Needing() is not for this one.
  explicit PatchOrder(int64_t count) : ends_{0, count, count, count} {}
  PatchOrder(const PatchGrid& grid, int64_t first, int64_t count);

  // Of the tile's patch `i`.
  int64_t Place(int64_t i) const { return is_sorted() ? places_[i] : i; }
  Places Needing(int point) const;
  bool is_sorted() const { return ends_[0] > 0 || ends_[1] < ends_[3]; }

 private:
  PatchShape shape_ = {};
  // Of those that are only wide, both, only high, and neither.
  std::array<int64_t, 4> ends_ = {};
  std::array<uint8_t, kMostPatches> places_;
};

// Has `transform` store an OutputPatch, and finishes it. `sums` has SumBytes()
// for all of it.
template <typename Transform>
void StorePatch(const Arithmetic& arithmetic, const KernelContext& context,
                const PatchGrid::Outputs& outputs, std::byte* sums,
                const Transform& transform) {
  OutputBlock block = outputs.first_row;
  transform(OutputPatch{.store = arithmetic.StoreFor(context, block, sums, 0),
                        .row_stride = arithmetic.traits().is_direct
                                          ? outputs.row_stride
                                          : block.size(),
                        .residual_row_stride = outputs.row_stride,
                        .rows = outputs.rows,
                        .columns = block.rows,
                        .channels = block.width});
  for (int64_t row = 0; row < outputs.rows;
       ++row, block.first += outputs.row_stride)
    arithmetic.Finish(context, block, sums + row * block.size() * kWordBytes);
}

// How many patches of `size` by `size` outputs a convolution has for each index
// of its batch.
double PatchesInItem(const NodeView& node, int size);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_PATCHES_H_
