#ifndef ASSAY_BACKENDS_CPU_PACKED_FILTER_H_
#define ASSAY_BACKENDS_CPU_PACKED_FILTER_H_

#include <cstdint>
#include <span>
#include <vector>

#include "backends/cpu/memory.h"
#include "backends/cpu/simd/gemm.h"
#include "backends/cpu/staging.h"
#include "backends/cpu/weights.h"
#include "backends/reference/quantized_math.h"

namespace assay::cpu {

// A few output channels of one group.
struct Panel {
  int64_t first_column;
  int64_t columns;
  // In bytes: of the group within a staged pixel, and of the packed weights.
  int64_t input_offset;
  int64_t weights_offset;
};

// Weights and biases in the order in which Gemm() reads them.
class PackedFilter {
 public:
  // With `joins_taps`, each row of the filter is one run, which keeps the
  // microkernel busy when channels are few. `input_offset` is what staged 8-bit
  // inputs hold for a real 0 if they are not widened.
  PackedFilter(Target target, const Weights& weights, bool joins_taps,
               int32_t input_offset);

  Word word() const { return word_; }

  int64_t bytes() const { return data_.size(); }
  const std::vector<Panel>& panels() const { return panels_; }
  // Of one output pixel, for ThreadsFor().
  double work() const { return work_; }

  Adjacent adjacent() const {
    return taps_per_run_ > 1 ? Adjacent::kTaps : Adjacent::kOutputs;
  }
  // The offset of each run.
  std::vector<int64_t> Runs(const Staging& staging) const;

  // As in GemmTask.
  struct Input {
    const std::byte* data;
    std::span<const int64_t> rows;
    std::span<const int64_t> runs;
  };
  // `sums` starts at the first column of `panels`, which follow each other.
  void Multiply(std::span<const Panel> panels, const Input& input,
                std::byte* sums, int64_t stride,
                reference::FloatRange clamp) const;

 private:
  template <typename Element>
  void Pack(const Weights& weights, const Panel& panel, int64_t width,
            int32_t input_offset);

  Target target_;
  Word word_;
  int64_t filter_width_;
  int64_t taps_per_run_;
  int64_t runs_;
  int64_t run_words_;
  double work_;
  std::vector<Panel> panels_;
  AlignedBytes data_;
};

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_PACKED_FILTER_H_
