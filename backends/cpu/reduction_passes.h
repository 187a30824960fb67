#ifndef ASSAY_BACKENDS_CPU_REDUCTION_PASSES_H_
#define ASSAY_BACKENDS_CPU_REDUCTION_PASSES_H_

#include <cstddef>
#include <utility>
#include <vector>

#include "backends/cpu/simd/statistics.h"
#include "backends/cpu/tasks.h"
#include "backends/kernel.h"

namespace assay::cpu {

// The base of a kReduce layer that takes one pass for each run of neighbouring
// axes, the innermost first. The axes are constant.
class ReductionInPasses {
 public:
  using Plan = std::vector<LineBlock>;

  static Plan MakePlan(const Operands& operands, int threads);
  static size_t ScratchBytes(const Operands& operands);

 protected:
  // `fold(is_first_pass, lines, from, to)` reduces each line to one element.
  template <typename T, typename FoldLines>
  static absl::Status RunPasses(const Plan& passes, KernelContext& context,
                                const FoldLines& fold) {
    const T* from = context.input(0).as<const T>();
    T* spare = context.scratch().as<T>();
    for (const LineBlock& pass : passes) {
      T* to = &pass == &passes.back()
                  ? context.output().as<T>()
                  : std::exchange(spare, spare + pass.outer * pass.inner);
      const int64_t size = pass.length * pass.inner;
      RETURN_IF_ERROR(
          ForEachPart(context, pass.outer, kElementWork * size,
                      [&](int64_t first, int64_t count) {
                        fold(&pass == &passes.front(),
                             LineBlock{count, pass.length, pass.inner},
                             from + first * size, to + first * pass.inner);
                      }));
      from = to;
    }
    return absl::OkStatus();
  }
};

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_REDUCTION_PASSES_H_
