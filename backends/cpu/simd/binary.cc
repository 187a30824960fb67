#include "backends/cpu/simd/binary.h"

#include <cmath>
#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/simd/binary.cc"
#include "hwy/foreach_target.h"
// Only after foreach_target.h.
#include "backends/cpu/simd/fixed_point-inl.h"
#include "backends/cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {
namespace {

// Stores `step(a, b)` for each vector of D.
template <class D, class Step>
HWY_INLINE void ForEachPair(const ElementRows rows, const Step& step) {
  using T = hn::TFromD<D>;
  const D d;
  const ElementRows::Input first = rows.inputs[0];
  const ElementRows::Input second = rows.inputs[1];
  for (int64_t row = 0; row < rows.rows; ++row) {
    const T* a =
        reinterpret_cast<const T*>(first.data) + row * first.row_stride;
    const T* b =
        reinterpret_cast<const T*>(second.data) + row * second.row_stride;
    T* output = reinterpret_cast<T*>(rows.output) + row * rows.width;
    ForEachVector<kLanesOf<D>>(
        rows.width,
        [&](auto access, int64_t i) HWY_ATTR __attribute__((always_inline)) {
          access.Store(
              step(first.repeats ? hn::Set(d, *a) : access.Load(d, a + i),
                   second.repeats ? hn::Set(d, *b) : access.Load(d, b + i)),
              d, output + i);
        });
  }
}

void CombineFloatRows(BinaryFunction function, reference::FloatRange clamp,
                      const ElementRows& rows) {
  using V = FloatVector;
  const Floats d;
  const auto apply = [&](auto combine) HWY_ATTR {
    ForEachPair<Floats>(rows, [=](V a, V b) HWY_ATTR {
      return Limit(combine(a, b), hn::Set(d, clamp.min), hn::Set(d, clamp.max));
    });
  };
  switch (function) {
    case BinaryFunction::kAdd:
      return apply([](V a, V b) HWY_ATTR { return a + b; });
    case BinaryFunction::kSub:
      return apply([](V a, V b) HWY_ATTR { return a - b; });
    case BinaryFunction::kMul:
      return apply([](V a, V b) HWY_ATTR { return a * b; });
    case BinaryFunction::kDiv:
      return apply([](V a, V b) HWY_ATTR { return a / b; });
    case BinaryFunction::kMaximum:
      return apply([](V a, V b) HWY_ATTR { return Greater(b, a); });
    case BinaryFunction::kMinimum:
      return apply([](V a, V b) HWY_ATTR { return Lesser(b, a); });
    case BinaryFunction::kSquaredDifference:
      return apply([](V a, V b) HWY_ATTR { return (a - b) * (a - b); });
    default:
      return apply([d](V a, V b) HWY_ATTR {
        return hn::IfThenElse(hn::Ge(a, hn::Zero(d)), a, a * b);
      });
  }
}

using ByteVector = hn::Vec<Bytes>;

HWY_INLINE Rescaler RescalerFor(reference::Multiplier multiplier,
                                int left_shift = 0) {
  return {hn::Set(Ints(), multiplier.mantissa),
          hn::Set(Ints(), multiplier.shift), left_shift};
}

// The four quarters of `bytes`, flipped.
HWY_INLINE Quarters Widen(ByteVector bytes, ByteEncoding encoding) {
  const auto flipped = hn::Xor(bytes, hn::Set(Bytes(), encoding.flip));
  const hn::Half<Bytes> half;
  const hn::Vec<hn::Half<Bytes>> halves[] = {hn::LowerHalf(half, flipped),
                                             hn::UpperHalf(half, flipped)};
  Quarters values;
  ASSAY_UNROLLED
  for (int v = 0; v < 4; ++v) {
    values[v] = hn::PromoteTo(
        Ints(), v % 2 == 0 ? hn::LowerHalf(NarrowBytes(), halves[v / 2])
                           : hn::UpperHalf(NarrowBytes(), halves[v / 2]));
  }
  return values;
}

HWY_NOINLINE ByteVector CombineExactly(const ByteArithmetic& how,
                                       ByteVector a_bytes, ByteVector b_bytes) {
  const Rescaler align_a = RescalerFor(how.a.multiplier, how.a.left_shift);
  const Rescaler align_b = RescalerFor(how.b.multiplier, how.b.left_shift);
  const Rescaler rescale = RescalerFor(how.multiplier);
  Quarters values = Widen(a_bytes, how.a.encoding);
  const Quarters others = Widen(b_bytes, how.b.encoding);
  for (int v = 0; v < 4; ++v) {
    const IntVector a = values[v] - hn::Set(Ints(), how.a.encoding.zero_point);
    const IntVector b = others[v] - hn::Set(Ints(), how.b.encoding.zero_point);
    values[v] = rescale(how.function == BinaryFunction::kMul ? a * b
                        : how.function == BinaryFunction::kSub
                            ? align_a(a) - align_b(b)
                            : align_a(a) + align_b(b));
  }
  return Narrower(how.range)(values);
}

// The reference rounds a sum six times, and a product twice. Those roundings
// decide the result only where it lies next to a half. Elsewhere an estimate in
// float does: one that is within `safe_distance` of a whole number.

float SafeDistance(double error) { return static_cast<float>(0.5 - error); }

double ToReal(reference::Multiplier multiplier, int left_shift = 0) {
  return std::ldexp(multiplier.mantissa, multiplier.shift + left_shift - 31);
}

struct SumEstimate {
  explicit SumEstimate(const ByteArithmetic& how) {
    const double last = ToReal(how.multiplier);
    const double first = last * ToReal(how.a.multiplier, how.a.left_shift);
    double second = last * ToReal(how.b.multiplier, how.b.left_shift);
    // Each rescaling errs by up to one unit of the sum. The rest bounds the
    // error of float on inputs of up to 255.
    safe_distance =
        SafeDistance(3 * last + std::ldexp(255 * (first + second), -21));
    if (how.function == BinaryFunction::kSub) second = -second;
    a_factor = first;
    b_factor = second;
    offset =
        -first * how.a.encoding.zero_point - second * how.b.encoding.zero_point;
  }

