#include "backends/reference/copy.h"

#include <algorithm>
#include <cstring>

#include "validator/ir/elements.h"
#include "validator/ir/movement_geometry.h"

namespace assay::reference {
namespace {

// Elements of one tensor that lie `stride` apart.
struct Line {
  const TensorView& tensor;
  int64_t offset;
  int64_t stride;
};

void CopyPacked(const Line& from, const Line& to, int64_t count) {
  const int bits = BitWidth(to.tensor.dtype);
  const int mask = (1 << bits) - 1;
  const int64_t last = to.tensor.count() - 1;
  for (int64_t i = 0; i < count; ++i) {
    const int64_t bit = (from.offset + i * from.stride) * bits;
    const int value =
        std::to_integer<int>(from.tensor.data[bit / 8]) >> (bit % 8);
    const int64_t index = to.offset + i * to.stride;
    const int shift = static_cast<int>(index * bits % 8);
    std::byte& byte = to.tensor.data[index * bits / 8];
    // The last element also clears the bits that are left over.
    byte &= ~static_cast<std::byte>((index == last ? 0xFF : mask) << shift);
    byte |= static_cast<std::byte>((value & mask) << shift);
  }
}

// Inlined where `width` is a constant, each memcpy is one move.
inline void CopyWords(const Line& from, const Line& to, int64_t count,
                      int64_t width) {
  const std::byte* source = from.tensor.data + from.offset * width;
  std::byte* target = to.tensor.data + to.offset * width;
  const int64_t source_step = from.stride * width;
  const int64_t target_step = to.stride * width;
  for (int64_t i = 0; i < count; ++i) {
    std::memcpy(target + i * target_step, source + i * source_step, width);
  }
}

void CopyLine(const Line& from, const Line& to, int64_t count, int bits) {
  const int64_t width = bits / 8;
  if (width == 0) {
    CopyPacked(from, to, count);
  } else if (from.stride == 1 && to.stride == 1) {
    std::memcpy(to.tensor.data + to.offset * width,
                from.tensor.data + from.offset * width, count * width);
  } else if (width == 1) {
    CopyWords(from, to, count, 1);
  } else if (width == 4) {
    CopyWords(from, to, count, 4);
  } else {
    CopyWords(from, to, count, width);
  }
}

void Repeat(const void* element, const TensorView& to) {
  const size_t total = to.byte_size();
  if (total == 0) return;
  size_t filled = BitWidth(to.dtype) / 8;
  std::memcpy(to.data, element, filled);
  for (; filled < total; filled *= 2) {
    std::memcpy(to.data + filled, to.data, std::min(filled, total - filled));
  }
}

}  // namespace

void CopyRun(const TensorView& from, int64_t from_index, const TensorView& to,
             int64_t to_index, int64_t count) {
  if (count == 0) return;
  CopyLine({from, from_index, 1}, {to, to_index, 1}, count, BitWidth(to.dtype));
}

void CopyRegion(const TensorView& from, Region source, const TensorView& to,
                Region target) {
  if (Product(source.extents) == 0) return;
  MergeAxes(source, target);
  const int bits = BitWidth(to.dtype);
  Line from_line = {from, source.offset, source.strides.back()};
  Line to_line = {to, target.offset, target.strides.back()};
  std::vector<int64_t> index(source.rank() - 1);
  for (int axis = 0; axis >= 0;) {
    CopyLine(from_line, to_line, source.extents.back(), bits);
    // Counts `index` up, and carries from each axis that has reached its end.
    for (axis = source.rank() - 2; axis >= 0; --axis) {
      const bool carries = index[axis] + 1 == source.extents[axis];
      const int64_t move = carries ? -index[axis] : 1;
      index[axis] += move;
      from_line.offset += move * source.strides[axis];
      to_line.offset += move * target.strides[axis];
      if (!carries) break;
    }
  }
}

void Extract(const TensorView& from, const Region& source,
             const TensorView& to) {
  CopyRegion(from, source, to, Region::Whole(source.extents));
}

void Insert(const TensorView& from, const TensorView& to,
            const Region& target) {
  CopyRegion(from, Region::Whole(target.extents), to, target);
}

AxisBlocks::AxisBlocks(std::span<const int64_t> dims, int64_t axis) {
  const int from_front = AxisFromFront(axis, std::ssize(dims));
  outer = Product(dims.first(from_front));
  extent = dims[from_front];
  inner = Product(dims.subspan(from_front + 1));
}

void CopySlices(const TensorView& from, const AxisBlocks& blocks,
                std::span<const int64_t> indices, const TensorView& to) {
  for (int64_t row = 0, written = 0, total = to.count(); written < total;
       ++row) {
    for (const int64_t index : indices) {
      CopyRun(from, blocks.Offset(row, index), to, written, blocks.inner);
      written += blocks.inner;
    }
  }
}

void FillWith(const TensorView& scalar, const TensorView& to) {
  if (BitWidth(to.dtype) < 8) {
    Extract(scalar, {.extents = {to.count()}, .strides = {0}}, to);
  } else {
    Repeat(scalar.data, to);
  }
}

void FillWithZeroPoint(const TensorView& to) {
  if (kQuantizedTypes.contains(to.dtype) && to.zero_point() != 0) {
    const int32_t zero_point = to.zero_point();
    Repeat(&zero_point, to);
  } else {
    std::fill_n(to.data, to.byte_size(), std::byte{0});
  }
}

Dims LoadDims(const TensorView& from) {
  return Shape::Of(LoadIntegers(from)).dims();
}

std::vector<int64_t> LoadIntegers(const TensorView& from) {
  std::vector<int64_t> values(from.count());
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] = LoadInteger(from.dtype, from.data, i);
  }
  return values;
}

}  // namespace assay::reference
