#ifndef ASSAY_BACKENDS_TENSOR_VIEW_H_
#define ASSAY_BACKENDS_TENSOR_VIEW_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "validator/ir/data_type.h"
#include "validator/ir/quantization.h"
#include "validator/ir/shape.h"

namespace assay {

class DeviceBuffer;

// Computed tensors and scratch memory start on this boundary. Constants are
// aligned only for their element type, as are the slices of tensors that the
// cpu backend's kernels may get.
inline constexpr size_t kTensorAlignment = 64;

// A dense, row-major tensor as a kernel sees it. See DataType for the elements.
struct TensorView {
  // kUnknown for an absent operand.
  DataType dtype = DataType::kUnknown;
  Extents dims;
  const Quantization* quantization = nullptr;
  // For a kernel on the host, and for a constant on any backend.
  std::byte* data = nullptr;
  // For a kernel on a device, unless the tensor is a constant.
  const DeviceBuffer* device_buffer = nullptr;
  size_t device_offset = 0;

  int rank() const { return static_cast<int>(dims.size()); }
  int64_t count() const { return Product(dims); }
  size_t byte_size() const { return ByteSize(dtype, count()); }
  float scale() const { return quantization->scale(); }
  int32_t zero_point() const { return quantization->zero_point(); }

  // Ask for `const T` of an input: only outputs and variables may be written.
  template <typename T>
  T* as() const {
    return reinterpret_cast<T*>(data);
  }
  template <typename T>
  std::span<T> elements() const {
    return {as<T>(), static_cast<size_t>(count())};
  }
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_TENSOR_VIEW_H_
