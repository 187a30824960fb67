#include "validator/formats/onnx/attributes.h"

#include <algorithm>
#include <bit>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "validator/report/fault.h"

namespace assay::onnx {
namespace {

using enum AttributeKind;

// Returns what is wrong, to follow the attribute's name.
std::string FlawOf(const Attribute& attribute, bool in_function) {
  if (attribute.kind == kUndefined || attribute.kind == kUnknown)
    return "has no type that ONNX defines";
  if (!attribute.reference.empty()) {
    if (!in_function)
      return "refers to a function's attribute, but is in no function";
    return attribute.held == 0 ? "" : "is a reference, yet holds a value";
  }
  const unsigned own = 1U << static_cast<int>(attribute.kind);
  if (const unsigned others = attribute.held & ~own; others != 0) {
    return absl::StrCat(
        "has type ", KindName(attribute.kind), " but holds a value of type ",
        KindName(static_cast<AttributeKind>(std::countr_zero(others))));
  }
  // A writer may leave out a number of 0, an empty string and an empty list.
  const bool needs_value =
      attribute.kind == kTensor || attribute.kind == kGraph ||
      attribute.kind == kSparseTensor || attribute.kind == kType;
  return needs_value && attribute.held == 0 ? "holds no value" : "";
}

std::string ListNames(const Signature& signature) {
  std::string text;
  for (const Signature::AttributeSlot& slot : signature.attributes)
    absl::StrAppend(&text, text.empty() ? "" : ", ", std::string(slot.name));
  return text.empty() ? "none" : text;
}

}  // namespace

absl::Status CheckAttributes(std::span<const Attribute> attributes,
                             bool in_function) {
  absl::flat_hash_set<std::string_view> names;
  for (const Attribute& attribute : attributes) {
    if (attribute.name.empty())
      return Fault(Rule::kOnnxAttribute, "one of its attributes has no name");
    const std::string flaw = names.insert(attribute.name).second
                                 ? FlawOf(attribute, in_function)
                                 : "is set twice";
    if (!flaw.empty())
      return Fault(Rule::kOnnxAttribute, "attribute %s %s",
                   Quote(attribute.name), flaw);
  }
  return absl::OkStatus();
}

ResolvedAttributes Resolve(std::span<const Attribute> attributes,
                           const AttributeBindings* bindings) {
  ResolvedAttributes resolved;
  for (const Attribute& attribute : attributes) {
    if (attribute.name.starts_with("__")) continue;
    const Attribute* value = &attribute;
    if (!attribute.reference.empty()) {
      const auto found = bindings->find(attribute.reference);
      if (found == bindings->end()) continue;
      value = found->second;
    }
    resolved.names.push_back(attribute.name);
    resolved.values.push_back(value);
  }
  return resolved;
}

absl::Status CheckAttributes(const ResolvedAttributes& attributes,
                             const Signature& signature) {
  for (size_t i = 0; i < attributes.names.size(); ++i) {
    const std::string_view name = attributes.names[i];
    const auto slot = std::ranges::find(signature.attributes, name,
                                        &Signature::AttributeSlot::name);
    if (slot == signature.attributes.end()) {
      return Fault(Rule::kOnnxNodeSchema,
                   "it has no attribute %s in this opset; it has %s",
                   Quote(name), ListNames(signature));
    }
    if (const AttributeKind kind = attributes.values[i]->kind;
        kind != slot->kind) {
      return Fault(Rule::kOnnxAttribute,
                   "attribute %s has type %s but must have type %s",
                   Quote(name), KindName(kind), KindName(slot->kind));
    }
  }
  for (const Signature::AttributeSlot& slot : signature.attributes) {
    if (slot.required && std::ranges::count(attributes.names, slot.name) == 0) {
      return Fault(Rule::kOnnxNodeSchema,
                   "it lacks attribute %s, which is required",
                   Quote(slot.name));
    }
  }
  return absl::OkStatus();
}

}  // namespace assay::onnx
