#include "backends/cpu/reduction_passes.h"

#include <span>

#include "backends/reference/copy.h"
#include "validator/ir/attributes/reduction.h"
#include "validator/ir/movement_geometry.h"

namespace assay::cpu {

ReductionInPasses::Plan ReductionInPasses::MakePlan(const Operands& operands,
                                                    int /*threads*/) {
  const Extents& dims = operands.input(0).dims;
  const std::vector<int64_t> axes = reference::LoadIntegers(operands.input(1));
  std::vector<bool> reduced(
      dims.size(),
      axes.empty() && operands.attrs<ReduceAttributes>().all_by_default);
  for (size_t i = 0; i < axes.size() && !dims.empty(); ++i)
    reduced[AxisFromFront(axes[i], std::ssize(dims))] = true;
  Plan passes;
  int64_t inner = 1;
  for (size_t axis = dims.size(); axis-- > 0;) {
    if (dims[axis] == 1) continue;
    if (!reduced[axis]) {
      inner *= dims[axis];
      continue;
    }
    if (passes.empty() || passes.back().inner != inner)
      passes.push_back({.length = 1, .inner = inner});
    passes.back().length *= dims[axis];
    passes.back().outer = Product(std::span(dims).first(axis));
  }
  if (passes.empty()) passes.push_back({1, 1, inner});
  return passes;
}

size_t ReductionInPasses::ScratchBytes(const Operands& operands) {
  const Plan passes = MakePlan(operands, 1);
  int64_t count = 0;
  for (size_t i = 0; i + 1 < passes.size(); ++i)
    count += passes[i].outer * passes[i].inner;
  return ByteSize(operands.output().dtype, count);
}

}  // namespace assay::cpu
