#include "validator/ir/einsum.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

namespace assay {

int CountLetters(std::string_view term) {
  return static_cast<int>(
      std::ssize(term) - std::ranges::count(term, EinsumAttributes::kEllipsis));
}

Labels AxisLabels(std::string_view term, int rank) {
  Labels labels;
  for (const char letter : term) {
    if (letter != EinsumAttributes::kEllipsis) {
      labels.push_back(letter);
      continue;
    }
    for (int label = CountLetters(term) - rank; label < 0; ++label)
      labels.push_back(label);
  }
  return labels;
}

std::vector<EinsumStep> PlanEinsum(const EinsumAttributes& terms,
                                   std::span<const Dims> inputs,
                                   int output_rank) {
  std::vector<std::set<int>> owned(inputs.size());
  std::map<int, size_t> last_use;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Labels labels =
        AxisLabels(terms.inputs[i], static_cast<int>(inputs[i].size()));
    for (size_t axis = 0; axis < labels.size(); ++axis) {
      if (inputs[i][axis].is(1)) continue;
      owned[i].insert(labels[axis]);
      last_use[labels[axis]] = i;
    }
  }
  for (const int label : AxisLabels(terms.output, output_rank))
    last_use[label] = inputs.size();

  std::vector<EinsumStep> steps(inputs.size());
  std::set<int> product;
  for (size_t i = 0; i < inputs.size(); ++i) {
    std::ranges::copy_if(
        owned[i], std::back_inserter(steps[i].factor), [&](int label) {
          return last_use[label] > i || product.contains(label);
        });
    product.merge(owned[i]);
    std::erase_if(product, [&](int label) { return last_use[label] == i; });
    steps[i].product.assign(product.begin(), product.end());
  }
  return steps;
}

}  // namespace assay
