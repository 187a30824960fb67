#include "validator/formats/onnx/functions.h"

#include <algorithm>
#include <span>

#include "absl/container/flat_hash_set.h"
#include "base/saturating.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "validator/formats/onnx/attributes.h"
#include "validator/formats/onnx/signature.h"
#include "validator/report/fault.h"

namespace assay::onnx {
namespace {

// The format's own limits.
constexpr size_t kMaxFunctions = 10'000;
constexpr int64_t kMaxCallDepth = 100;

absl::Status CheckDistinct(std::span<const std::string_view> names,
                           const char* role) {
  absl::flat_hash_set<std::string_view> seen;
  for (const std::string_view name : names) {
    if (name.empty())
      return Fault(Rule::kOnnxFunction, "one of its %ss has no name", role);
    if (!seen.insert(name).second)
      return Fault(Rule::kOnnxFunction, "it has two %ss named %s", role,
                   Quote(name));
  }
  return absl::OkStatus();
}

absl::Status CheckDeclaration(const FunctionMessage& function) {
  if (function.name.empty())
    return Fault(Rule::kOnnxFunction, "it has no name");
  RETURN_IF_ERROR(CheckDistinct(function.inputs, "input"));
  RETURN_IF_ERROR(CheckDistinct(function.outputs, "output"));
  RETURN_IF_ERROR(CheckAttributes(function.defaults, /*in_function=*/false));
  std::vector<std::string_view> attributes = function.attribute_names;
  for (const Attribute& attribute : function.defaults)
    attributes.push_back(attribute.name);
  return CheckDistinct(attributes, "attribute");
}

}  // namespace

Functions::Functions(const ModelMessage& model, Findings& findings)
    : findings_(findings) {
  if (model.functions.size() > kMaxFunctions) {
    findings.Check(Fault(Rule::kOnnxFunction,
                         "the model has %d functions, but may have at most %d",
                         model.functions.size(), kMaxFunctions));
  }
  for (const FunctionMessage& function : model.functions) {
    // The standard's operators cannot be redefined.
    if (!VersionsOf(function.domain, function.name).empty()) continue;
    const auto [entry, added] = entries_.try_emplace(
        {function.domain, function.name, function.overload},
        Entry{{&function}});
    Blame(entry->second,
          added ? CheckDeclaration(function)
                : Fault(Rule::kOnnxFunction, "it is defined twice"));
  }
  for (auto& [key, entry] : entries_) MeasureCall(entry);
}

const Functions::Function* Functions::Find(const NodeMessage& node) const {
  const auto found = entries_.find({node.domain, node.type, node.overload});
  return found == entries_.end() ? nullptr : &found->second;
}

int64_t Functions::ExpandedSize(const std::vector<NodeMessage>& nodes) {
  return MeasureNodes(nodes).size;
}

Functions::Measure Functions::MeasureNodes(
    const std::vector<NodeMessage>& nodes) {
  Measure total = {.size = std::ssize(nodes)};
  const auto add = [&](Measure part) {
    total = {SaturatingAdd(total.size, part.size),
             std::max(total.depth, part.depth)};
  };
  for (const NodeMessage& node : nodes) {
    if (const auto found =
            entries_.find({node.domain, node.type, node.overload});
        found != entries_.end())
      add(MeasureCall(found->second));
    for (const Attribute& attribute : node.attributes) {
      for (const GraphMessage& graph : attribute.graphs)
        add(MeasureNodes(graph.nodes));
    }
  }
  return total;
}

Functions::Measure Functions::MeasureCall(Entry& entry) {
  if (entry.state == Entry::State::kOpen)
    Blame(entry, Fault(Rule::kOnnxFunction,
                       "it calls itself, directly or through other functions"));
  if (entry.state == Entry::State::kNew && open_calls_ < kMaxCallDepth) {
    entry.state = Entry::State::kOpen;
    ++open_calls_;
    const Measure body = MeasureNodes(entry.message->nodes);
    --open_calls_;
    entry.state = Entry::State::kMeasured;
    entry.size = body.size;
    entry.depth = body.depth + 1;
  }
  if (entry.state == Entry::State::kNew || entry.depth > kMaxCallDepth) {
    Blame(entry,
          Fault(Rule::kOnnxFunction, "it is in a chain of more than %d calls",
                kMaxCallDepth));
  }
  return entry.faulty ? Measure() : Measure{entry.size, entry.depth};
}

void Functions::Blame(Entry& entry, const absl::Status& fault) {
  if (fault.ok() || entry.faulty) return;
  entry.faulty = true;
  findings_.Check(WithContext(fault, "function " + Quote(entry.message->name)));
}

}  // namespace assay::onnx
