#ifndef ASSAY_BACKENDS_CPU_BYTES_H_
#define ASSAY_BACKENDS_CPU_BYTES_H_

#include <span>

#include "backends/cpu/simd/requantize.h"
#include "backends/reference/quantized_math.h"
#include "validator/ir/attributes/activation.h"
#include "validator/ir/graph.h"

namespace assay::cpu {

// An int8 or uint8 tensor with one scale, which is not 0.
bool IsPlainBytes(const Tensor& tensor);

// Both are of a tensor that IsPlainBytes().
ByteEncoding EncodingOf(const Tensor& tensor);
ByteRange RangeOf(const Tensor& tensor, Activation activation);

// With a multiplier for each channel, or one for all.
Requantization MakeRequantization(
    std::span<const reference::Multiplier> multipliers, ByteRange range);
Requantization MakeRequantization(std::span<const float> scales,
                                  ByteRange range);

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_BYTES_H_
