#ifndef ASSAY_VALIDATOR_FORMATS_TFLITE_OPERATOR_IMPORTER_H_
#define ASSAY_VALIDATOR_FORMATS_TFLITE_OPERATOR_IMPORTER_H_

#include <vector>

#include "absl/status/status.h"
#include "validator/formats/tflite/file.h"
#include "validator/formats/tflite/operator_row.h"
#include "validator/formats/tflite/tensor_importer.h"
#include "validator/ir/graph.h"
#include "validator/report/findings.h"

namespace assay::tflite {

// Turns each operator into one node.
class OperatorImporter {
 public:
  OperatorImporter(File& file, Findings& findings);

  // Fills the nodes of subgraph `index`, whose tensors have been imported.
  void Import(int32_t index, const UnsupportedTensors& unsupported,
              Subgraph& subgraph);
  // LiteRT refuses a broken operator code even if no operator has it.
  void CheckUnusedCodes();

 private:
  // An entry of the file's table of operator codes.
  struct Code {
    Origin origin;
    // Set if `status` is OK.
    const OperatorRow* row = nullptr;
    // A fault, or Unsupported().
    absl::Status status;
    bool used = false;
  };

  static Code Resolve(const fb::OperatorCode& source, uint32_t index);
  absl::Status ImportNode(const fb::Operator& op,
                          const UnsupportedTensors& unsupported,
                          Subgraph& subgraph, Node& node);

  File& file_;
  Findings& findings_;
  std::vector<Code> codes_;
};

}  // namespace assay::tflite

#endif  // ASSAY_VALIDATOR_FORMATS_TFLITE_OPERATOR_IMPORTER_H_
