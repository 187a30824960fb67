#ifndef ASSAY_VALIDATOR_FORMATS_TFLITE_OPERATOR_READER_H_
#define ASSAY_VALIDATOR_FORMATS_TFLITE_OPERATOR_READER_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/status_macros.h"
#include "tflite_generated.h"
#include "validator/formats/tflite/file.h"
#include "validator/ir/attributes/activation.h"
#include "validator/ir/graph.h"
#include "validator/report/fault.h"

namespace assay::tflite {

// What an OperatorRow's import function reads one operator through.
class OperatorReader {
 public:
  OperatorReader(File& file, const fb::Operator& op, const Subgraph& subgraph,
                 ByteSpan custom_options)
      : file_(file),
        op_(op),
        subgraph_(subgraph),
        custom_options_(custom_options) {}

  // The options table, which must have this tag. Absent options give a table
  // with the schema's defaults. LiteRT zeroes every field instead, so check
  // has_options() for a field whose default is not 0.
  template <typename Table>
  absl::StatusOr<const Table*> Options(fb::Options tag) const {
    return Cast<Table>(FindTable(static_cast<int>(tag),
                                 static_cast<int>(op_.options_type()),
                                 op_.options()));
  }
  template <typename Table>
  absl::StatusOr<const Table*> Options(fb::MoreOptions tag) const {
    return Cast<Table>(FindTable(static_cast<int>(tag),
                                 static_cast<int>(op_.more_options_type()),
                                 op_.more_options()));
  }
  bool has_options() const {
    return op_.options_type() != fb::Options::NONE && op_.options() != nullptr;
  }
  // Not verified in any way.
  ByteSpan custom_options() const { return custom_options_; }

  // Its type, lifetime and quantization. Leave checks on them to the kind's
  // function.
  const Tensor& tensor(TensorId id) const { return subgraph_.tensors[id]; }

  // The one way to read a list from the options: see File::Copy().
  template <typename To = int64_t, typename From>
  absl::StatusOr<std::vector<To>> Copy(const flatbuffers::Vector<From>* list) {
    return file_.Copy<To>(list);
  }
  // The same number for the same names, throughout the model.
  absl::StatusOr<int32_t> VariableId(const flatbuffers::String* container,
                                     const flatbuffers::String* name) {
    return file_.VariableId(container, name);
  }

  // Each fails under tflite/options on a value that the format does not define.
  static absl::StatusOr<int> Enum(const char* field, int value, int count);
  static absl::StatusOr<DataType> Type(int code);
  static absl::StatusOr<Activation> AnyActivation(int code);
  // Also fails on tanh and sign bit, which LiteRT skips without a word on all
  // but recurrent operators.
  static absl::StatusOr<Activation> ClampActivation(int code);

 private:
  static absl::StatusOr<const void*> FindTable(int tag, int found_tag,
                                               const void* table);

  template <typename Table>
  static absl::StatusOr<const Table*> Cast(
      const absl::StatusOr<const void*>& table) {
    if (!table.ok()) return table.status();
    return static_cast<const Table*>(*table);
  }

  File& file_;
  const fb::Operator& op_;
  const Subgraph& subgraph_;
  ByteSpan custom_options_;
};

}  // namespace assay::tflite

#endif  // ASSAY_VALIDATOR_FORMATS_TFLITE_OPERATOR_READER_H_
