#include "validator/formats/onnx/tensor_reader.h"

#include <algorithm>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/status_macros.h"
#include "validator/formats/onnx/already_reported.h"
#include "validator/formats/onnx/inline_data.h"
#include "validator/formats/onnx/sparse_indices.h"
#include "validator/ir/reach.h"
#include "validator/report/fault.h"

namespace assay::onnx {
namespace {

absl::StatusOr<DataType> KnownType(int32_t code) {
  if (const DataType type = TypeOfCode(code); type != DataType::kUnknown)
    return type;
  return Fault(Rule::kTensorType,
               "its element type is %d, which ONNX does not define", code);
}

Tensor Constant(DataType type, Extents extents, ByteSpan data) {
  // A constant's data has an address even if it is empty.
  alignas(std::max_align_t) static constexpr std::byte kNoData[1] = {};
  return {.dtype = type,
          .lifetime = Lifetime::kConstant,
          .shape = Shape::Of(extents),
          .stated_extents = std::move(extents),
          .data = data.empty() ? ByteSpan(kNoData).first(0) : data};
}

}  // namespace

DataType TypeOfCode(int64_t code) {
  using enum DataType;
  constexpr DataType kTypes[] = {
      kUnknown,        kFloat32,  kUint8,      kInt8,           kUint16,
      kInt16,          kInt32,    kInt64,      kString,         kBool,
      kFloat16,        kFloat64,  kUint32,     kUint64,         kComplex64,
      kComplex128,     kBfloat16, kFloat8E4M3, kFloat8E4M3Fnuz, kFloat8E5M2,
      kFloat8E5M2Fnuz, kUint4,    kInt4,       kFloat4E2M1,     kFloat8E8M0,
      kUint2,          kInt2,     kFloat6E2M3, kFloat6E3M2};
  return code >= 0 && code < std::ssize(kTypes) ? kTypes[code] : kUnknown;
}

template <typename Message>
absl::StatusOr<Tensor> TensorReader::DecodeOnce(const Message& message) {
  // A sparse tensor has the address of its values.
  const std::pair key(&message, std::is_same_v<Message, SparseTensorMessage>);
  if (const auto found = decoded_.find(key); found != decoded_.end()) {
    return found->second.ok() ? found->second : AlreadyReported();
  }
  absl::StatusOr<Tensor> tensor = Decode(message);
  decoded_.emplace(key, tensor);
  return tensor;
}

absl::StatusOr<Tensor> TensorReader::Read(const TensorMessage& message) {
  return DecodeOnce(message);
}

absl::StatusOr<Tensor> TensorReader::Read(const SparseTensorMessage& message) {
  return DecodeOnce(message);
}

absl::StatusOr<Tensor> TensorReader::Read(const ValueInfo& info) const {
  if (info.kind == ValueInfo::Kind::kUntyped) return Tensor();
  if (info.kind == ValueInfo::Kind::kOther)
    return Tensor{.dtype = DataType::kVariant};
  Tensor tensor;
  ASSIGN_OR_RETURN(tensor.dtype, KnownType(info.type));
  if (!info.shape) return tensor;
  RETURN_IF_ERROR(CheckRank(info.shape->size()));
  Dims dims;
  // Exporters write -1 for an open extent, and ONNX Runtime takes any negative
  // one so.
  for (const Dimension& dimension : *info.shape)
    dims.push_back(dimension.value >= 0 ? Dim(*dimension.value) : Dim());
  tensor.shape = std::move(dims);
  RETURN_IF_ERROR(CheckSize(tensor.shape));
  return tensor;
}

Tensor TensorReader::MakeConstant(DataType type, Extents extents,
                                  ByteSpan data) {
  const auto copy =
      std::make_shared<std::vector<std::byte>>(data.begin(), data.end());
  graph_.storage.push_back(copy);
  return Constant(type, std::move(extents), *copy);
}

absl::Status TensorReader::CheckRank(size_t rank) const {
  if (std::cmp_less_equal(rank, limits_.max_rank)) return absl::OkStatus();
  return Fault(Rule::kLimitRank, "it has rank %d, over %s", rank,
               DescribeLimit(limits_, &Limits::max_rank));
}

absl::Status TensorReader::CheckSize(const Shape& shape) const {
  if (Reach(shape.dims()) <= graph_.max_elements) return absl::OkStatus();
  return Fault(Rule::kTensorSizeOverflow,
               "it has shape %s, but a tensor holds at most %d elements", shape,
               graph_.max_elements);
}

absl::Status TensorReader::CheckExtents(const Extents& extents) const {
  RETURN_IF_ERROR(CheckRank(extents.size()));
  const Shape shape = Shape::Of(extents);
  if (std::ranges::any_of(extents, [](int64_t extent) { return extent < 0; })) {
    return Fault(Rule::kTensorDimensions,
                 "it has shape %s, but no extent of a constant may be negative",
                 shape);
  }
  return CheckSize(shape);
}

absl::StatusOr<Tensor> TensorReader::Decode(const TensorMessage& message) {
  ASSIGN_OR_RETURN(const DataType type, KnownType(message.type));
  RETURN_IF_ERROR(CheckExtents(message.dims));
  ASSIGN_OR_RETURN(const ByteSpan data, DataOf(message, type));
  return Constant(type, message.dims, data);
}

absl::StatusOr<ByteSpan> TensorReader::DataOf(const TensorMessage& message,
                                              DataType type) {
  if (!message.is_external) return InlineData(message, type, graph_.storage);
  if (type == DataType::kString)
    return Fault(Rule::kOnnxExternalData,
                 "it holds strings, which cannot be external");
  return external_.Find(message, ByteSize(type, Product(message.dims)));
}

absl::StatusOr<Tensor> TensorReader::Decode(
    const SparseTensorMessage& message) {
  RETURN_IF_ERROR(CheckExtents(message.dims));
  ASSIGN_OR_RETURN(const Tensor values, Decode(message.values));
  // Without values there need be no indices.
  ASSIGN_OR_RETURN(const Tensor indices,
                   message.indices.bytes.empty()
                       ? Constant(DataType::kInt64, {0}, {})
                       : Decode(message.indices));
  ASSIGN_OR_RETURN(Sparsity sparsity,
                   SparsityOf(values, indices, message.dims));
  Tensor tensor = Constant(values.dtype, message.dims, values.data);
  tensor.sparsity = std::make_shared<Sparsity>(std::move(sparsity));
  return tensor;
}

}  // namespace assay::onnx
