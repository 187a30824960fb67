#ifndef ASSAY_BACKENDS_CPU_SIMD_SUM_STORE_H_
#define ASSAY_BACKENDS_CPU_SIMD_SUM_STORE_H_

#include <cstdint>
#include <limits>

namespace assay::cpu {

struct Requantization;

// Where a microkernel puts a matrix of sums, and what it does to them while
// they are still in registers. Strides are in elements.
struct SumStore {
  // The same from a later row and column on.
  SumStore From(int64_t row, int64_t column) const {
    SumStore rest = *this;
    const int64_t element_bytes = requantization != nullptr ? 1 : 4;
    rest.output =
        static_cast<char*>(output) + (row * stride + column) * element_bytes;
    if (residual != nullptr) rest.residual += row * residual_stride + column;
    rest.first_channel += column;
    return rest;
  }

  // Of the sums' type, or bytes with a `requantization`.
  void* output;
  int64_t stride;

  // Floats get their element of the residual added, if there is one, and are
  // then clamped.
  const float* residual = nullptr;
  int64_t residual_stride = 0;
  float min = -std::numeric_limits<float>::infinity();
  float max = std::numeric_limits<float>::infinity();

  // For integers. Its method is not kGeneral.
  const Requantization* requantization = nullptr;
  int64_t first_channel = 0;
};

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_SIMD_SUM_STORE_H_
