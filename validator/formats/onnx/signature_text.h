#ifndef ASSAY_VALIDATOR_FORMATS_ONNX_SIGNATURE_TEXT_H_
#define ASSAY_VALIDATOR_FORMATS_ONNX_SIGNATURE_TEXT_H_

#include <string_view>

namespace assay::onnx {

// What each operator takes and gives, in each opset that changed it. A test
// holds these against the `onnx` package.
//
// An operator's name starts a line. Each number after it starts a version,
// which keeps all that it does not restate:
//   in: out:     Operands as NAME=TYPE, where TYPE is a type or a variable. A
//                final ? is optional, + is one or more and * any number. After
//                ~ each of those has a type of its own.
//   attrs:       Attributes as NAME=KIND. A final ! is required.
//   T:           The types that the variable T takes: their names, or the
//   groups in
//                signature.cc. "variant" is any sequence, map or optional.
//   attrs+: T+:  Add to the list.
//   deprecated   The operator is gone.

// The default domain, from the versions that opset 7 has.
std::string_view StandardSignatures();
// ai.onnx.ml.
std::string_view MlSignatures();

}  // namespace assay::onnx

#endif  // ASSAY_VALIDATOR_FORMATS_ONNX_SIGNATURE_TEXT_H_
