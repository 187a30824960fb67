// What a layer applies to its own results. The choice is made at run time, so
// that it adds no variant of a large program.

// Unlike clamp(), keeps a NaN.
float hold_within(float x, float low, float high) {
  if (x < low) return low;
  return x > high ? high : x;
}

float layer_logistic(float x) { return 1 / (1 + exp(-x)); }

float layer_softplus(float x) { return fmax(x, 0.0f) + log1p(exp(-fabs(x))); }

float apply_unclamped(struct LayerFunction f, float x) {
  switch (f.function) {
    case kApplyRelu:
      return x < 0 ? 0 : x;
    case kApplyLeakyRelu:
      return x > 0 ? x : x * f.alpha;
    case kApplyThresholdedRelu:
      return x > f.alpha ? x : 0;
    case kApplyElu:
      return f.beta * (x < 0 ? f.alpha * expm1(x) : x);
    case kApplyCelu:
      return x < 0 ? f.alpha * expm1(x / f.alpha) : x;
    case kApplyShrink:
      return x < -f.alpha ? x + f.beta : x > f.alpha ? x - f.beta : 0;
    case kApplyGelu:
      return 0.5f * x * erfc(-x * M_SQRT1_2_F);
    case kApplyGeluTanh:
      return x * layer_logistic(M_SQRT2_F * M_2_SQRTPI_F *
                                (x + 0.044715f * x * x * x));
    case kApplyHardSigmoid:
      return hold_within(f.alpha * x + f.beta, 0, 1);
    case kApplyHardSwish:
      return x * hold_within(x + 3, 0, 6) / 6;
    case kApplySwish:
      return x * layer_logistic(f.alpha * x);
    case kApplyMish:
      return x * tanh(layer_softplus(x));
    case kApplySoftplus:
      return layer_softplus(x);
    case kApplySoftsign:
      return x / (1 + fabs(x));
    case kApplyLogistic:
      return layer_logistic(x);
    case kApplyAffine:
      return f.alpha * x + f.beta;
    case kApplyScaledTanh:
      return f.alpha * tanh(f.beta * x);
  }
  return x;
}

float apply_layer_function(struct LayerFunction f, float x) {
  return apply_unclamped(f, hold_within(x, f.min, f.max));
}

float4 apply_layer_function4(struct LayerFunction f, float4 x) {
  x = select(x, (float4)f.min, x < f.min);
  x = select(x, (float4)f.max, x > f.max);
  if (f.function == kApplyNothing) return x;
  // The lanes take turns, so that the code of the functions is there once.
#pragma unroll 1
  for (int lane = 0; lane < kLanes; ++lane) {
    x = (float4)(x.s123, apply_unclamped(f, x.s0));
  }
  return x;
}
