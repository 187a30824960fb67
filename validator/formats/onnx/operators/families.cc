#include "validator/formats/onnx/operators/families.h"

#include <map>

namespace assay::onnx {

const OperatorRow* FindRow(std::string_view name) {
  static const auto& by_name = *[] {
    auto* rows = new std::map<std::string_view, const OperatorRow*>;
    for (const auto family : {ElementwiseRows(),   ReductionRows(),
                              ConversionRows(),    LinearQuantizationRows(),
                              LinearAlgebraRows(), ConvolutionRows(),
                              PoolingRows(),       MatrixRows(),
                              UnfoldingRows(),     ShapeRows(),
                              MovementRows(),      CroppingRows(),
                              IndexingRows(),      NormalizationRows(),
                              AttentionRows(),     LossRows(),
                              RecurrentRows(),     ResampleRows(),
                              DetectionRows(),     SpectrumRows(),
                              RandomRows(),        TextRows(),
                              ControlFlowRows()}) {
      for (const OperatorRow& row : family) rows->emplace(row.name, &row);
    }
    return rows;
  }();
  const auto found = by_name.find(name);
  return found == by_name.end() ? nullptr : found->second;
}

}  // namespace assay::onnx
