#include "validator/passes/request_checks.h"

#include <algorithm>
#include <span>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "base/saturating.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "validator/ir/reach.h"
#include "validator/report/fault.h"

namespace assay {
namespace {

// The first few names, for a message.
template <typename Named>
std::string ListNames(std::span<const Named> items) {
  constexpr size_t kShown = 8;
  if (items.empty()) return "none";
  std::string text;
  for (const Named& item : items.first(std::min(kShown, items.size()))) {
    absl::StrAppend(&text, text.empty() ? "" : ", ", Quote(item.name));
  }
  if (items.size() > kShown)
    absl::StrAppend(&text, " and ", items.size() - kShown, " more");
  return text;
}

class PortIndex {
 public:
  PortIndex(std::span<const Port> ports, const char* role)
      : ports_(ports), role_(role) {}

  absl::StatusOr<size_t> Find(const std::string& name) {
    for (size_t i = positions_.size(); i < ports_.size(); ++i)
      positions_[ports_[i].name] = i;
    if (const auto found = positions_.find(name); found != positions_.end())
      return found->second;
    return Fault(Rule::kRequestArity, "the model has no %s %s; it has %s",
                 role_, Quote(name), ListNames(ports_));
  }

 private:
  std::span<const Port> ports_;
  const char* role_;
  absl::flat_hash_map<std::string_view, size_t> positions_;
};

absl::StatusOr<const EntryPoint*> FindEntryPoint(const Graph& graph,
                                                 const std::string& signature) {
  const auto found =
      std::ranges::find(graph.entry_points, signature, &EntryPoint::name);
  if (found != graph.entry_points.end()) return &*found;
  return Fault(Rule::kRequestArity, "the model has no signature %s; it has %s",
               Quote(signature),
               ListNames(std::span(graph.entry_points).subspan(1)));
}

absl::StatusOr<std::vector<const TensorData*>> MatchInputs(
    std::span<const Port> ports, const Request& request) {
  std::vector<const TensorData*> inputs(ports.size());
  PortIndex index(ports, "input");
  for (const TensorData& input : request.inputs) {
    if (input.name.empty()) continue;
    ASSIGN_OR_RETURN(const size_t position, index.Find(input.name));
    if (inputs[position] != nullptr)
      return Fault(Rule::kRequestArity, "input %s is given twice",
                   Quote(input.name));
    inputs[position] = &input;
  }
  auto vacancy = inputs.begin();
  for (const TensorData& input : request.inputs) {
    if (!input.name.empty()) continue;
    vacancy = std::find(vacancy, inputs.end(), nullptr);
    if (vacancy == inputs.end()) {
      return Fault(Rule::kRequestArity,
                   "%d inputs were given, but the model takes %d: %s",
                   request.inputs.size(), ports.size(), ListNames(ports));
    }
    *vacancy = &input;
  }
  return inputs;
}

absl::Status TypeFault(const Port& port, const Tensor& tensor, DataType given) {
  absl::Status fault =
      Fault(Rule::kRequestArity, "input %s is %s but must be %s",
            Quote(port.name), TypeName(given), TypeName(tensor.dtype));
  if ((kPackedTypes | kMinifloatTypes).contains(tensor.dtype)) {
    return WithHint(std::move(fault),
                    "A .npy file cannot hold this type. Send its bytes through "
                    "the API, or give the model a wider input and a cast.");
  }
  if (!kFloatTypes.contains(given) || tensor.quantization.empty()) return fault;
  return WithHint(
      std::move(fault),
      absl::StrCat("Quantize it with ", tensor.quantization.ToString(), "."));
}

// Names the mistakes that people make most.
absl::Status ShapeFault(const Port& port, const Shape& needed,
                        const Extents& given) {
  Dims shown = needed.dims();
  std::ranges::replace_if(
      shown, [](Dim dim) { return !dim.is_constant(); }, Dim());
  absl::Status fault =
      Fault(Rule::kRequestDimensions, "input %s has shape %s but must have %s",
            Quote(port.name), Shape::Of(given), Shape(shown));
  Extents batched = given;
  batched.insert(batched.begin(), 1);
  if (!ProvablyDiffer(needed, Shape::Of(batched)))
    return WithHint(std::move(fault), "Add a batch axis of 1 in front.");
  if (given.size() == 4 &&
      !ProvablyDiffer(needed, {given[0], given[2], given[3], given[1]})) {
    return WithHint(std::move(fault),
                    "It looks like NCHW, and the model takes NHWC: transpose "
                    "it by (0, 2, 3, 1).");
  }
  return fault;
}

absl::Status CheckInput(const Graph& graph, const Port& port,
                        const Tensor& tensor, const TensorData& input,
                        const Limits& limits) {
  if (input.dtype != tensor.dtype) return TypeFault(port, tensor, input.dtype);
  if (std::ssize(input.dims) > limits.max_rank) {
    return Fault(Rule::kRequestDimensions, "input %s has rank %d, over %s",
                 Quote(port.name), input.dims.size(),
                 DescribeLimit(limits, &Limits::max_rank));
  }
  const Shape shape = Shape::Of(input.dims);
  if (std::ranges::any_of(input.dims,
                          [](int64_t extent) { return extent < 0; })) {
    return Fault(Rule::kRequestUnspecified,
                 "input %s has shape %s, but a request must give every extent",
                 Quote(port.name), shape);
  }
  if (ProvablyDiffer(tensor.shape, shape))
    return ShapeFault(port, tensor.shape, input.dims);
  if (Reach(shape.dims()) > graph.max_elements) {
    return Fault(
        Rule::kRequestDimensions,
        "input %s has shape %s, but a tensor holds at most %d elements",
        Quote(port.name), shape, graph.max_elements);
  }
  const int64_t needed = ByteSize(input.dtype, Product(input.dims));
  if (input.dtype == DataType::kString || std::ssize(input.bytes) == needed)
    return absl::OkStatus();
  return Fault(Rule::kRequestLength,
               "input %s has %d bytes, but %s %s takes %d", Quote(port.name),
               input.bytes.size(), TypeName(input.dtype), shape, needed);
}

}  // namespace

absl::StatusOr<CheckedRequest> CheckRequest(const Graph& graph,
                                            const Request& request,
                                            const Limits& limits) {
  ASSIGN_OR_RETURN(CheckedRequest checked,
                   CheckPartialRequest(graph, request, limits));
  const auto missing = std::ranges::find(checked.inputs, nullptr);
  if (missing == checked.inputs.end()) return checked;
  const std::span<const Port> ports = checked.entry->inputs;
  return Fault(Rule::kRequestArity, "input %s is missing; the model takes %s",
               Quote(ports[missing - checked.inputs.begin()].name),
               ListNames(ports));
}

absl::StatusOr<CheckedRequest> CheckPartialRequest(const Graph& graph,
                                                   const Request& request,
                                                   const Limits& limits) {
  RETURN_IF_ERROR(CheckInputBytes(TotalBytes(request.inputs), limits));
  CheckedRequest checked;
  ASSIGN_OR_RETURN(checked.entry, FindEntryPoint(graph, request.signature));
  const EntryPoint& entry = *checked.entry;
  ASSIGN_OR_RETURN(checked.inputs, MatchInputs(entry.inputs, request));
  for (size_t i = 0; i < entry.inputs.size(); ++i) {
    if (checked.inputs[i] == nullptr) continue;
    const Tensor& tensor =
        graph.subgraphs[entry.subgraph].tensors[entry.inputs[i].tensor];
    RETURN_IF_ERROR(
        CheckInput(graph, entry.inputs[i], tensor, *checked.inputs[i], limits));
  }

  PortIndex outputs(entry.outputs, "output");
  std::vector<bool> asked(request.outputs.empty() ? 0 : entry.outputs.size());
  for (const std::string& name : request.outputs) {
    ASSIGN_OR_RETURN(const size_t position, outputs.Find(name));
    if (asked[position])
      return Fault(Rule::kRequestArity, "output %s is asked for twice",
                   Quote(name));
    asked[position] = true;
    checked.outputs.push_back(&entry.outputs[position]);
  }
  if (request.outputs.empty()) {
    for (const Port& port : entry.outputs) checked.outputs.push_back(&port);
  }
  return checked;
}

int64_t TotalBytes(std::span<const TensorData> tensors) {
  int64_t total = 0;
  for (const TensorData& tensor : tensors)
    total = SaturatingAdd(total, std::ssize(tensor.bytes));
  return total;
}

absl::Status CheckInputBytes(int64_t bytes, const Limits& limits) {
  if (bytes <= limits.max_request_bytes) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      absl::StrCat("the inputs take ", bytes, " bytes, past ",
                   DescribeLimit(limits, &Limits::max_request_bytes)));
}

}  // namespace assay
