#ifndef ASSAY_VALIDATOR_IR_SHAPE_H_
#define ASSAY_VALIDATOR_IR_SHAPE_H_

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "validator/ir/dim.h"

namespace assay {

using Dims = std::vector<Dim>;
// A shape that is fully known, as at run time.
using Extents = std::vector<int64_t>;

class Shape {
 public:
  // Of unknown rank. Note that `{}` means this and not Scalar().
  Shape() = default;
  Shape(Dims dims)  // NOLINT(google-explicit-constructor)
      : dims_(std::move(dims)), has_rank_(true) {}
  Shape(std::initializer_list<Dim> dims) : dims_(dims), has_rank_(true) {}

  static Shape Scalar() { return Dims(); }
  // With unknown extents.
  static Shape OfRank(int rank) { return Dims(rank); }
  static Shape Of(std::span<const int64_t> extents) {
    return Dims(extents.begin(), extents.end());
  }

  bool has_rank() const { return has_rank_; }
  // 0 when the rank is unknown.
  int rank() const { return static_cast<int>(dims_.size()); }
  const Dims& dims() const { return dims_; }
  Dim operator[](int axis) const { return dims_[axis]; }

  bool is_static() const;
  // Requires is_static().
  Extents extents() const;
  Dim ElementCount() const;

  friend bool operator==(const Shape&, const Shape&) = default;

  // "[1,n0,?]", or "[...]" for an unknown rank. absl::StrFormat prints this for
  // %s.
  std::string ToString() const;

 private:
  Dims dims_;
  bool has_rank_ = false;
};

// Both saturate.
Dim Product(std::span<const Dim> dims);
int64_t Product(std::span<const int64_t> extents);

bool ProvablyDiffer(const Shape& a, const Shape& b);
// What holds of a tensor that has one shape or the other.
Shape Join(const Shape& a, const Shape& b);

inline absl::FormatConvertResult<absl::FormatConversionCharSet::kString>
AbslFormatConvert(const Shape& shape,
                  const absl::FormatConversionSpec& /*spec*/,
                  absl::FormatSink* sink) {
  sink->Append(shape.ToString());
  return {true};
}

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_SHAPE_H_
