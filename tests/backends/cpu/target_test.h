#ifndef ASSAY_TESTS_BACKENDS_CPU_TARGET_TEST_H_
#define ASSAY_TESTS_BACKENDS_CPU_TARGET_TEST_H_

#include <initializer_list>
#include <random>
#include <string>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "backends/cpu/cpu_backend.h"
#include "gtest/gtest.h"
#include "tests/backends/cpu/guarded_backend.h"
#include "tests/support/run_model.h"

namespace assay::cpu {

// Relative to the largest output.
inline constexpr double kFloatTolerance = 2e-5;

// Runs once for each SIMD target of this processor, on the same random shapes.
class TargetTest : public testing::TestWithParam<Target> {
 protected:
  int Between(int least, int most) {
    return least + static_cast<int>(random_() % (most - least + 1));
  }
  template <typename T>
  T OneOf(std::initializer_list<T> choices) {
    return choices.begin()[random_() % choices.size()];
  }
  // On both sides of every vector width.
  int Channels() {
    return OneOf(
        {1, 2, 3, 5, 8, 9, 15, 16, 17, 24, 31, 32, 33, 48, 64, 67, 130});
  }

  // A random quantization for an 8-bit `type`, with about this scale.
  std::string Scale(const std::string& type, double scale) {
    if (type == "float32") return "";
    return absl::StrFormat("q(%g,%d)", scale * Between(70, 140) / 100,
                           Between(0, 255) - (type == "int8" ? 128 : 0));
  }

  // On a random number of threads. Integers must be exact.
  void Check(const std::string& type, std::string text) {
    // Parts that are left out leave two spaces.
    while (absl::StrReplaceAll({{"  ", " "}}, &text) > 0) {
    }
    test::ExpectMatchesReference(
        text, test::Guarded(MakeCpuBackend(GetParam())),
        type == "float32" ? kFloatTolerance : 0, OneOf({1, 2, 3}));
  }

 private:
  std::mt19937 random_{1};
};

inline std::string NameOfTarget(const testing::TestParamInfo<Target>& info) {
  return absl::StrReplaceAll(TargetName(info.param), {{" ", "_"}, {"-", ""}});
}

}  // namespace assay::cpu

#endif  // ASSAY_TESTS_BACKENDS_CPU_TARGET_TEST_H_
