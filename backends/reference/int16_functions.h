#ifndef ASSAY_BACKENDS_REFERENCE_INT16_FUNCTIONS_H_
#define ASSAY_BACKENDS_REFERENCE_INT16_FUNCTIONS_H_

// Functions of int16, which TFLite defines by interpolating in tables.

#include <array>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "validator/ir/quantization.h"

namespace assay::reference {

// Any function, as 512 straight pieces. It ignores the output's zero point.
class Int16Table {
 public:
  Int16Table(absl::FunctionRef<float(float)> function,
             const Quantization& input, const Quantization& output);
  // Worked out in double, for inputs from `first` to `last` and results in
  // steps of 2^-15.
  Int16Table(absl::FunctionRef<double(double)> function, double first,
             double last);

  int32_t operator()(int32_t x) const;

 private:
  static constexpr int kPieces = 512;

  template <typename Real>
  void Fit(absl::FunctionRef<Real(Real)> function, Real first, Real last,
           Real gain);

  std::array<int16_t, kPieces + 1> knots_;
};

// The LOGISTIC and TANH operators. Results are in steps of 2^-15.
class Int16Sigmoid {
 public:
  static Int16Sigmoid Logistic(float input_scale) {
    return {input_scale, false};
  }
  static Int16Sigmoid Tanh(float input_scale) { return {input_scale, true}; }

  int32_t operator()(int32_t x) const;

 private:
  Int16Sigmoid(float input_scale, bool tanh);

  bool tanh_;
  // Takes an input to steps of 1 / (3 * 4096).
  int64_t multiplier_;
  int shift_ = 0;
};

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_INT16_FUNCTIONS_H_
