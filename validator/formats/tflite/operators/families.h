#ifndef ASSAY_VALIDATOR_FORMATS_TFLITE_OPERATORS_FAMILIES_H_
#define ASSAY_VALIDATOR_FORMATS_TFLITE_OPERATORS_FAMILIES_H_

#include <span>

#include "validator/formats/tflite/operator_row.h"

namespace assay::tflite {

std::span<const OperatorRow> ConvolutionRows();
std::span<const OperatorRow> MatrixRows();
std::span<const OperatorRow> PoolingRows();
std::span<const OperatorRow> NormalizationRows();
std::span<const OperatorRow> ResizeRows();
std::span<const OperatorRow> ElementwiseRows();
std::span<const OperatorRow> ConversionRows();
std::span<const OperatorRow> ReductionRows();
std::span<const OperatorRow> ShapeRows();
std::span<const OperatorRow> MovementRows();
std::span<const OperatorRow> SlicingRows();
std::span<const OperatorRow> IndexingRows();
std::span<const OperatorRow> WindowRows();
std::span<const OperatorRow> RecurrentRows();
std::span<const OperatorRow> DetectionRows();
std::span<const OperatorRow> LookupRows();
std::span<const OperatorRow> SignalRows();
std::span<const OperatorRow> RandomRows();
std::span<const OperatorRow> ControlFlowRows();

}  // namespace assay::tflite

#endif  // ASSAY_VALIDATOR_FORMATS_TFLITE_OPERATORS_FAMILIES_H_
