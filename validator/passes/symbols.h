#ifndef ASSAY_VALIDATOR_PASSES_SYMBOLS_H_
#define ASSAY_VALIDATOR_PASSES_SYMBOLS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "validator/ir/graph.h"

namespace assay {

// With what `function` makes of each extent.
template <typename Function>
Shape MapExtents(const Shape& shape, const Function& function) {
  if (!shape.has_rank()) return shape;
  Dims dims = shape.dims();
  for (Dim& dim : dims) dim = function(dim);
  return dims;
}

// Gives each extent that is unknown a symbol of its own, so that what is
// computed from it stays comparable with it.
class SymbolSource {
 public:
  explicit SymbolSource(int32_t first) : next_(first) {}

  Shape Name(const Shape& shape) {
    return MapExtents(shape, [&](Dim dim) {
      return dim.is_unknown() && next_ <= UINT16_MAX ? Dim::Symbol(next_++)
                                                     : dim;
    });
  }
  int32_t next() const { return next_; }

 private:
  int32_t next_;
};

// A symbol for each open extent of the entry points' inputs.
class InputSymbols {
 public:
  explicit InputSymbols(const Graph& graph);

  // Real files use one name for several sizes, so each axis has its own symbol.
  Shape ShapeOf(const Tensor& input) const;
  // With one symbol for all axes of one name.
  Shape ShapeByNames(const Tensor& input) const;
  bool has_shared_names() const { return has_shared_names_; }

  // For ScopedSymbolNames.
  const std::vector<std::string>& names() const { return names_; }
  // In the model's own names, or empty if it has no such form.
  std::string Spell(Dim dim) const;

 private:
  void Add(const Tensor& input, const std::vector<std::string>& axis_names);

  absl::flat_hash_map<const Tensor*, Shape> shapes_;
  // Both for each symbol.
  std::vector<std::string> names_;
  std::vector<uint16_t> first_of_name_;
  absl::flat_hash_map<std::string, uint16_t> by_name_;
  bool has_shared_names_ = false;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_PASSES_SYMBOLS_H_
