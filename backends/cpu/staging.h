#ifndef ASSAY_BACKENDS_CPU_STAGING_H_
#define ASSAY_BACKENDS_CPU_STAGING_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "backends/cpu/simd/copy_rows.h"
#include "backends/cpu/window.h"

namespace assay::cpu {

// Which pixels of a staged row a kernel needs side by side.
enum class Adjacent : uint8_t {
  // Those that the taps of one output read. Needs a dilation of 1.
  kTaps,
  // Those that one tap reads for successive outputs.
  kOutputs,
};

// How a microkernel wants its input.
struct StagedForm {
  Word word;
  Adjacent adjacent;
  // Each channel of a pixel takes a whole word, whose further elements are what
  // the taps below read. The staged window has that many times fewer rows.
  bool stacks_rows = false;
};

// Copies what one tile reads into a thread's own memory, with the padding
// written out and the elements in the form that the microkernel multiplies.
// There, every tap of every pixel is at a fixed offset, so microkernels have no
// edge cases and need no table of pointers.
//
// Rows and columns that no tap reads are left out, so the copy is at most about
// the tile's pixels times the taps, however large the dilation or the padding.
class Staging {
 public:
  // For tiles of at most `rows` by `columns`.
  Staging(const Window& window, int64_t rows, int64_t columns, StagedForm form);

  // Reads the input where it lies instead, if it needs no padding. Only for
  // input that needs no conversion, and kernels that read nothing past a pixel.
  void AvoidCopy();

  // A multiple of kTensorAlignment.
  int64_t bytes() const;
  // All in bytes: from one output to the next, and from an output to a tap.
  int64_t row_stride() const { return y_.output_step * row_bytes_; }
  int64_t column_stride() const { return x_.output_step * pixel_bytes_; }
  int64_t TapOffset(int64_t z, int64_t y, int64_t x) const {
    return z * slice_bytes_ + y_.TapPosition(y) * row_bytes_ +
           x_.TapPosition(x) * pixel_bytes_;
  }

  // Of each output of a whole tile, row by row.
  std::vector<int64_t> PixelOffsets() const;
  // Of each tap, slice by slice and row by row.
  std::vector<int64_t> TapOffsets() const;

  // Returns where the tile's first output reads: `memory`, unless the copy is
  // avoided.
  const std::byte* Stage(Target target, const std::byte* input,
                         ByteEncoding encoding, const Tile& tile,
                         std::byte* memory) const;

 private:
  // One axis of the copy is `segments` of equal length. Segment j starts at
  // what tap j of the first output reads, and takes every `input_step`-th
  // position from there. Later taps reuse the segments, in rotation.
  struct Layout {
    int64_t segments;
    int64_t length;
    int64_t input_step;
    int64_t output_step;
    int64_t tap_step;

    int64_t TapPosition(int64_t tap) const {
      return tap % segments * length + tap / segments * tap_step;
    }
  };
  // Of one segment of one tile: `before` positions of padding, `inside` ones
  // from the input's position `first` on, and `after` of padding.
  struct Segment {
    int64_t before;
    int64_t inside;
    int64_t after;
    int64_t first;
  };

  int64_t input_pixel_bytes() const {
    return window_.channels * (word_ == Word::kFloat ? kWordBytes : 1);
  }

  int64_t input_image_bytes() const {
    return window_.y.input * window_.x.input * input_pixel_bytes();
  }
  int PaddingByte(ByteEncoding encoding) const {
    return word_ == Word::kQuad ? encoding.zero_point : 0;
  }

  static Layout Dense(const Axis& axis, int64_t outputs);
  static Layout ByPhase(const Axis& axis, int64_t outputs);
  static Segment Clip(const Axis& axis, const Layout& layout, int64_t segment,
                      int64_t first_output, int64_t missing_outputs);
  void Pad(const Segment& rows, const Segment& columns, int value,
           std::byte* to) const;
  void Copy(Target target, const std::byte* image, ByteEncoding encoding,
            const Tile& tile, std::byte* memory) const;
  void Stack(Target target, const std::byte* image, ByteEncoding encoding,
             const Tile& tile, std::byte* memory) const;

  // The input's own. `window_` has the staged one.
  Axis source_y_;
  bool stacks_rows_;
  Window window_;
  int64_t rows_;
  int64_t columns_;
  Word word_;
  Layout y_;
  Layout x_;
  int64_t pixel_bytes_;
  int64_t row_bytes_;
  // Each tap along z has a copy of its own.
  int64_t slice_bytes_;
  bool copies_ = true;
};

// `tiling`, with tiles small enough that a thread can afford to stage them.
Tiling LimitStaging(const Window& window, Tiling tiling, StagedForm form);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_STAGING_H_
