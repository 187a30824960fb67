#include "validator/formats/tflite/operator_reader.h"

namespace assay::tflite {

absl::StatusOr<const void*> OperatorReader::FindTable(int tag, int found_tag,
                                                      const void* table) {
  // A vtable with no fields, then a table that points back at it.
  alignas(4) static constexpr uint8_t kEmptyTable[] = {4, 0, 4, 0, 4, 0, 0, 0};
  if (found_tag == 0 || table == nullptr) return &kEmptyTable[4];
  if (found_tag == tag) return table;
  return Fault(Rule::kTfliteOptions,
               "the options are of another operator's kind: their tag is %d "
               "but must be %d",
               found_tag, tag);
}

absl::StatusOr<int> OperatorReader::Enum(const char* field, int value,
                                         int count) {
  if (value >= 0 && value < count) return value;
  return Fault(Rule::kTfliteOptions, "option %s is %d but must be from 0 to %d",
               field, value, count - 1);
}

absl::StatusOr<DataType> OperatorReader::Type(int code) {
  const DataType type = TypeOfCode(code);
  if (type != DataType::kUnknown) return type;
  return Fault(Rule::kTfliteOptions,
               "an option names element type %d, which TFLite does not have",
               code);
}

absl::StatusOr<Activation> OperatorReader::AnyActivation(int code) {
  RETURN_IF_ERROR(Enum("fused_activation_function", code,
                       static_cast<int>(Activation::kSignBit) + 1)
                      .status());
  return static_cast<Activation>(code);
}

absl::StatusOr<Activation> OperatorReader::ClampActivation(int code) {
  ASSIGN_OR_RETURN(const Activation activation, AnyActivation(code));
  if (activation < Activation::kTanh) return activation;
  return Fault(Rule::kTfliteOptions,
               "the fused activation is %s, but this operator applies only "
               "NONE, RELU, RELU_N1_TO_1 and RELU6",
               activation == Activation::kTanh ? "TANH" : "SIGN_BIT");
}

}  // namespace assay::tflite