  HWY_INLINE FloatVector operator()(FloatVector a, FloatVector b) const {
    const Floats d;
    return hn::MulAdd(a, hn::Set(d, a_factor),
                      hn::MulAdd(b, hn::Set(d, b_factor), hn::Set(d, offset)));
  }

  float a_factor;
  float b_factor;
  float offset;
  float safe_distance;
};

struct ProductEstimate {
  // Results past 512 saturate, however they are rounded. A left shift may wrap.
  explicit ProductEstimate(const ByteArithmetic& how)
      : a_zero(how.a.encoding.zero_point),
        b_zero(how.b.encoding.zero_point),
        factor(ToReal(how.multiplier)),
        nudge(how.multiplier.shift < 0
                  ? std::ldexp(1.F, how.multiplier.shift - 1)
                  : 0),
        safe_distance(
            how.multiplier.shift > 0 ? 0 : SafeDistance(std::ldexp(512, -22))) {
  }

  HWY_INLINE FloatVector operator()(FloatVector a, FloatVector b) const {
    const Floats d;
    const FloatVector product =
        (a - hn::Set(d, a_zero)) * (b - hn::Set(d, b_zero));
    return hn::MulAdd(product, hn::Set(d, factor),
                      hn::CopySignToAbs(hn::Set(d, nudge), product));
  }

