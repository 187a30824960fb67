#include "backends/cpu/staging.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "backends/cpu/memory.h"

namespace assay::cpu {

namespace {

Window Stacked(Window window, int64_t rows_in_word) {
  window.y.taps = DivideUp(window.y.taps, rows_in_word);
  window.y.dilation = window.y.taps > 1 ? window.y.dilation * rows_in_word : 1;
  return window;
}

}  // namespace

Staging::Staging(const Window& window, int64_t rows, int64_t columns,
                 StagedForm form)
    : source_y_(window.y),
      stacks_rows_(form.stacks_rows),
      window_(stacks_rows_ ? Stacked(window, ElementsInWord(form.word))
                           : window),
      rows_(rows),
      columns_(columns),
      word_(form.word),
      y_(ByPhase(window_.y, rows)),
      x_(form.adjacent == Adjacent::kTaps ? Dense(window.x, columns)
                                          : ByPhase(window.x, columns)),
      pixel_bytes_(window.channels *
                   (stacks_rows_ ? kWordBytes : ElementBytes(word_))),
      row_bytes_(x_.segments * x_.length * pixel_bytes_),
      slice_bytes_(y_.segments * y_.length * row_bytes_) {}

Staging::Layout Staging::Dense(const Axis& axis, int64_t outputs) {
  return {.segments = 1,
          .length =
              (outputs - 1) * axis.stride + (axis.taps - 1) * axis.dilation + 1,
          .input_step = 1,
          .output_step = axis.stride,
          .tap_step = axis.dilation};
}

// A tap reads what the tap `period` before it reads `distance` outputs later.
// The two share a segment unless that would leave a gap in it.
Staging::Layout Staging::ByPhase(const Axis& axis, int64_t outputs) {
  const int64_t common = std::gcd(axis.stride, axis.dilation);
  const int64_t period = axis.stride / common;
  const int64_t distance = axis.dilation / common;
  const int64_t segments =
      distance <= outputs ? std::min(period, axis.taps) : axis.taps;
  return {.segments = segments,
          .length = outputs + (axis.taps - 1) / segments * distance,
          .input_step = axis.stride,
          .output_step = 1,
          .tap_step = distance};
}

void Staging::AvoidCopy() {
  if (window_.z.reads_padding() || window_.y.reads_padding() ||
      window_.x.reads_padding())
    return;
  copies_ = false;
  y_ = Dense(window_.y, rows_);
  x_ = Dense(window_.x, columns_);
  row_bytes_ = window_.x.input * pixel_bytes_;
  slice_bytes_ = window_.z.dilation * input_image_bytes();
}

int64_t Staging::bytes() const {
  if (!copies_) return 0;
  return RoundUp(window_.z.taps * slice_bytes_, kTensorAlignment) +
         (stacks_rows_ ? 4 * kMaxVectorBytes : 0);
}

std::vector<int64_t> Staging::PixelOffsets() const {
  std::vector<int64_t> offsets;
  for (int64_t y = 0; y < rows_; ++y) {
    for (int64_t x = 0; x < columns_; ++x)
      offsets.push_back(y * row_stride() + x * column_stride());
  }
  return offsets;
}

std::vector<int64_t> Staging::TapOffsets() const {
  std::vector<int64_t> offsets;
  for (int64_t z = 0; z < window_.z.taps; ++z) {
    for (int64_t y = 0; y < window_.y.taps; ++y) {
      for (int64_t x = 0; x < window_.x.taps; ++x)
        offsets.push_back(TapOffset(z, y, x));
    }
  }
  return offsets;
}

Staging::Segment Staging::Clip(const Axis& axis, const Layout& layout,
                               int64_t segment, int64_t first_output,
                               int64_t missing_outputs) {
  const int64_t length = layout.length - missing_outputs * layout.output_step;
  const int64_t start =
      first_output * axis.stride + segment * axis.dilation - axis.pad;
  const auto positions_below = [&](int64_t bound) {
    const int64_t distance = std::max<int64_t>(bound - start, 0);
    return std::min(length, layout.input_step == 1
                                ? distance
                                : DivideUp(distance, layout.input_step));
  };
  const int64_t before = positions_below(0);
  const int64_t end = positions_below(axis.input);
  return {.before = before,
          .inside = end - before,
          .after = length - end,
          .first = start + before * layout.input_step};
}

void Staging::Pad(const Segment& rows, const Segment& columns, int value,
                  std::byte* to) const {
  const auto fill = [&](int64_t row, int64_t height, int64_t column,
                        int64_t width) {
    if (width == 0) return;
    for (int64_t y = row; y < row + height; ++y) {
      std::memset(to + y * row_bytes_ + column * pixel_bytes_, value,
                  width * pixel_bytes_);
    }
  };
  const int64_t width = columns.before + columns.inside + columns.after;
  fill(0, rows.before, 0, width);
  fill(rows.before, rows.inside, 0, columns.before);
  fill(rows.before, rows.inside, width - columns.after, columns.after);
  fill(rows.before + rows.inside, rows.after, 0, width);
}

const std::byte* Staging::Stage(Target target, const std::byte* input,
                                ByteEncoding encoding, const Tile& tile,
                                std::byte* memory) const {
  if (!copies_) {
    return input + window_.InputImage(tile.image, 0) * input_image_bytes() +
           tile.y * row_stride() + tile.x * column_stride();
  }
  for (int64_t z = 0; z < window_.z.taps; ++z) {
    const int64_t image = window_.InputImage(tile.image, z);
    std::byte* to = memory + z * slice_bytes_;
    if (image < 0) {
      std::memset(to, PaddingByte(encoding), slice_bytes_);
    } else if (stacks_rows_) {
      Stack(target, input + image * input_image_bytes(), encoding, tile, to);
    } else {
      Copy(target, input + image * input_image_bytes(), encoding, tile, to);
    }
  }
  return memory;
}

void Staging::Copy(Target target, const std::byte* image, ByteEncoding encoding,
                   const Tile& tile, std::byte* memory) const {
  const int64_t input_pixel = input_pixel_bytes();
  const int64_t input_row = window_.x.input * input_pixel;
  for (int64_t j = 0; j < y_.segments; ++j) {
    const Segment rows = Clip(window_.y, y_, j, tile.y, rows_ - tile.rows);
    for (int64_t i = 0; i < x_.segments; ++i) {
      const Segment columns =
          Clip(window_.x, x_, i, tile.x, columns_ - tile.columns);
      std::byte* to = memory + TapOffset(0, j, i);
      Pad(rows, columns, PaddingByte(encoding), to);
      if (rows.inside == 0 || columns.inside == 0) continue;
      const RowCopy copy = {
          .from = image + rows.first * input_row + columns.first * input_pixel,
          .to = to + rows.before * row_bytes_ + columns.before * pixel_bytes_,
          .outer = {rows.inside, y_.input_step * input_row, row_bytes_},
          .inner = {columns.inside, x_.input_step * input_pixel, pixel_bytes_},
          .width = window_.channels};
      CopyRows(target, word_, encoding, copy);
    }
  }
}

// Goes through memory in order, since StackRows() writes past its end.
void Staging::Stack(Target target, const std::byte* image,
                    ByteEncoding encoding, const Tile& tile,
                    std::byte* memory) const {
  const int64_t channels = window_.channels;
  const int64_t depth = std::min(ElementsInWord(word_), source_y_.taps);
  const bool is_dense = x_.input_step == 1;
  for (int64_t j = 0; j < y_.segments; ++j) {
    int64_t top =
        tile.y * window_.y.stride + j * window_.y.dilation - window_.y.pad;
    for (int64_t row = 0; row < y_.length - (rows_ - tile.rows);
         ++row, top += y_.input_step) {
      for (int64_t i = 0; i < x_.segments; ++i) {
        const Segment columns =
            Clip(window_.x, x_, i, tile.x, columns_ - tile.columns);
        std::byte* to = memory + (j * y_.length + row) * row_bytes_ +
                        i * x_.length * pixel_bytes_;
        RowStack stack = {
            .count = is_dense ? 1 : columns.inside,
            .width = is_dense ? columns.inside * channels : channels,
            .stride = x_.input_step * channels};
        for (int64_t k = 0; k < depth && columns.inside > 0; ++k) {
          const int64_t y = top + k * source_y_.dilation;
          if (y >= 0 && y < source_y_.input)
            stack.rows[k] =
                image + (y * window_.x.input + columns.first) * channels;
        }
        StackRows(target, word_, encoding, stack,
                  to + columns.before * pixel_bytes_);
        Pad({.inside = 1}, columns, PaddingByte(encoding), to);
      }
    }
  }
}

Tiling LimitStaging(const Window& window, Tiling tiling, StagedForm form) {
  constexpr int64_t kMaxBytes = 1 << 20;
  while (tiling.rows() * tiling.columns() > 1 &&
         Staging(window, tiling.rows(), tiling.columns(), form).bytes() >
             kMaxBytes) {
    tiling = tiling.rows() > 1
                 ? Tiling(window, tiling.rows() / 2, tiling.columns())
                 : Tiling(window, 1, tiling.columns() / 2);
  }
  return tiling;
}

}  // namespace assay::cpu
