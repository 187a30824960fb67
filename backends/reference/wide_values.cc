#include "backends/reference/wide_values.h"

#include "base/half.h"

namespace assay::reference {
namespace {

void StorePacked(const TensorView& tensor, int64_t index, int64_t value) {
  const int bits = BitWidth(tensor.dtype);
  const int offset = index * bits % 8;
  uint8_t& byte = tensor.as<uint8_t>()[index * bits / 8];
  byte = (offset == 0 ? 0 : byte) | (value & ((1 << bits) - 1)) << offset;
}

}  // namespace

void StoreInteger(const TensorView& tensor, int64_t index, int64_t value) {
  switch (tensor.dtype) {
    case DataType::kBool:
      tensor.as<bool>()[index] = value != 0;
      return;
    case DataType::kInt8:
    case DataType::kUint8:
      tensor.as<uint8_t>()[index] = static_cast<uint8_t>(value);
      return;
    case DataType::kInt16:
    case DataType::kUint16:
      tensor.as<uint16_t>()[index] = static_cast<uint16_t>(value);
      return;
    case DataType::kInt32:
    case DataType::kUint32:
      tensor.as<uint32_t>()[index] = static_cast<uint32_t>(value);
      return;
    case DataType::kInt64:
    case DataType::kUint64:
      tensor.as<int64_t>()[index] = value;
      return;
    default:
      StorePacked(tensor, index, value);
  }
}

void StoreReal(const TensorView& tensor, int64_t index, double value) {
  const auto single = static_cast<float>(value);
  switch (tensor.dtype) {
    case DataType::kFloat16:
      tensor.as<Float16>()[index] = static_cast<Float16>(single);
      return;
    case DataType::kBfloat16:
      tensor.as<Bfloat16>()[index] = Bfloat16(single);
      return;
    case DataType::kFloat32:
      tensor.as<float>()[index] = single;
      return;
    default:
      tensor.as<double>()[index] = value;
  }
}

}  // namespace assay::reference