  float a_zero;
  float b_zero;
  float factor;
  // What rounding twice adds, away from 0.
  float nudge;
  float safe_distance;
};

// Of a number below 2^22. Raises `distance` to how far that moved it.
HWY_INLINE IntVector RoundAndMeasure(FloatVector real, FloatVector& distance) {
#if HWY_TARGET == HWY_AVX3
  constexpr int kLargerMagnitude = 0b1011;
  distance.raw = _mm512_range_ps(distance.raw, _mm512_reduce_ps(real.raw, 0),
                                 kLargerMagnitude);
  return {_mm512_cvtps_epi32(real.raw)};
#else
  // Adding this rounds a number, and leaves it in the lowest bits.
  const FloatVector magic = hn::Set(Floats(), 3 << 22);
  const FloatVector shifted = real + magic;
  distance = hn::Max(distance, hn::Abs(real - (shifted - magic)));
  return hn::BitCast(Ints(), shifted) - hn::BitCast(Ints(), magic);
#endif
}

template <class Estimate>
void EstimateRows(const ByteArithmetic& how, const ElementRows& rows) {
  const Floats d;
  const Estimate estimate(how);
  const Narrower narrow(how.range);
  const ByteEncoding a_encoding = how.a.encoding;
  const ByteEncoding b_encoding = how.b.encoding;
  ForEachPair<Bytes>(rows, [&](ByteVector a, ByteVector b) ASSAY_INLINED {
    Quarters values = Widen(a, a_encoding);
    const Quarters others = Widen(b, b_encoding);
    FloatVector distance = hn::Zero(d);
    ASSAY_UNROLLED
    for (int v = 0; v < 4; ++v) {
      values[v] = RoundAndMeasure(
          estimate(hn::ConvertTo(d, values[v]), hn::ConvertTo(d, others[v])),
          distance);
    }
    return HWY_LIKELY(
               hn::AllTrue(d, distance < hn::Set(d, estimate.safe_distance)))
               ? narrow(values)
               : CombineExactly(how, a, b);
  });
}

void CombineByteRows(const ByteArithmetic& how, const ElementRows& rows) {
  how.function == BinaryFunction::kMul
      ? EstimateRows<ProductEstimate>(how, rows)
      : EstimateRows<SumEstimate>(how, rows);
}

// `combine(a, b)` goes from stored values to the result less its zero point.
template <class Combine>
HWY_INLINE void CombineStored(DataType type, reference::QuantizedResult result,
                              const ElementRows& rows, const Combine& combine) {
  const Ints d;
  const IntVector zero_point = hn::Set(d, result.zero_point);
  const IntVector least = hn::Set(d, result.range.min - result.zero_point);
  const IntVector most = hn::Set(d, result.range.max - result.zero_point);
  const auto run = [&](auto element) HWY_ATTR {
    using Stored = hn::Rebind<decltype(element), Ints>;
    ForEachPair<Stored>(rows, [&](auto a, auto b) ASSAY_INLINED {
      return hn::DemoteTo(
          Stored(), hn::Clamp(combine(hn::PromoteTo(d, a), hn::PromoteTo(d, b)),
                              least, most) +
                        zero_point);
    });
  };
  if (type == DataType::kInt16) return run(int16_t());
  if (type == DataType::kInt8) return run(int8_t());
  run(uint8_t());
}

void CombineSums(DataType type, const reference::QuantizedSum& sum,
                 const ElementRows& rows) {
  const reference::QuantizedSum how = sum;
  const Rescaler align_a = RescalerFor(how.a.multiplier, how.a.left_shift);
  const Rescaler align_b = RescalerFor(how.b.multiplier, how.b.left_shift);
  const Rescaler rescale = RescalerFor(how.multiplier);
  CombineStored(type, how.result, rows,
                [&](IntVector a, IntVector b) ASSAY_INLINED {
                  a = align_a(a - hn::Set(Ints(), how.a.zero_point));
                  b = align_b(b - hn::Set(Ints(), how.b.zero_point));
                  const IntVector total = how.subtracts ? a - b : a + b;
                  return rescale(how.squares ? total * total : total);
                });
}

void CombineProducts(DataType type, const reference::QuantizedProduct& product,
                     bool is_prelu, const ElementRows& rows) {
  const reference::QuantizedProduct how = product;
  const Rescaler rescale = RescalerFor(how.multiplier);
  const Rescaler alone = RescalerFor(how.a_alone);
  CombineStored(
      type, how.result, rows, [&](IntVector a, IntVector b) ASSAY_INLINED {
        a -= hn::Set(Ints(), how.a_zero_point);
        const IntVector result =
            rescale(a * (b - hn::Set(Ints(), how.b_zero_point)));
        return is_prelu ? hn::IfThenElse(a < hn::Zero(Ints()), result, alone(a))
                        : result;
      });
}

}  // namespace
}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::cpu {

bool CanCombineFloats(BinaryFunction function) {
  using enum BinaryFunction;
  return function == kAdd || function == kSub || function == kMul ||
         function == kDiv || function == kMaximum || function == kMinimum ||
         function == kSquaredDifference || function == kPrelu;
}

void CombineFloats(Target target, BinaryFunction function,
                   reference::FloatRange clamp, const ElementRows& rows) {
  ASSAY_FOR_TARGET(target, CombineFloatRows)(function, clamp, rows);
}

void CombineBytes(Target target, const ByteArithmetic& how,
                  const ElementRows& rows) {
  ASSAY_FOR_TARGET(target, CombineByteRows)(how, rows);
}

void CombineScaled(Target target, DataType type,
                   const reference::QuantizedSum& how,
                   const ElementRows& rows) {
  ASSAY_FOR_TARGET(target, CombineSums)(type, how, rows);
}

void CombineScaled(Target target, DataType type,
                   const reference::QuantizedProduct& how, bool is_prelu,
                   const ElementRows& rows) {
  ASSAY_FOR_TARGET(target, CombineProducts)(type, how, is_prelu, rows);
}

}  // namespace assay::cpu
#endif
