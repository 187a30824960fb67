#include "validator/ir/attributes/matrix.h"

#include "validator/formats/onnx/operators/families.h"

namespace assay::onnx {
namespace {

absl::Status ImportMatMul(NodeReader& /*reader*/, Node& node) {
  node.attributes = MatMulAttributes{.any_rank = true};
  return absl::OkStatus();
}

absl::Status ImportGemm(NodeReader& reader, Node& node) {
  node.attributes =
      GemmAttributes{.product = {.transpose_a = reader.Flag("transA"),
                                 .transpose_b = reader.Flag("transB"),
                                 .any_rank = reader.version() >= 29},
                     .alpha = reader.Float("alpha", 1),
                     .beta = reader.Float("beta", 1)};
  return absl::OkStatus();
}

constexpr OperatorRow kRows[] = {
    {"MatMul", OpKind::kMatMul, Rule::kBatchMatmul, ImportMatMul},
    {"Gemm", OpKind::kGemm, Rule::kFullyConnected, ImportGemm},
};

}  // namespace

std::span<const OperatorRow> MatrixRows() { return kRows; }

}  // namespace assay::onnx
