#include "backends/cpu/broadcast.h"

#include <algorithm>
#include <cstring>

#include "backends/cpu/tasks.h"

namespace assay::cpu {
namespace {

// Of the buffers that repeated elements are written out in.
constexpr int64_t kBufferElements = 512;
struct alignas(kTensorAlignment) Buffer {
  std::byte bytes[kBufferElements * sizeof(int64_t)];
};

// Fills `count` places at `to` with the `size` bytes at `from`.
void Repeat(const std::byte* from, int64_t size, int64_t count, std::byte* to) {
  std::memcpy(to, from, size);
  for (int64_t done = 1; done < count; done *= 2)
    std::memcpy(to + done * size, to, std::min(done, count - done) * size);
}

Extents InputStrides(std::span<const TensorView> inputs, size_t i,
                     const TensorView& output) {
  return StridesOf(i < inputs.size() ? inputs[i].dims : Extents(),
                   output.dims.size());
}

}  // namespace

Broadcast::Broadcast(std::span<const TensorView> inputs,
                     const TensorView& output)
    : loops_(output.dims, InputStrides(inputs, 0, output),
             InputStrides(inputs, 1, output),
             /*kernel_loops=*/2, InputStrides(inputs, 2, output)),
      input_count_(static_cast<int>(inputs.size())),
      output_bytes_(ByteSize(output.dtype, 1)) {
  for (int i = 0; i < input_count_; ++i)
    input_bytes_[i] = ByteSize(inputs[i].dtype, 1);
}

ElementRows Broadcast::Rows(const Inputs& inputs, std::byte* output,
                            int64_t first_row, int64_t rows, int64_t column,
                            int64_t width) const {
  const Loop& across = loops_[0];
  const Loop& down = loops_[1];
  const bool is_outer = first_row >= down.count;
  const LoopNest::Offsets start =
      is_outer ? loops_.Start(first_row / down.count) : LoopNest::Offsets();
  const int64_t row = is_outer ? first_row % down.count : first_row;
  const auto input = [&](int i, int64_t offset, int64_t row_stride,
                         int64_t stride) {
    return ElementRows::Input{
        .data = inputs[i] +
                (offset + row * row_stride + column * stride) * input_bytes_[i],
        .row_stride = row_stride,
        .repeats = stride == 0};
  };
  return {
      .inputs = {input(0, start.a, down.a_stride, across.a_stride),
                 input(1, start.b, down.b_stride, across.b_stride),
                 input(2, start.c, down.c_stride, across.c_stride)},
      .output = output + (first_row * across.count + column) * output_bytes_,
      .rows = rows,
      .width = width};
}

// Where each input is dense or the same in all rows, as a bias of a few
// channels is, several rows count as one.
void Broadcast::JoinShortRows(ElementRows rows, Combine combine) const {
  constexpr int64_t kJoined = 16;
  const auto inputs = std::span(rows.inputs).first(input_count_);
  // Rows that fill no vector are slow enough to gain from a single turn.
  const int64_t least_rows = rows.width < 8 ? kJoined : 4 * kJoined;
  if (rows.width > kBufferElements / kJoined || rows.rows < least_rows ||
      std::ranges::any_of(
          inputs,
          [&](const ElementRows::Input& input) {
            return input.row_stride != 0 &&
                   (input.repeats || input.row_stride != rows.width);
          })) {
    return combine(rows);
  }
  Buffer buffers[ElementRows::kMaxInputs];
  ElementRows joined = rows;
  joined.rows /= kJoined;
  joined.width *= kJoined;
  const int64_t done = joined.rows * joined.width;
  for (int i = 0; i < input_count_; ++i) {
    if (inputs[i].row_stride != 0) {
      joined.inputs[i].row_stride = joined.width;
      inputs[i].data += done * input_bytes_[i];
    } else if (!inputs[i].repeats) {
      Repeat(inputs[i].data, rows.width * input_bytes_[i], kJoined,
             buffers[i].bytes);
      joined.inputs[i].data = buffers[i].bytes;
    }
  }
  combine(joined);
  rows.output += done * output_bytes_;
  rows.rows %= kJoined;
  combine(rows);
}

absl::Status Broadcast::Run(KernelContext& context, const Inputs& inputs,
                            std::byte* output, double element_work,
                            Combine combine) const {
  const int64_t width = loops_[0].count;
  const int64_t rows = loops_[1].count;
  if (rows == 1) {
    return ForEachPart(context, width, element_work,
                       [&](int64_t begin, int64_t size) {
                         combine(Rows(inputs, output, 0, 1, begin, size));
                       });
  }
  return ForEachPart(
      context, loops_.outer_count() * rows, element_work * width,
      [&](int64_t row, int64_t size) {
        for (const int64_t end = row + size; row < end; row += size) {
          size = std::min(end - row, rows - row % rows);
          JoinShortRows(Rows(inputs, output, row, size, 0, width), combine);
        }
      });
}

// A repeated element is written out, so that one loop serves every broadcast.
void Broadcast::RunLoop(ElementLoop loop, const ElementRows& rows) const {
  Buffer buffers[ElementRows::kMaxInputs];
  for (int64_t row = 0; row < rows.rows; ++row) {
    for (int64_t column = 0; column < rows.width; column += kBufferElements) {
      const int64_t count = std::min(kBufferElements, rows.width - column);
      Inputs parts;
      for (int i = 0; i < input_count_; ++i) {
        const ElementRows::Input& input = rows.inputs[i];
        const std::byte* start =
            input.data + row * input.row_stride * input_bytes_[i];
        parts[i] =
            input.repeats ? buffers[i].bytes : start + column * input_bytes_[i];
        if (input.repeats && column == 0 && (row == 0 || input.row_stride != 0))
          Repeat(start, input_bytes_[i], count, buffers[i].bytes);
      }
      loop(parts.data(), count,
           rows.output + (row * rows.width + column) * output_bytes_);
    }
  }
}

absl::Status Broadcast::Run(KernelContext& context, const Inputs& inputs,
                            std::byte* output, ElementLoop loop) const {
  return Run(context, inputs, output, kElementWork,
             [&](const ElementRows& rows) { RunLoop(loop, rows); });
}

}  // namespace assay::cpu
