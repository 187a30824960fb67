#ifndef ASSAY_BACKENDS_CPU_PACKED_FILTER_H_
#define ASSAY_BACKENDS_CPU_PACKED_FILTER_H_

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "backends/cpu/arithmetic.h"
#include "backends/cpu/memory.h"
#include "backends/cpu/simd/gemm.h"
#include "backends/cpu/staging.h"
#include "backends/cpu/weights.h"

namespace assay::cpu {

// So much stays in the second-level cache.
inline constexpr int64_t kCachedBytes = 640 << 10;

// What goes with `count` of a tensor's `total` equal parts from `first` on, as
// far as there are any.
ByteSpan PartsOf(const TensorView& tensor, int64_t first, int64_t count,
                 int64_t total);

// A few output channels of one group.
struct Panel {
  int64_t first_column;
  int64_t columns;
  // With the padding.
  int64_t width;
  // In bytes: of the group within a staged pixel, and of the packed weights.
  int64_t input_offset;
  int64_t weights_offset;
  // Where the spills of its first and second vector start, and where they end.
  std::array<uint32_t, 3> spills;
};

// Weights and biases in the order in which Gemm() reads them.
class PackedFilter {
 public:
  // With `joins_taps`, each row of the filter is one run, which keeps the
  // microkernel busy when channels are few.
  PackedFilter(Target target, const Weights& weights,
               const Arithmetic::Traits& traits, bool joins_taps);

  Word word() const { return word_; }

  int64_t bytes() const { return data_.size(); }
  const std::vector<Panel>& panels() const { return panels_; }
  // Of one output pixel, for ThreadsFor().
  double work() const { return work_; }

  StagedForm form() const {
    return {word_, taps_per_run_ > 1 ? Adjacent::kTaps : Adjacent::kOutputs};
  }
  // No pixel ends inside a word.
  bool has_whole_words() const { return has_whole_words_; }
  // The offset of each run.
  std::vector<int64_t> Runs(const Staging& staging) const;

  // As in GemmTask.
  struct Input {
    const std::byte* data;
    std::span<const int64_t> rows;
    std::span<const int64_t> runs;
    // If it is empty, each panel fetches the next instead.
    Upcoming upcoming;
    // For floats, `runs` may be only some of the filter's: those from this one
    // on.
    int64_t first_run = 0;
    bool adds_biases = true;
  };
  // `store` starts at the first column of `panels`, which are part of panels().
  void Multiply(std::span<const Panel> panels, const Input& input,
                const SumStore& store) const;

 private:
  Upcoming UpcomingFor(const Panel& panel, std::span<const Panel> panels,
                       const Input& input) const;
  template <typename Element>
  void Pack(const Weights& weights, const Panel& panel, int32_t input_offset);
  // Calls `put(run, k, index)` for each weight of an output, where `k` counts
  // the run's elements.
  template <typename Put>
  void ForEachWeight(const Weights& weights, int64_t output,
                     const Put& put) const;
  // The quads of the vector that starts at `first` of the panel's columns.
  void PackWithSpills(const Weights& weights, const Panel& panel, int64_t first,
                      int32_t input_offset, std::vector<Spill>& spills);

  Target target_;
  Word word_;
  Sizes sizes_;
  int64_t taps_per_run_;
  int64_t runs_;
  int64_t run_words_;
  bool has_whole_words_;
  // A panel has one column after the other, for DotProducts().
  bool has_dense_columns_;
  int64_t full_columns_;
  double work_;
  std::vector<Panel> panels_;
  AlignedBytes data_;
  AlignedBytes spills_;
};

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_PACKED_FILTER_H_
