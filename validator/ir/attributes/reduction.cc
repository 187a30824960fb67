#include "validator/ir/attributes/reduction.h"

#include "validator/ir/elements.h"

namespace assay {

std::vector<bool> ConstantReducedAxes(const NodeView& node) {
  const int rank = node.input(0).shape.rank();
  const Tensor& axes = node.input(1);
  const int64_t count = axes.shape.ElementCount().value();
  std::vector<bool> reduced(
      rank, count == 0 && node.attrs<ReduceAttributes>().all_by_default);
  for (int64_t i = 0; rank > 0 && i < count; ++i) {
    reduced[(LoadInteger(axes.dtype, axes.data.data(), i) + rank) % rank] =
        true;
  }
  return reduced;
}

}  // namespace assay
