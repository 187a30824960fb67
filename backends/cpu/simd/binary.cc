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

// The four quarters of `bytes`, less their zero point.
HWY_INLINE void Widen(ByteVector bytes, ByteEncoding encoding,
                      Quarters& values) {
  const auto flipped = hn::Xor(bytes, hn::Set(Bytes(), encoding.flip));
  const hn::Half<Bytes> half;
  const hn::Vec<hn::Half<Bytes>> halves[] = {hn::LowerHalf(half, flipped),
                                             hn::UpperHalf(half, flipped)};
  ASSAY_UNROLLED
  for (int v = 0; v < 4; ++v) {
    const auto quarter = v % 2 == 0
                             ? hn::LowerHalf(NarrowBytes(), halves[v / 2])
                             : hn::UpperHalf(NarrowBytes(), halves[v / 2]);
    values[v] =
        hn::PromoteTo(Ints(), quarter) - hn::Set(Ints(), encoding.zero_point);
  }
}

// `combine(a, b)` replaces `a` by the results, less their zero point.
template <class Combine>
HWY_INLINE void CombineSteps(const ByteArithmetic how, const ElementRows& rows,
                             const Combine& combine) {
  const Narrower narrow(how.range);
  ForEachPair<Bytes>(rows, [&](ByteVector a_bytes, ByteVector b_bytes) HWY_ATTR
                     __attribute__((always_inline)) {
                       Quarters a;
                       Quarters b;
                       Widen(a_bytes, how.a.encoding, a);
                       Widen(b_bytes, how.b.encoding, b);
                       combine(a, b);
                       return narrow(a);
                     });
}

// The reference rounds a sum six times. Those roundings decide the result only
// where it lies next to a half, so elsewhere two float products do.
class SumEstimate {
 public:
  explicit SumEstimate(const ByteArithmetic& how) {
    const double last = ToReal(how.multiplier);
    a_ = last * std::ldexp(ToReal(how.a.multiplier), how.a.left_shift);
    b_ = last * std::ldexp(ToReal(how.b.multiplier), how.b.left_shift);
    // Each rescaling errs by up to one unit of the sum. The rest bounds the
    // error of float on inputs of up to 255.
    safe_distance_ = 0.5 - 3 * last - std::ldexp(255 * (a_ + b_), -21);
    if (how.function == BinaryFunction::kSub) b_ = -b_;
  }

  // False if any result may be wrong.
  HWY_INLINE bool operator()(const Quarters& a, const Quarters& b,
                             Quarters& results) const {
    const Floats d;
    // Adding this rounds a number, and leaves it in the lowest bits.
    const FloatVector magic = hn::Set(d, 3 << 22);
    FloatVector distance = hn::Zero(d);
    ASSAY_UNROLLED
    for (int v = 0; v < 4; ++v) {
      const FloatVector sum =
          hn::MulAdd(hn::ConvertTo(d, a[v]), hn::Set(d, a_),
                     hn::ConvertTo(d, b[v]) * hn::Set(d, b_));
      const FloatVector shifted = sum + magic;
      results[v] = hn::BitCast(Ints(), shifted) - hn::BitCast(Ints(), magic);
      distance = hn::Max(distance, hn::Abs(sum - (shifted - magic)));
    }
    return hn::AllTrue(d, distance < hn::Set(d, safe_distance_));
  }

 private:
  static double ToReal(reference::Multiplier multiplier) {
    return std::ldexp(multiplier.mantissa, multiplier.shift - 31);
  }

  float a_;
  float b_;
  float safe_distance_;
};

HWY_NOINLINE Quarters SumExactly(const ByteArithmetic& how, Quarters a,
                                 Quarters b) {
  const Rescaler align_a = RescalerFor(how.a.multiplier, how.a.left_shift);
  const Rescaler align_b = RescalerFor(how.b.multiplier, how.b.left_shift);
  const Rescaler rescale = RescalerFor(how.multiplier);
  for (int v = 0; v < 4; ++v) {
    const IntVector other = align_b(b[v]);
    a[v] = rescale(align_a(a[v]) + (how.function == BinaryFunction::kSub
                                        ? hn::Neg(other)
                                        : other));
  }
  return a;
}

void CombineByteRows(const ByteArithmetic& how, const ElementRows& rows) {
  if (how.function == BinaryFunction::kMul) {
    const Rescaler rescale = RescalerFor(how.multiplier);
    return CombineSteps(how, rows,
                        [&](Quarters& a, const Quarters& b) HWY_ATTR
                        __attribute__((always_inline)) {
                          ASSAY_UNROLLED
                          for (int v = 0; v < 4; ++v)
                            a[v] = rescale(a[v] * b[v]);
                        });
  }
  const SumEstimate estimate(how);
  CombineSteps(how, rows,
               [&](Quarters& a, const Quarters& b) HWY_ATTR
               __attribute__((always_inline)) {
                 Quarters results;
                 a = HWY_LIKELY(estimate(a, b, results))
                         ? results
                         : SumExactly(how, a, b);
               });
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
