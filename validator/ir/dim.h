#ifndef ASSAY_VALIDATOR_IR_DIM_H_
#define ASSAY_VALIDATOR_IR_DIM_H_

#include <array>
#include <cstdint>
#include <span>
#include <string>

#include "absl/strings/str_format.h"

namespace assay {

// An extent, or an element of a small integer tensor: a constant, a coefficient
// times up to three symbols, or unknown. Symbols stand for extents that the
// request chooses, so they are never negative. Arithmetic saturates, and gives
// an unknown where the result has no such form.
class Dim {
 public:
  // Unknown.
  constexpr Dim() = default;
  constexpr Dim(int64_t value)  // NOLINT(google-explicit-constructor)
      : coefficient_(value), symbol_count_(0) {}
  static Dim Symbol(uint16_t id);

  bool is_constant() const { return symbol_count_ == 0; }
  bool is_unknown() const { return symbol_count_ < 0; }
  // Requires is_constant().
  int64_t value() const { return coefficient_; }
  int64_t value_or(int64_t otherwise) const {
    return is_constant() ? coefficient_ : otherwise;
  }
  bool is(int64_t constant) const {
    return is_constant() && coefficient_ == constant;
  }

  // Ascending, and repeated for a power.
  std::span<const uint16_t> symbols() const {
    return std::span(symbols_).first(is_unknown() ? 0 : symbol_count_);
  }

  // The same expression. To compare values, see ProvablyDiffer and
  // ProvablyEqual.
  friend bool operator==(const Dim&, const Dim&) = default;

  friend Dim operator+(Dim a, Dim b);
  friend Dim operator-(Dim a, Dim b);
  friend Dim operator*(Dim a, Dim b);
  // Unknown when `b` is 0.
  friend Dim FloorDiv(Dim a, Dim b);
  friend Dim CeilDiv(Dim a, Dim b);
  // No choice of the symbols makes the two equal, unless it makes both 0: 2*n0
  // differs from 3*n0.
  friend bool ProvablyDiffer(Dim a, Dim b);

  // "12", "3*n0", "3*batch" or "?". absl::StrFormat prints this for %s.
  std::string ToString() const;

 private:
  int64_t coefficient_ = 0;
  // Ascending, then zeros.
  std::array<uint16_t, 3> symbols_ = {};
  int8_t symbol_count_ = -1;
};

inline bool ProvablyEqual(Dim a, Dim b) { return !a.is_unknown() && a == b; }

// Unknown if `dim` may be a saturated result, where a kernel would wrap around.
Dim Unsaturated(Dim dim);

// While it lives, this thread prints symbol i as names[i], unless that is
// empty. So a message that holds a shape speaks in the model's own terms.
class ScopedSymbolNames {
 public:
  explicit ScopedSymbolNames(std::span<const std::string> names);
  ScopedSymbolNames(const ScopedSymbolNames&) = delete;
  ScopedSymbolNames& operator=(const ScopedSymbolNames&) = delete;
  ~ScopedSymbolNames();

 private:
  std::span<const std::string> outer_;
};

// The better known of two descriptions of one extent.
Dim Merge(Dim a, Dim b);

inline absl::FormatConvertResult<absl::FormatConversionCharSet::kString>
AbslFormatConvert(const Dim& dim, const absl::FormatConversionSpec& /*spec*/,
                  absl::FormatSink* sink) {
  sink->Append(dim.ToString());
  return {true};
}

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_DIM_H_
