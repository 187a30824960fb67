#include "backends/cpu/simd/elements.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>
#include <utility>

#include "base/half.h"

// Sanitizers keep loops from being vectorized.
#pragma clang diagnostic ignored "-Wpass-failed"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/simd/elements.cc"
#include "hwy/foreach_target.h"
// Only after foreach_target.h.
#include "backends/cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {
namespace {

// These loops are simple enough for the compiler to vectorize for each target.
template <class Function, class... In>
struct Loop {
  template <size_t... kInput>
  static HWY_INLINE void Over(const std::byte* const* inputs, int64_t count,
                              std::byte* output,
                              std::index_sequence<kInput...> /*order*/) {
    using Out = decltype(Function()(In()...));
    const std::byte* const own[] = {inputs[kInput]...};
#pragma clang loop vectorize(assume_safety) interleave_count(1) unroll(disable)
    for (int64_t i = 0; i < count; ++i) {
      reinterpret_cast<Out*>(output)[i] =
          Function()(reinterpret_cast<const In*>(own[kInput])[i]...);
    }
  }

  static void Run(const std::byte* const* inputs, int64_t count,
                  std::byte* output) {
    Over(inputs, count, output, std::index_sequence_for<In...>());
  }
};

template <class... In, class Function>
ElementLoop LoopOf(Function /*function*/) {
  return Loop<Function, In...>::Run;
}

// Calls `use` with an element of `type`. A bool is a uint8.
template <class Use>
ElementLoop WithElement(DataType type, const Use& use) {
  switch (type) {
      // NOLINTNEXTLINE(bugprone-branch-clone): the types differ.
    case DataType::kBool:
    case DataType::kUint8:
      return use(uint8_t());
    case DataType::kInt8:
      return use(int8_t());
    case DataType::kInt32:
      return use(int32_t());
    case DataType::kInt64:
      return use(int64_t());
    case DataType::kFloat32:
      return use(float());
    default:
      return nullptr;
  }
}

template <class T>
ElementLoop IntegerLoop(BinaryFunction function) {
  using U = std::make_unsigned_t<T>;
  using enum BinaryFunction;
  switch (function) {
    case kAdd:
      return LoopOf<U, U>([](U a, U b) ASSAY_INLINED -> U { return a + b; });
    case kSub:
      return LoopOf<U, U>([](U a, U b) ASSAY_INLINED -> U { return a - b; });
    case kMul:
      return LoopOf<U, U>([](U a, U b) ASSAY_INLINED -> U { return a * b; });
    case kBitwiseAnd:
    case kLogicalAnd:
      return LoopOf<U, U>([](U a, U b) ASSAY_INLINED -> U { return a & b; });
    case kBitwiseOr:
    case kLogicalOr:
      return LoopOf<U, U>([](U a, U b) ASSAY_INLINED -> U { return a | b; });
    default:
      return nullptr;
  }
}

// The least integer over -1 would overflow, and a divisor of 0 is refused
// before.
template <class T>
HWY_INLINE T Remainder(T a, T b) {
  return b == 0 || b == -1 ? 0 : a % b;
}

template <class T>
HWY_INLINE T Negated(T x) {
  return static_cast<T>(0 - static_cast<std::make_unsigned_t<T>>(x));
}

template <class T>
HWY_INLINE T Quotient(T a, T b) {
  return b == 0 || b == -1 ? Negated(a) : a / b;
}

// Whether rounding toward 0 and rounding down differ.
template <class T>
HWY_INLINE bool RoundsUp(T a, T b) {
  return Remainder(a, b) != 0 && (a < 0) != (b < 0);
}

template <class T>
ElementLoop SignedLoop(BinaryFunction function) {
  using enum BinaryFunction;
  switch (function) {
    case kDiv:
      return LoopOf<T, T>([](T a, T b)
                              ASSAY_INLINED { return Quotient(a, b); });
    case kFloorDiv:
      return LoopOf<T, T>([](T a, T b) ASSAY_INLINED {
        return Quotient(a, b) - (RoundsUp(a, b) ? 1 : 0);
      });
    case kTruncatedMod:
      return LoopOf<T, T>([](T a, T b)
                              ASSAY_INLINED { return Remainder(a, b); });
    case kFloorMod:
      return LoopOf<T, T>([](T a, T b) ASSAY_INLINED {
        return Remainder(a, b) + (RoundsUp(a, b) ? b : 0);
      });
    default:
      return IntegerLoop<T>(function);
  }
}

ElementLoop FloatLoop(BinaryFunction function) {
  using T = float;
  using enum BinaryFunction;
  switch (function) {
    case kAdd:
      return LoopOf<T, T>([](T a, T b) ASSAY_INLINED { return a + b; });
    case kMul:
      return LoopOf<T, T>([](T a, T b) ASSAY_INLINED { return a * b; });
    case kPow:
      return LoopOf<T, T>([](T a, T b)
                              ASSAY_INLINED { return std::pow(a, b); });
    case kMaximumOrNan:
      return LoopOf<T, T>(
          [](T a, T b) ASSAY_INLINED { return a > b || a != a ? a : b; });
    case kMinimumOrNan:
      return LoopOf<T, T>(
          [](T a, T b) ASSAY_INLINED { return a < b || a != a ? a : b; });
    default:
      return nullptr;
  }
}

template <class T>
ElementLoop TypedLoop(BinaryFunction function) {
  using enum BinaryFunction;
  using Bool = uint8_t;
  switch (function) {
    case kEqual:
      return LoopOf<T, T>([](T a, T b)
                              ASSAY_INLINED -> Bool { return a == b; });
    case kNotEqual:
      return LoopOf<T, T>([](T a, T b)
                              ASSAY_INLINED -> Bool { return a != b; });
    case kLess:
      return LoopOf<T, T>([](T a, T b) ASSAY_INLINED -> Bool { return a < b; });
    case kLessEqual:
      return LoopOf<T, T>([](T a, T b)
                              ASSAY_INLINED -> Bool { return a <= b; });
    case kGreater:
      return LoopOf<T, T>([](T a, T b) ASSAY_INLINED -> Bool { return a > b; });
    case kGreaterEqual:
      return LoopOf<T, T>([](T a, T b)
                              ASSAY_INLINED -> Bool { return a >= b; });
    case kMaximum:
      return LoopOf<T, T>([](T a, T b) ASSAY_INLINED { return a > b ? a : b; });
    case kMinimum:
      return LoopOf<T, T>([](T a, T b) ASSAY_INLINED { return a < b ? a : b; });
    default:
      if constexpr (std::is_integral_v<T> && sizeof(T) > 1) {
        return SignedLoop<T>(function);
      } else if constexpr (std::is_integral_v<T>) {
        return IntegerLoop<std::make_unsigned_t<T>>(function);
      } else {
        return FloatLoop(function);
      }
  }
}

ElementLoop ChooseBinary(BinaryFunction function, DataType type) {
  return WithElement(type, [=](auto element) HWY_ATTR {
    return TypedLoop<decltype(element)>(function);
  });
}

template <class T>
ElementLoop SignedLoop(UnaryFunction function) {
  switch (function) {
    case UnaryFunction::kAbs:
      return LoopOf<T>([](T x)
                           ASSAY_INLINED { return x < 0 ? Negated(x) : x; });
    case UnaryFunction::kNeg:
      return LoopOf<T>([](T x) ASSAY_INLINED { return Negated(x); });
    case UnaryFunction::kSign:
      return LoopOf<T>([](T x)
                           ASSAY_INLINED { return std::clamp<T>(x, -1, 1); });
    default:
      return nullptr;
  }
}

ElementLoop ChooseUnary(const UnaryAttributes& attributes, DataType type) {
  using Bool = uint8_t;
  const UnaryFunction function = attributes.function;
  if (type == DataType::kInt32) return SignedLoop<int32_t>(function);
  if (type == DataType::kInt64) return SignedLoop<int64_t>(function);
  if (function == UnaryFunction::kLogicalNot && type == DataType::kBool)
    return LoopOf<Bool>([](Bool x) ASSAY_INLINED -> Bool { return x == 0; });
  if (type != DataType::kFloat32) return nullptr;
  if (function == UnaryFunction::kIsNan)
    return LoopOf<float>([](float x) ASSAY_INLINED -> Bool { return x != x; });
  if (function == UnaryFunction::kIsInf && attributes.detects_positive &&
      attributes.detects_negative)
    return LoopOf<float>([](float x)
                             ASSAY_INLINED -> Bool { return std::isinf(x); });
  return nullptr;
}

template <class T>
ElementLoop TypedSelect() {
  return LoopOf<uint8_t, T, T>(
      [](uint8_t holds, T a, T b) ASSAY_INLINED { return holds != 0 ? a : b; });
}

ElementLoop ChooseSelect(DataType type) {
  switch (BitWidth(type)) {
    case 8:
      return TypedSelect<uint8_t>();
    case 32:
      return TypedSelect<uint32_t>();
    // A complex64 is aligned only for its parts.
    case 64:
      return type == DataType::kComplex64 ? nullptr : TypedSelect<uint64_t>();
    default:
      return nullptr;
  }
}

// Toward 0, and saturating. NaN gives 0.
template <class To>
HWY_INLINE To Truncate(float x) {
  using Limits = std::numeric_limits<To>;
  constexpr auto kLeast = static_cast<float>(Limits::min());
  const bool fits = x > kLeast && x < -kLeast;
  const To beyond = x > 0 ? Limits::max() : x < 0 ? Limits::min() : 0;
  const auto within = static_cast<To>(fits ? x : 0);
  return fits ? within : beyond;
}

template <class From, class To>
ElementLoop TypedCast(bool bytes_wrap) {
  if constexpr (std::is_integral_v<From> || std::is_same_v<To, float>) {
    return LoopOf<From>([](From x)
                            ASSAY_INLINED { return static_cast<To>(x); });
  } else if constexpr (sizeof(To) > 1) {
    return LoopOf<From>([](From x) ASSAY_INLINED { return Truncate<To>(x); });
  } else if (bytes_wrap) {
    return LoopOf<From>([](From x) ASSAY_INLINED {
      return static_cast<To>(Truncate<int32_t>(x));
    });
  } else {
    return LoopOf<From>([](From x) ASSAY_INLINED {
      using Limits = std::numeric_limits<To>;
      return static_cast<To>(std::clamp<int32_t>(Truncate<int32_t>(x),
                                                 Limits::min(), Limits::max()));
    });
  }
}

ElementLoop ChooseCast(DataType from, DataType to, bool bytes_wrap) {
  if (from == DataType::kFloat16 && to == DataType::kFloat32)
    return LoopOf<Float16>([](Float16 x)
                               ASSAY_INLINED { return static_cast<float>(x); });
  if (from == DataType::kFloat32 && to == DataType::kFloat16)
    return LoopOf<float>([](float x)
                             ASSAY_INLINED { return static_cast<Float16>(x); });
  if (from == DataType::kInt16 && to == DataType::kFloat32)
    return TypedCast<int16_t, float>(bytes_wrap);
  return WithElement(from, [=](auto source) HWY_ATTR {
    using From = decltype(source);
    if (to == DataType::kBool)
      return LoopOf<From>([](From x)
                              ASSAY_INLINED -> uint8_t { return x != 0; });
    return WithElement(to, [=](auto target) HWY_ATTR {
      return TypedCast<From, decltype(target)>(bytes_wrap);
    });
  });
}

}  // namespace
}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::cpu {

ElementLoop BinaryLoop(Target target, BinaryFunction function, DataType type) {
  return ASSAY_FOR_TARGET(target, ChooseBinary)(function, type);
}

ElementLoop UnaryLoop(Target target, const UnaryAttributes& attributes,
                      DataType type) {
  return ASSAY_FOR_TARGET(target, ChooseUnary)(attributes, type);
}

ElementLoop SelectLoop(Target target, DataType type) {
  return ASSAY_FOR_TARGET(target, ChooseSelect)(type);
}

ElementLoop CastLoop(Target target, DataType from, DataType to,
                     bool bytes_wrap) {
  return ASSAY_FOR_TARGET(target, ChooseCast)(from, to, bytes_wrap);
}

}  // namespace assay::cpu
#endif
