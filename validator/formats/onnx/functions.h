#ifndef ASSAY_VALIDATOR_FORMATS_ONNX_FUNCTIONS_H_
#define ASSAY_VALIDATOR_FORMATS_ONNX_FUNCTIONS_H_

#include <cstdint>
#include <map>
#include <string_view>
#include <tuple>
#include <vector>

#include "absl/status/status.h"
#include "validator/formats/onnx/messages.h"
#include "validator/report/findings.h"

namespace assay::onnx {

// A model's own functions. The importer writes their bodies out at each call.
class Functions {
 public:
  struct Function {
    const FunctionMessage* message;
    // A finding explains why it cannot be written out.
    bool faulty = false;
  };

  // Reports faults in declarations and in the calls between functions. Bodies
  // are checked where they are written out, when their types are known.
  Functions(const ModelMessage& model, Findings& findings);

  // What the node calls, or null.
  const Function* Find(const NodeMessage& node) const;
  // How many nodes these become once every call is written out. Saturates.
  int64_t ExpandedSize(const std::vector<NodeMessage>& nodes);

 private:
  struct Entry : Function {
    enum class State : uint8_t { kNew, kOpen, kMeasured } state = State::kNew;
    int64_t size = 0;
    int64_t depth = 0;
  };
  struct Measure {
    int64_t size = 0;
    // Of the calls below.
    int64_t depth = 0;
  };
  using Key = std::tuple<std::string_view, std::string_view, std::string_view>;

  Measure MeasureNodes(const std::vector<NodeMessage>& nodes);
  Measure MeasureCall(Entry& entry);
  void Blame(Entry& entry, const absl::Status& fault);

  Findings& findings_;
  std::map<Key, Entry> entries_;
  int64_t open_calls_ = 0;
};

}  // namespace assay::onnx

#endif  // ASSAY_VALIDATOR_FORMATS_ONNX_FUNCTIONS_H_
