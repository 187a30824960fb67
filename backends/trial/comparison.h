#ifndef ASSAY_BACKENDS_TRIAL_COMPARISON_H_
#define ASSAY_BACKENDS_TRIAL_COMPARISON_H_

#include <cstdint>

#include "backends/trial/owned_tensor.h"

namespace assay {

struct NonFinite {
  int64_t nans = 0;
  int64_t infinities = 0;

  bool any() const { return nans > 0 || infinities > 0; }
};

NonFinite CountNonFinite(const OwnedTensor& value);

// The greatest between two elements in one place. Infinite if the two differ in
// shape, in text, or in where they hold NaN and infinity.
double Difference(const OwnedTensor& a, const OwnedTensor& b);

// The difference from `expected` that one operator's rounding explains: a share
// of its largest element, and none for integers.
double Tolerance(const OwnedTensor& expected);

// With each float moved up or down by somewhat more than rounding would. The
// directions are the same each time, and reversed for a `sign` of -1.
OwnedTensor Nudged(OwnedTensor value, int sign);

}  // namespace assay

#endif  // ASSAY_BACKENDS_TRIAL_COMPARISON_H_
