#ifndef ASSAY_BACKENDS_OPENCL_TIMED_PRODUCT_H_
#define ASSAY_BACKENDS_OPENCL_TIMED_PRODUCT_H_

#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "backends/opencl/operators/product.h"
#include "backends/opencl/queue.h"

namespace assay::opencl {

struct ProductSize {
  double flops() const { return 2.0 * rows * columns * depth; }

  int64_t rows;
  int64_t columns;
  int64_t depth;
};

// A float32 product of made-up matrices that stay on the device: an input
// [rows, depth] by weights [columns, depth].
class TimedProduct {
 public:
  // Runs it once, and fails if the result is wrong.
  static absl::StatusOr<std::unique_ptr<TimedProduct>> Prepare(
      const std::shared_ptr<Device>& device, ProductSize size,
      const Tiling& tiling);
  TimedProduct(const std::shared_ptr<Device>& device,
               Owned<cl_command_queue> queue)
      : device_(device), plan_(*device), queue_(device, std::move(queue)) {}

  // Of each of `runs`, which are queued without waiting between them.
  absl::StatusOr<double> Seconds(int runs = 1);

 private:
  absl::Status CheckResult(ProductSize size);

  std::shared_ptr<Device> device_;
  Constant output_;
  std::unique_ptr<Buffer> scratch_;
  Plan plan_;
  Queue queue_;
};

}  // namespace assay::opencl

#endif  // ASSAY_BACKENDS_OPENCL_TIMED_PRODUCT_H_
