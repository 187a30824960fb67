#include "backends/trial/comparison.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

namespace assay {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Leaves room for long sums in another order, and for another exp().
double RelativeTolerance(DataType type) {
  switch (type) {
    case DataType::kFloat64:
      return 1e-9;
    case DataType::kFloat32:
      return 1e-4;
    case DataType::kFloat16:
      return 1e-2;
    case DataType::kBfloat16:
      return 5e-2;
    default:
      return 0;
  }
}

}  // namespace

NonFinite CountNonFinite(const OwnedTensor& value) {
  NonFinite found;
  for (int64_t i = 0, count = value.number_count(); i < count; ++i) {
    const double number = value.number(i);
    found.nans += std::isnan(number) ? 1 : 0;
    found.infinities += std::isinf(number) ? 1 : 0;
  }
  return found;
}

double Difference(const OwnedTensor& a, const OwnedTensor& b) {
  if (a.dtype != b.dtype || a.dims != b.dims) return kInfinity;
  if (a.bytes == b.bytes) return 0;
  const int64_t count = a.number_count();
  if (count == 0) return kInfinity;
  double greatest = 0;
  for (int64_t i = 0; i < count; ++i) {
    const double x = a.number(i);
    const double y = b.number(i);
    if (x == y || (std::isnan(x) && std::isnan(y))) continue;
    if (!std::isfinite(x) || !std::isfinite(y)) return kInfinity;
    greatest = std::max(greatest, std::abs(x - y));
  }
  return greatest;
}

double Tolerance(const OwnedTensor& expected) {
  const double share = RelativeTolerance(expected.number_type());
  if (share == 0) return 0;
  // Devices flush numbers that are not far below this to zero.
  double largest = 1e-30;
  for (int64_t i = 0, count = expected.number_count(); i < count; ++i) {
    const double size = std::abs(expected.number(i));
    if (std::isfinite(size)) largest = std::max(largest, size);
  }
  return share * largest;
}

OwnedTensor Nudged(OwnedTensor value, int sign) {
  const double step = sign * RelativeTolerance(value.number_type()) / 8;
  if (step == 0) return value;
  std::mt19937 random;
  for (int64_t i = 0, count = value.number_count(); i < count; ++i) {
    const double factor = random() % 2 == 0 ? 1 + step : 1 - step;
    value.set_number(i, value.number(i) * factor);
  }
  return value;
}

}  // namespace assay
