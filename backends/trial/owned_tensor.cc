#include "backends/trial/owned_tensor.h"

#include <cstring>
#include <utility>

#include "base/half.h"
#include "validator/ir/elements.h"

namespace assay {
namespace {

constexpr TypeSet kNumberTypes =
    kIntegerTypes | kFloatTypes | kMinifloatTypes | TypeSet{DataType::kBool};

// The low `size` bytes of an integer are its narrower form.
template <typename T>
void Store(std::string& bytes, int64_t index, T number,
           size_t size = sizeof(T)) {
  std::memcpy(&bytes[index * size], &number, size);
}

}  // namespace

OwnedTensor OwnedTensor::Of(const TensorData& tensor) {
  return {tensor.dtype, tensor.dims, std::string(AsText(tensor.bytes))};
}

OwnedTensor OwnedTensor::Zeros(DataType dtype, Extents dims) {
  std::string bytes(ByteSize(dtype, Product(dims)), '\0');
  return {dtype, std::move(dims), std::move(bytes)};
}

TensorData OwnedTensor::View(std::string name) const {
  return {std::move(name), dtype, dims, AsBytes(bytes)};
}

DataType OwnedTensor::number_type() const {
  if (dtype == DataType::kComplex64) return DataType::kFloat32;
  return dtype == DataType::kComplex128 ? DataType::kFloat64 : dtype;
}

int64_t OwnedTensor::number_count() const {
  if (!kNumberTypes.contains(number_type())) return 0;
  return Product(dims) * (number_type() == dtype ? 1 : 2);
}

double OwnedTensor::number(int64_t index) const {
  return LoadNumber(number_type(), AsBytes(bytes).data(), index);
}

void OwnedTensor::set_number(int64_t index, double number) {
  const DataType type = number_type();
  if (type == DataType::kFloat64) {
    Store(bytes, index, number);
  } else if (type == DataType::kFloat32) {
    Store(bytes, index, static_cast<float>(number));
  } else if (type == DataType::kFloat16) {
    Store(bytes, index, static_cast<Float16>(static_cast<float>(number)));
  } else if (type == DataType::kBfloat16) {
    Store(bytes, index, Bfloat16(static_cast<float>(number)));
  } else if (!(kPackedTypes | kMinifloatTypes).contains(type)) {
    Store(bytes, index, static_cast<int64_t>(number), ByteSize(type, 1));
  }
}

}  // namespace assay
