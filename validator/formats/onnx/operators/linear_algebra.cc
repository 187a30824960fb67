#include "validator/ir/attributes/linear_algebra.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "base/text.h"
#include "validator/formats/onnx/operators/families.h"

namespace assay::onnx {
namespace {

constexpr char kEllipsis = EinsumAttributes::kEllipsis;

absl::StatusOr<std::string> ParseTerm(const std::string& text) {
  std::string term = text;
  const size_t ellipsis = term.find("...");
  if (ellipsis != std::string::npos) term.erase(ellipsis, 3);
  if (!std::ranges::all_of(term, absl::ascii_isalpha)) {
    return Fault(Rule::kEinsum,
                 "the equation has the term %s, but a term holds only letters "
                 "and at most one \"...\"",
                 Quote(text));
  }
  if (ellipsis != std::string::npos) term.insert(ellipsis, 1, kEllipsis);
  return term;
}

// How often each letter occurs.
using Census = std::map<char, int64_t>;

std::string ImplicitOutput(const Census& inputs) {
  std::string output(1, kEllipsis);
  for (const auto& [letter, count] : inputs) {
    if (letter != kEllipsis && count == 1) output += letter;
  }
  return output;
}

absl::Status CheckOutput(const std::string& output, const Census& inputs) {
  Census seen;
  for (const char letter : output) {
    if (letter != kEllipsis && !inputs.contains(letter)) {
      return Fault(Rule::kEinsum,
                   "the equation's output has the label %c, but no input does",
                   letter);
    }
    if (++seen[letter] > 1) {
      return Fault(Rule::kEinsum,
                   "the equation's output has the label %c twice", letter);
    }
  }
  return absl::OkStatus();
}

absl::Status Einsum(NodeReader& reader, Node& node) {
  std::string equation(reader.Text("equation"));
  std::erase(equation, ' ');
  const size_t arrow = equation.find("->");
  const std::string left = equation.substr(0, arrow);
  if (const int64_t count = std::ranges::count(left, ',') + 1;
      count != std::ssize(node.inputs)) {
    return Fault(Rule::kEinsum,
                 "the equation %s has terms for %d inputs, but there are %d",
                 Quote(equation), count, node.inputs.size());
  }
  EinsumAttributes terms = {.inputs = absl::StrSplit(left, ',')};
  Census census;
  for (std::string& term : terms.inputs) {
    ASSIGN_OR_RETURN(term, ParseTerm(term));
    for (const char letter : term) ++census[letter];
  }
  if (arrow == std::string::npos) {
    terms.output = ImplicitOutput(census);
  } else {
    ASSIGN_OR_RETURN(terms.output, ParseTerm(equation.substr(arrow + 2)));
    RETURN_IF_ERROR(CheckOutput(terms.output, census));
  }
  node.attributes = std::move(terms);
  return absl::OkStatus();
}

constexpr OperatorRow kRows[] = {
    {"Einsum", OpKind::kEinsum, Rule::kEinsum, Einsum},
    {"Det", OpKind::kDeterminant, Rule::kDeterminant},
};

}  // namespace

std::span<const OperatorRow> LinearAlgebraRows() { return kRows; }

}  // namespace assay::onnx
