#ifndef ASSAY_VALIDATOR_FORMATS_ONNX_TENSOR_READER_H_
#define ASSAY_VALIDATOR_FORMATS_ONNX_TENSOR_READER_H_

#include <cstdint>
#include <span>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "validator/formats/onnx/external_data.h"
#include "validator/formats/onnx/messages.h"
#include "validator/ir/graph.h"
#include "validator/ir/limits.h"

namespace assay::onnx {

// kUnknown for a number that the format does not define.
DataType TypeOfCode(int64_t code);

// Checks stored and declared tensors. A fault calls the tensor "it".
class TensorReader {
 public:
  TensorReader(const ModelFiles& files, const Limits& limits, Graph& graph)
      : external_(files), limits_(limits), graph_(graph) {}

  // Each gives a constant without a name. A message is decoded only once.
  absl::StatusOr<Tensor> Read(const TensorMessage& message);
  absl::StatusOr<Tensor> Read(const SparseTensorMessage& message);
  // The type and the shape, each as far as it is declared.
  absl::StatusOr<Tensor> Read(const ValueInfo& info) const;

  // With a copy of `data`.
  Tensor MakeConstant(DataType type, Extents extents, ByteSpan data);

 private:
  absl::Status CheckRank(size_t rank) const;
  absl::Status CheckSize(const Shape& shape) const;
  absl::Status CheckExtents(const Extents& extents) const;
  absl::StatusOr<Tensor> Decode(const TensorMessage& message);
  absl::StatusOr<Tensor> Decode(const SparseTensorMessage& message);
  absl::StatusOr<ByteSpan> DataOf(const TensorMessage& message, DataType type);
  template <typename Message>
  absl::StatusOr<Tensor> DecodeOnce(const Message& message);

  ExternalData external_;
  const Limits& limits_;
  Graph& graph_;
  absl::flat_hash_map<std::pair<const void*, bool>, absl::StatusOr<Tensor>>
      decoded_;
};

}  // namespace assay::onnx

#endif  // ASSAY_VALIDATOR_FORMATS_ONNX_TENSOR_READER_H_
