#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_LINEAR_ALGEBRA_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_LINEAR_ALGEBRA_H_

#include <string>
#include <vector>

namespace assay {

// kEinsum: (inputs...) -> output, all of one type. Multiplies the inputs and
// sums over each label that the output lacks. A label twice in one input takes
// a diagonal. Between inputs, an extent of 1 broadcasts.
//
// A term has a letter for each axis, and at most one kEllipsis for any number
// of axes. Those of different inputs are matched from the last. The output's
// letters are distinct, and each is in some input.
struct EinsumAttributes {
  static constexpr char kEllipsis = '.';

  // One for each input.
  std::vector<std::string> inputs;
  std::string output;
};

// kDeterminant: (input [..., n, n]) -> output [...].

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_LINEAR_ALGEBRA_H_
