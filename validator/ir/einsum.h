#ifndef ASSAY_VALIDATOR_IR_EINSUM_H_
#define ASSAY_VALIDATOR_IR_EINSUM_H_

#include <span>
#include <string_view>
#include <vector>

#include "validator/ir/attributes/linear_algebra.h"
#include "validator/ir/shape.h"

namespace assay {

// A letter's code, or for the axes of an ellipsis ..., -2, -1.
using Labels = std::vector<int>;

int CountLetters(std::string_view term);

// One for each axis. `rank` fits the term.
Labels AxisLabels(std::string_view term, int rank);

// Takes one more input into the product of those before it. A label is summed
// over as soon as nothing later has it. The lists ascend, and leave out axes
// of extent 1, which only broadcast.
struct EinsumStep {
  // What remains of the input once the labels that it alone has are summed.
  Labels factor;
  // What remains of the product.
  Labels product;
};

// One step for each input. The ranks fit the terms.
std::vector<EinsumStep> PlanEinsum(const EinsumAttributes& terms,
                                   std::span<const Dims> inputs,
                                   int output_rank);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_EINSUM_H_
