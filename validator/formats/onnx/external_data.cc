#include "validator/formats/onnx/external_data.h"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <utility>

#include "absl/strings/numbers.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "validator/formats/onnx/already_reported.h"
#include "validator/report/fault.h"

namespace assay::onnx {
namespace {

std::optional<std::string_view> ValueOf(const TensorMessage& tensor,
                                        std::string_view key) {
  std::optional<std::string_view> value;
  for (const KeyValue& entry : tensor.external) {
    if (entry.key == key) value = entry.value;
  }
  return value;
}

// Without "." and doubled slashes.
std::string Normalized(std::string_view name) {
  return std::filesystem::path(name).lexically_normal();
}

absl::StatusOr<std::string> LocationOf(const TensorMessage& tensor) {
  constexpr size_t kLongestPath = 4096;
  const std::string_view location = ValueOf(tensor, "location").value_or("");
  if (location.empty())
    return Fault(Rule::kOnnxExternalData,
                 "its data is external, but has no location");
  if (location.size() > kLongestPath ||
      location.find('\0') != std::string_view::npos) {
    return Fault(Rule::kOnnxExternalData,
                 "its data's location, %s, is no file name", Quote(location));
  }
  const std::filesystem::path path(location);
  if (path.is_absolute() || std::ranges::count(path, "..") > 0) {
    return WithHint(
        Fault(Rule::kOnnxExternalData,
              "its data's location, %s, must be relative and have no \"..\"",
              Quote(location)),
        "Save the model again with its weight files in its own folder.");
  }
  return Normalized(location);
}

absl::StatusOr<int64_t> NumberOf(const TensorMessage& tensor, const char* key,
                                 int64_t otherwise) {
  const std::optional<std::string_view> text = ValueOf(tensor, key);
  int64_t number = otherwise;
  if (!text ||
      (absl::SimpleAtoi({text->data(), text->size()}, &number) && number >= 0))
    return number;
  return Fault(Rule::kOnnxExternalData,
               "its data's %s is %s but must be a count of bytes", key,
               Quote(*text));
}

class LocationFinder {
 public:
  void Visit(const GraphMessage& graph) {
    VisitAll(graph.initializers);
    VisitAll(graph.sparse_initializers);
    VisitAll(graph.nodes);
  }
  void Visit(const FunctionMessage& function) {
    VisitAll(function.defaults);
    VisitAll(function.nodes);
  }
  void Visit(const NodeMessage& node) { VisitAll(node.attributes); }
  void Visit(const Attribute& attribute) {
    VisitAll(attribute.tensors);
    VisitAll(attribute.graphs);
    if (attribute.sparse_tensor) Visit(*attribute.sparse_tensor);
  }
  void Visit(const SparseTensorMessage& sparse) {
    Visit(sparse.values);
    Visit(sparse.indices);
  }
  void Visit(const TensorMessage& tensor) {
    if (!tensor.is_external) return;
    if (absl::StatusOr<std::string> location = LocationOf(tensor);
        location.ok())
      locations_.insert(*std::move(location));
  }

  template <typename Message>
  void VisitAll(const std::vector<Message>& messages) {
    for (const Message& message : messages) Visit(message);
  }

  const std::set<std::string>& locations() const { return locations_; }

 private:
  std::set<std::string> locations_;
};

}  // namespace

ExternalData::ExternalData(const ModelFiles& files) {
  for (const ModelFile& file : std::span(files).subspan(1))
    files_.emplace(Normalized(file.name), file.contents.bytes());
}

absl::StatusOr<ByteSpan> ExternalData::Find(const TensorMessage& tensor,
                                            int64_t size) {
  if (!tensor.fields.empty())
    return Fault(Rule::kOnnxExternalData,
                 "its data is external, yet it holds some itself");
  ASSIGN_OR_RETURN(const std::string location, LocationOf(tensor));
  ASSIGN_OR_RETURN(const int64_t offset, NumberOf(tensor, "offset", 0));
  ASSIGN_OR_RETURN(const int64_t length, NumberOf(tensor, "length", 0));
  // A length of 0 is one that is not stated.
  if (length != 0 && length != size) {
    return Fault(
        Rule::kOnnxExternalData,
        "its data's length is %d bytes, but its type and shape take %d", length,
        size);
  }
  const auto file = files_.find(location);
  if (file == files_.end()) {
    return OnceFor(
        location,
        WithHint(
            Fault(
                Rule::kOnnxExternalData,
                "its data is in the file %s, which did not come with the model",
                Quote(location)),
            "Put that file beside the model, or send it in the same upload "
            "under that name."));
  }
  const int64_t available = std::ssize(file->second);
  if (offset > available || size > available - offset) {
    return OnceFor(
        location,
        Fault(
            Rule::kOnnxExternalData,
            "its data is %d bytes at offset %d of %s, which has only %d bytes",
            size, offset, Quote(location), available));
  }
  return file->second.subspan(offset, size);
}

absl::Status ExternalData::OnceFor(const std::string& location,
                                   absl::Status fault) {
  return blamed_.insert(location).second ? std::move(fault) : AlreadyReported();
}

std::vector<std::string> ExternalLocations(const ModelMessage& model) {
  LocationFinder finder;
  if (model.graph) finder.Visit(*model.graph);
  finder.VisitAll(model.functions);
  return {finder.locations().begin(), finder.locations().end()};
}

}  // namespace assay::onnx
