#include "validator/ir/dim.h"

#include <algorithm>
#include <span>

#include "absl/strings/str_cat.h"
#include "base/saturating.h"

namespace assay {

Dim Dim::Symbol(uint16_t id) {
  Dim dim(1);
  dim.symbols_[0] = id;
  dim.symbol_count_ = 1;
  return dim;
}

Dim operator+(Dim a, Dim b) {
  if (a.is(0)) return b;
  if (b.is(0)) return a;
  if (a.is_unknown() || a.symbol_count_ != b.symbol_count_ ||
      a.symbols_ != b.symbols_)
    return {};
  a.coefficient_ = SaturatingAdd(a.coefficient_, b.coefficient_);
  return a.coefficient_ == 0 ? Dim(0) : a;
}

Dim operator-(Dim a, Dim b) { return a + b * -1; }

Dim operator*(Dim a, Dim b) {
  if (a.is(0) || b.is(0)) return 0;
  if (a.is_unknown() || b.is_unknown()) return {};
  Dim product(SaturatingMul(a.coefficient_, b.coefficient_));
  product.symbol_count_ =
      static_cast<int8_t>(a.symbol_count_ + b.symbol_count_);
  if (product.symbol_count_ > std::ssize(product.symbols_)) return {};
  std::ranges::merge(std::span(a.symbols_).first(a.symbol_count_),
                     std::span(b.symbols_).first(b.symbol_count_),
                     product.symbols_.begin());
  return product;
}

Dim FloorDiv(Dim a, Dim b) {
  if (a.is_unknown() || b.is_unknown() || b.is(0)) return {};
  // The one quotient that overflows.
  if (b.is(-1)) return a * -1;
  if (a.is_constant() && b.is_constant()) {
    const bool round_down =
        a.value() % b.value() != 0 && (a.value() < 0) != (b.value() < 0);
    return a.value() / b.value() - (round_down ? 1 : 0);
  }
  const auto dividend = std::span(a.symbols_).first(a.symbol_count_);
  const auto divisor = std::span(b.symbols_).first(b.symbol_count_);
  if (!std::ranges::includes(dividend, divisor) ||
      a.coefficient_ % b.coefficient_ != 0)
    return {};
  Dim quotient(a.coefficient_ / b.coefficient_);
  quotient.symbol_count_ =
      static_cast<int8_t>(a.symbol_count_ - b.symbol_count_);
  std::ranges::set_difference(dividend, divisor, quotient.symbols_.begin());
  return quotient;
}

Dim CeilDiv(Dim a, Dim b) { return FloorDiv(a * -1, b) * -1; }

bool ProvablyDiffer(Dim a, Dim b) {
  if (a.is_unknown() || b.is_unknown()) return false;
  if (a.is_constant() && b.is_constant()) return a.value() != b.value();
  if (b.is_constant()) std::swap(a, b);
  if (!a.is_constant() || a.is(0)) return false;
  return (a.value() < 0) != (b.coefficient_ < 0) ||
         (b.coefficient_ != -1 && a.value() % b.coefficient_ != 0);
}

Dim Merge(Dim a, Dim b) { return a.is_unknown() || b.is_constant() ? b : a; }

std::string Dim::ToString() const {
  if (is_unknown()) return "?";
  std::string text =
      is_constant() || coefficient_ != 1 ? absl::StrCat(coefficient_) : "";
  for (int i = 0; i < symbol_count_; ++i) {
    absl::StrAppend(&text, text.empty() ? "n" : "*n", symbols_[i]);
  }
  return text;
}

}  // namespace assay
