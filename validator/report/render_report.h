#ifndef ASSAY_VALIDATOR_REPORT_RENDER_REPORT_H_
#define ASSAY_VALIDATOR_REPORT_RENDER_REPORT_H_

#include <string>

#include "assay/v1/report.pb.h"
#include "validator/report/render_layout.h"

namespace assay {

// `subgraph 0, operator 7 (CONV_2D)`. Empty for the model as a whole.
std::string LocationText(const v1::Location& location);

// "[batch,3,?]".
std::string ShapeText(const v1::TensorInfo& tensor);

// "scale 0.5, zero point 3". Empty if there is none.
std::string QuantizationText(const v1::Quantization& quantization);

// "model.onnx: valid, 1 warning (onnx, 2 KiB)", as one line.
std::string RenderVerdict(const v1::Report& report, const Palette& palette);

// What the report knows of a valid model, and otherwise nothing.
std::string RenderDetails(const v1::Report& report, const Palette& palette);

// The findings, as a compiler prints its diagnostics.
std::string RenderFindings(const v1::Report& report, const Palette& palette);

// The findings, the verdict, and then what the report knows of a valid model.
std::string RenderReport(const v1::Report& report, const Palette& palette);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_REPORT_RENDER_REPORT_H_
