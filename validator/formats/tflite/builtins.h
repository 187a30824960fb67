#ifndef ASSAY_VALIDATOR_FORMATS_TFLITE_BUILTINS_H_
#define ASSAY_VALIDATOR_FORMATS_TFLITE_BUILTINS_H_

#include <span>

namespace assay::tflite {

struct Builtin {
  const char* name;
  // The newest that LiteRT's standard resolver has. 0 if it does not run the
  // operator.
  int newest_version;
};

// Indexed by operator code.
std::span<const Builtin> AllBuiltins();

}  // namespace assay::tflite

#endif  // ASSAY_VALIDATOR_FORMATS_TFLITE_BUILTINS_H_
