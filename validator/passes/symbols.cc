#include "validator/passes/symbols.h"

#include <algorithm>

#include "base/text.h"

namespace assay {

InputSymbols::InputSymbols(const Graph& graph) {
  for (const EntryPoint& entry : graph.entry_points) {
    for (const Port& port : entry.inputs)
      Add(graph.subgraphs[entry.subgraph].tensors[port.tensor],
          port.axis_names);
  }
}

void InputSymbols::Add(const Tensor& input,
                       const std::vector<std::string>& axis_names) {
  constexpr size_t kLongestName = 128;
  if (shapes_.contains(&input)) return;
  size_t axis = 0;
  shapes_[&input] = MapExtents(input.shape, [&](Dim dim) {
    const std::string name = axis < axis_names.size() ? axis_names[axis] : "";
    ++axis;
    if (!dim.is_unknown() || names_.size() > UINT16_MAX) return dim;
    const auto symbol = static_cast<uint16_t>(names_.size());
    names_.push_back(Escape(name.substr(0, kLongestName)));
    first_of_name_.push_back(
        name.empty() ? symbol : by_name_.emplace(name, symbol).first->second);
    has_shared_names_ = has_shared_names_ || first_of_name_.back() != symbol;
    return Dim::Symbol(symbol);
  });
}

Shape InputSymbols::ShapeOf(const Tensor& input) const {
  const auto found = shapes_.find(&input);
  return found == shapes_.end() ? input.shape : found->second;
}

Shape InputSymbols::ShapeByNames(const Tensor& input) const {
  return MapExtents(ShapeOf(input), [&](Dim dim) {
    return dim.symbols().empty()
               ? dim
               : Dim::Symbol(first_of_name_[dim.symbols()[0]]);
  });
}

std::string InputSymbols::Spell(Dim dim) const {
  const auto is_named = [&](uint16_t symbol) {
    // Inference by names takes the unused symbols for extents of its own.
    return symbol < names_.size() && !names_[symbol].empty() &&
           first_of_name_[symbol] == symbol;
  };
  if (dim.symbols().empty() || !std::ranges::all_of(dim.symbols(), is_named))
    return "";
  const ScopedSymbolNames scope(names_);
  return dim.ToString();
}

}  // namespace assay
