// Prints the float32 GFLOP/s of one core on multiply-adds that wait for
// nothing.

#include <cstdio>
#include <ctime>

#if defined(__AVX512F__)
constexpr int kLanes = 16;
#elif defined(__AVX__)
constexpr int kLanes = 8;
#else
constexpr int kLanes = 4;
#endif
using Vector = float __attribute__((vector_size(kLanes * sizeof(float))));

// Enough to hide the latency, and few enough for 16 registers.
constexpr int kSums = 12;
constexpr int kSteps = 200'000;
constexpr int kTrials = 100;

// The compiler can neither know these nor drop what is stored in them.
volatile Vector values[kSums];

int main() {
  double least_seconds = 1e9;
  for (int trial = 0; trial < kTrials; ++trial) {
    const Vector factor = values[0] + 0.5f;
    Vector sums[kSums];
    for (int i = 0; i < kSums; ++i) sums[i] = values[i];
    const std::clock_t start = std::clock();
    for (int step = 0; step < kSteps; ++step) {
#pragma clang loop unroll(full)
      for (Vector& sum : sums) sum = sum * factor + factor;
    }
    for (int i = 0; i < kSums; ++i) values[i] = sums[i] * 0;
    const double seconds = 1.0 * (std::clock() - start) / CLOCKS_PER_SEC;
    if (seconds < least_seconds) least_seconds = seconds;
  }
  std::printf("%.1f\n", 2e-9 * kLanes * kSums * kSteps / least_seconds);
}
