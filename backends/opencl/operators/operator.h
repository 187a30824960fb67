#ifndef ASSAY_BACKENDS_OPENCL_OPERATORS_OPERATOR_H_
#define ASSAY_BACKENDS_OPENCL_OPERATORS_OPERATOR_H_

#include <functional>
#include <span>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "backends/kernel.h"
#include "backends/opencl/device.h"
#include "backends/opencl/plan.h"

namespace assay::opencl {

// Holds a node's programs and constants, and adds the launches for one set of
// shapes to a plan. Several threads may call it at once. Some output is not
// empty, and every tensor has fewer than 2^31 elements.
using Planner = std::function<absl::Status(const Operands&, Plan&)>;

struct OperatorEntry {
  OpKind kind;
  absl::Status (*supports)(const NodeView&, const Capabilities&);
  absl::StatusOr<Planner> (*compile)(const NodeView&, Device&);
};

std::span<const OperatorEntry> ConvolutionOperators();
std::span<const OperatorEntry> MatrixOperators();
std::span<const OperatorEntry> AttentionOperators();
std::span<const OperatorEntry> GatedRecurrentOperators();
std::span<const OperatorEntry> StatefulRecurrentOperators();
std::span<const OperatorEntry> PoolingOperators();
std::span<const OperatorEntry> SoftmaxOperators();
std::span<const OperatorEntry> BinaryOperators();
std::span<const OperatorEntry> MapOperators();
std::span<const OperatorEntry> MovementOperators();
std::span<const OperatorEntry> ConversionOperators();
std::span<const OperatorEntry> PaddingOperators();
std::span<const OperatorEntry> IndexingOperators();
std::span<const OperatorEntry> ReductionOperators();
std::span<const OperatorEntry> NormalizationOperators();
std::span<const OperatorEntry> ResizeOperators();

}  // namespace assay::opencl

#endif  // ASSAY_BACKENDS_OPENCL_OPERATORS_OPERATOR_H_
