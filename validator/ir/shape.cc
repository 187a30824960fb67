#include "validator/ir/shape.h"

#include <algorithm>

#include "base/saturating.h"

namespace assay {

bool Shape::is_static() const {
  return has_rank_ && std::ranges::all_of(dims_, &Dim::is_constant);
}

Extents Shape::extents() const {
  Extents extents(dims_.size());
  std::ranges::transform(dims_, extents.begin(), &Dim::value);
  return extents;
}

Dim Shape::ElementCount() const { return has_rank_ ? Product(dims_) : Dim(); }

std::string Shape::ToString() const {
  if (!has_rank_) return "[...]";
  std::string text = "[";
  for (const Dim& dim : dims_) {
    if (text.size() > 1) text += ',';
    text += dim.ToString();
  }
  return text + "]";
}

Dim Product(std::span<const Dim> dims) {
  Dim product = 1;
  for (const Dim& dim : dims) product = product * dim;
  return product;
}

int64_t Product(std::span<const int64_t> extents) {
  int64_t product = 1;
  for (const int64_t extent : extents) product = SaturatingMul(product, extent);
  return product;
}

bool ProvablyDiffer(const Shape& a, const Shape& b) {
  return a.has_rank() && b.has_rank() &&
         !std::ranges::equal(a.dims(), b.dims(), [](Dim x, Dim y) {
           return !ProvablyDiffer(x, y);
         });
}

Shape Join(const Shape& a, const Shape& b) {
  if (!a.has_rank() || !b.has_rank() || a.rank() != b.rank()) return {};
  Dims dims = a.dims();
  for (int axis = 0; axis < a.rank(); ++axis) {
    if (a[axis] != b[axis]) dims[axis] = Dim();
  }
  return dims;
}

}  // namespace assay
