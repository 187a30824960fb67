#include "validator/formats/tflite/operators/families.h"

#include <map>

namespace assay::tflite {

const OperatorRow* FindRow(std::string_view name) {
  static const auto& by_name = *[] {
    auto* rows = new std::map<std::string_view, const OperatorRow*>;
    for (const auto family :
         {ConvolutionRows(), MatrixRows(), PoolingRows(), NormalizationRows(),
          ResizeRows(), ElementwiseRows(), ConversionRows(), ReductionRows(),
          ShapeRows(), MovementRows(), SlicingRows(), IndexingRows(),
          WindowRows(), RecurrentRows(), DetectionRows(), LookupRows(),
          SignalRows(), RandomRows(), ControlFlowRows()}) {
      for (const OperatorRow& row : family) rows->emplace(row.name, &row);
    }
    return rows;
  }();
  const auto found = by_name.find(name);
  return found == by_name.end() ? nullptr : found->second;
}

}  // namespace assay::tflite
