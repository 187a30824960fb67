#ifndef ASSAY_BACKENDS_CPU_BROADCAST_H_
#define ASSAY_BACKENDS_CPU_BROADCAST_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/functional/function_ref.h"
#include "backends/cpu/loops.h"
#include "backends/cpu/simd/binary.h"
#include "backends/cpu/simd/elements.h"
#include "backends/kernel.h"

namespace assay::cpu {

// The loops that take up to three inputs through the output that they
// broadcast to, as rows that are as long as can be.
class Broadcast {
 public:
  using Inputs = std::array<const std::byte*, ElementRows::kMaxInputs>;
  using Combine = absl::FunctionRef<void(const ElementRows&)>;

  // Reads only shapes and types, which have 8 bits or more.
  Broadcast(std::span<const TensorView> inputs, const TensorView& output);

  // `element_work` is as for ForEachPart().
  absl::Status Run(KernelContext& context, const Inputs& inputs,
                   std::byte* output, double element_work,
                   Combine combine) const;
  absl::Status Run(KernelContext& context, const Inputs& inputs,
                   std::byte* output, ElementLoop loop) const;

 private:
  // `first_row` counts through all outer loops.
  ElementRows Rows(const Inputs& inputs, std::byte* output, int64_t first_row,
                   int64_t rows, int64_t column, int64_t width) const;
  void JoinShortRows(ElementRows rows, Combine combine) const;
  void RunLoop(ElementLoop loop, const ElementRows& rows) const;

  LoopNest loops_;
  int input_count_;
  std::array<int64_t, ElementRows::kMaxInputs> input_bytes_ = {};
  int64_t output_bytes_;
};

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_BROADCAST_H_
