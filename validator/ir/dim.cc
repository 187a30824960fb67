#include "validator/ir/dim.h"

#include <algorithm>
#include <span>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/saturating.h"

namespace assay {
namespace {

thread_local std::span<const std::string> symbol_names;

}  // namespace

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
  std::ranges::merge(a.symbols(), b.symbols(), product.symbols_.begin());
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
  const auto dividend = a.symbols();
  const auto divisor = b.symbols();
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
  if (std::ranges::equal(a.symbols(), b.symbols()))
    return a.coefficient_ != b.coefficient_;
  if (b.is_constant()) std::swap(a, b);
  if (!a.is_constant() || a.is(0)) return false;
  return (a.value() < 0) != (b.coefficient_ < 0) ||
         (b.coefficient_ != -1 && a.value() % b.coefficient_ != 0);
}

Dim Unsaturated(Dim dim) {
  return dim.value_or(0) >= kSaturated || dim.value_or(0) <= -kSaturated ? Dim()
                                                                         : dim;
}

ScopedSymbolNames::ScopedSymbolNames(std::span<const std::string> names)
    : outer_(std::exchange(symbol_names, names)) {}

ScopedSymbolNames::~ScopedSymbolNames() { symbol_names = outer_; }

Dim Merge(Dim a, Dim b) { return a.is_unknown() || b.is_constant() ? b : a; }

std::string Dim::ToString() const {
  if (is_unknown()) return "?";
  std::string text =
      is_constant() || coefficient_ != 1 ? absl::StrCat(coefficient_) : "";
  for (const uint16_t id : symbols()) {
    const bool named = id < symbol_names.size() && !symbol_names[id].empty();
    absl::StrAppend(&text, text.empty() ? "" : "*",
                    named ? symbol_names[id] : absl::StrCat("n", id));
  }
  return text;
}

}  // namespace assay
