#ifndef ASSAY_BACKENDS_CPU_OPERAND_VALUES_H_
#define ASSAY_BACKENDS_CPU_OPERAND_VALUES_H_

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "backends/kernel.h"
#include "base/bytes.h"

namespace assay::cpu {

// The values of computed inputs that a plan was made for. The runtime binds a
// kernel anew only when shapes change.
class OperandValues {
 public:
  // Does nothing for a constant, or an absent input.
  void Remember(const Operands& operands, int input) {
    if (operands.has_input(input) &&
        !operands.node().input(input).is_constant()) {
      const TensorView& view = operands.input(input);
      values_.emplace_back(input, AsText({view.data, view.byte_size()}));
    }
  }

  bool Match(const Operands& operands) const {
    return std::ranges::all_of(values_, [&](const auto& value) {
      const auto& [input, bytes] = value;
      return bytes == AsText({operands.input(input).data, bytes.size()});
    });
  }

 private:
  std::vector<std::pair<int, std::string>> values_;
};

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_OPERAND_VALUES_H_
