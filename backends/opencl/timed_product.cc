#include "backends/opencl/timed_product.h"

#include <chrono>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"

namespace assay::opencl {
namespace {

// The results that are checked lie this far apart. A prime reaches every place
// in a tile.
constexpr int64_t kCheckDistance = 211;

// Small integers, whose sums are exact in any order.
float ElementAt(int64_t index) {
  return static_cast<float>(index % 1009 % 7 - 3);
}

std::vector<float> Matrix(int64_t count) {
  std::vector<float> elements(count);
  for (int64_t i = 0; i < count; ++i) elements[i] = ElementAt(i);
  return elements;
}

}  // namespace

absl::StatusOr<std::unique_ptr<TimedProduct>> TimedProduct::Prepare(
    const std::shared_ptr<Device>& device, ProductSize size,
    const Tiling& tiling) {
  const auto [rows, columns, depth] = size;
  ASSIGN_OR_RETURN(Owned<cl_command_queue> queue, device->NewQueue());
  auto product = std::make_unique<TimedProduct>(device, std::move(queue));
  ASSIGN_OR_RETURN(product->output_,
                   device->Allocate(rows * columns * sizeof(float)));
  ProductTensors tensors = {.output = product->output_};
  ASSIGN_OR_RETURN(tensors.input, device->Upload(Matrix(rows * depth)));
  ASSIGN_OR_RETURN(tensors.weights, device->Upload(Matrix(columns * depth)));
  ASSIGN_OR_RETURN(const ProductKernels kernels,
                   ProductKernels::Build(
                       *device, ProductKernels::Elements::kFloats, tiling));
  RETURN_IF_ERROR(kernels.AddTo(product->plan_,
                                MatrixProduct(rows, columns, depth), tensors));
  if (const size_t bytes = product->plan_.scratch_bytes(); bytes > 0) {
    ASSIGN_OR_RETURN(product->scratch_, device->Allocate(bytes));
  }
  RETURN_IF_ERROR(product->Seconds().status());
  RETURN_IF_ERROR(product->CheckResult(size));
  return product;
}

absl::StatusOr<double> TimedProduct::Seconds(int runs) {
  const auto start = std::chrono::steady_clock::now();
  for (int run = 0; run < runs; ++run) {
    RETURN_IF_ERROR(plan_.RunWithoutNode(queue_, scratch_.get()));
  }
  RETURN_IF_ERROR(queue_.Finish());
  const std::chrono::duration<double> taken =
      std::chrono::steady_clock::now() - start;
  return taken.count() / runs;
}

absl::Status TimedProduct::CheckResult(ProductSize size) {
  std::vector<float> result(size.rows * size.columns);
  RETURN_IF_ERROR(
      queue_.Download(*output_, 0, std::as_writable_bytes(std::span(result))));
  for (int64_t i = 0; i < std::ssize(result); i += kCheckDistance) {
    float sum = 0;
    for (int64_t k = 0; k < size.depth; ++k) {
      sum += ElementAt(i / size.columns * size.depth + k) *
             ElementAt(i % size.columns * size.depth + k);
    }
    if (result[i] != sum) {
      return absl::InternalError(absl::StrFormat(
          "element %d of a product is %g and not %g", i, result[i], sum));
    }
  }
  return absl::OkStatus();
}

}  // namespace assay::opencl
