#ifndef ASSAY_TESTS_BACKENDS_OPENCL_DEVICE_TEST_H_
#define ASSAY_TESTS_BACKENDS_OPENCL_DEVICE_TEST_H_

#include <gtest/gtest.h>

#include <memory>

#include "backends/opencl/opencl_backend.h"

namespace assay::test {

// Runs on the first OpenCL device. All tests share one backend, so that each
// program is built once.
class DeviceTest : public testing::Test {
 protected:
  void SetUp() override {
    if (!Opened().ok()) GTEST_SKIP() << Opened().status().message();
  }

  static std::shared_ptr<const Backend> OpenCl() { return *Opened(); }

 private:
  static const absl::StatusOr<std::shared_ptr<const Backend>>& Opened() {
    // Never destroyed: the driver may shut down first.
    static const auto* const kOpened = new auto(MakeOpenClBackend(0));
    return *kOpened;
  }
};

}  // namespace assay::test

#endif  // ASSAY_TESTS_BACKENDS_OPENCL_DEVICE_TEST_H_
