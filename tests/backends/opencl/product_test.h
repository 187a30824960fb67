#ifndef ASSAY_TESTS_BACKENDS_OPENCL_PRODUCT_TEST_H_
#define ASSAY_TESTS_BACKENDS_OPENCL_PRODUCT_TEST_H_

#include <cstdint>
#include <random>

#include "tests/backends/opencl/device_test.h"
#include "tests/backends/opencl/onnx_node.h"

namespace assay::test {

// For the operators that multiply matrices.
class ProductTest : public DeviceTest {
 protected:
  static constexpr double kFloatTolerance = 1e-5;

  // Seeded, and the same with any standard library. Both ends count.
  int64_t Between(int64_t least, int64_t most) {
    return least + random_() % (most - least + 1);
  }
  bool Coin() { return Between(0, 1) == 1; }

 private:
  std::mt19937 random_;
};

}  // namespace assay::test

#endif  // ASSAY_TESTS_BACKENDS_OPENCL_PRODUCT_TEST_H_
