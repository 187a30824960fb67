#include "validator/formats/onnx/signature.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <map>
#include <utility>

#include "absl/strings/str_split.h"
#include "validator/formats/onnx/signature_text.h"

namespace assay::onnx {
namespace {

using enum DataType;

constexpr TypeSet kFloats = {kFloat16, kFloat32, kFloat64};
constexpr TypeSet kSigned = {kInt8, kInt16, kInt32, kInt64};
constexpr TypeSet kUnsigned = {kUint8, kUint16, kUint32, kUint64};
constexpr TypeSet kNumbers = kFloats | kSigned | kUnsigned;

constexpr std::pair<std::string_view, TypeSet> kGroups[] = {
    {"floats", kFloats},
    {"signed", kSigned},
    {"unsigned", kUnsigned},
    {"numbers", kNumbers},
    {"classic", kNumbers | TypeSet{kBool, kString, kComplex64, kComplex128}},
    {"wide", {kInt32, kInt64, kUint32, kUint64}},
    {"indices", kIndexTypes},
    {"bytes", kEightBitTypes},
    {"float8s", {kFloat8E4M3, kFloat8E4M3Fnuz, kFloat8E5M2, kFloat8E5M2Fnuz}},
};

TypeSet TypesNamed(std::string_view word) {
  for (const auto& [name, types] : kGroups) {
    if (name == word) return types;
  }
  return {ParseTypeName(word).value()};
}

bool ConsumeSuffix(std::string_view& word, char suffix) {
  if (!word.ends_with(suffix)) return false;
  word.remove_suffix(1);
  return true;
}

// Splits NAME=VALUE.
std::pair<std::string_view, std::string_view> Halves(std::string_view word) {
  const size_t equals = word.find('=');
  return {word.substr(0, equals), word.substr(equals + 1)};
}

// One operator's lists of words by their keyword, as the latest version has
// them.
using Lists = std::map<std::string_view, std::vector<std::string_view>>;

Signature::Operand ReadOperand(std::string_view word, const Lists& lists) {
  auto [name, type] = Halves(word);
  const bool any_number = ConsumeSuffix(type, '*');
  Signature::Operand operand = {
      .name = name,
      .optional = any_number || ConsumeSuffix(type, '?'),
      .variadic = any_number || ConsumeSuffix(type, '+')};
  const bool tied = !type.starts_with('~');
  if (!tied) type.remove_prefix(1);
  const auto variable = lists.find(type);
  if (variable == lists.end()) {
    operand.types = TypesNamed(type);
    return operand;
  }
  if (tied) operand.variable = type;
  for (const std::string_view types : variable->second)
    operand.types = operand.types | TypesNamed(types);
  return operand;
}

Signature::AttributeSlot ReadAttribute(std::string_view word) {
  auto [name, kind] = Halves(word);
  Signature::AttributeSlot slot = {.name = name,
                                   .required = ConsumeSuffix(kind, '!')};
  while (kind != KindName(slot.kind))
    slot.kind = static_cast<AttributeKind>(static_cast<int>(slot.kind) + 1);
  return slot;
}

void FillIn(Lists& lists, Signature& signature) {
  for (const std::string_view word : lists["in"])
    signature.inputs.push_back(ReadOperand(word, lists));
  for (const std::string_view word : lists["out"])
    signature.outputs.push_back(ReadOperand(word, lists));
  for (const std::string_view word : lists["attrs"])
    signature.attributes.push_back(ReadAttribute(word));
}

// See signature_text.h.
std::vector<Signature> ReadVersions(std::span<const std::string_view> words) {
  std::vector<Signature> versions;
  Lists lists;
  std::string_view keyword;
  for (std::string_view word : words) {
    if (std::isdigit(word[0]) != 0) {
      if (!versions.empty()) FillIn(lists, versions.back());
      std::from_chars(word.data(), word.data() + word.size(),
                      versions.emplace_back().version);
    } else if (word == "deprecated") {
      versions.back().deprecated = true;
    } else if (ConsumeSuffix(word, ':')) {
      if (!ConsumeSuffix(word, '+')) lists[word].clear();
      keyword = word;
    } else {
      lists[keyword].push_back(word);
    }
  }
  FillIn(lists, versions.back());
  return versions;
}

using Table = std::map<std::string_view, std::vector<Signature>>;

const Table* ReadTable(std::string_view text) {
  std::map<std::string_view, std::vector<std::string_view>> words;
  std::string_view name;
  for (const absl::string_view line :
       absl::StrSplit(absl::string_view(text.data(), text.size()), '\n',
                      absl::SkipEmpty())) {
    if (line[0] != ' ') {
      name = {line.data(), line.size()};
      continue;
    }
    for (const absl::string_view word :
         absl::StrSplit(line, ' ', absl::SkipEmpty()))
      words[name].emplace_back(word.data(), word.size());
  }
  auto* table = new Table;
  for (const auto& [type, own] : words) (*table)[type] = ReadVersions(own);
  return table;
}

}  // namespace

std::span<const Signature> VersionsOf(std::string_view domain,
                                      std::string_view type) {
  static const Table& standard = *ReadTable(StandardSignatures());
  static const Table& ml = *ReadTable(MlSignatures());
  if (!domain.empty() && domain != kMlDomain) return {};
  const Table& table = domain.empty() ? standard : ml;
  const auto found = table.find(type);
  if (found == table.end()) return {};
  return found->second;
}

const Signature* VersionIn(std::span<const Signature> versions, int64_t opset) {
  const auto newer =
      std::ranges::upper_bound(versions, opset, {}, &Signature::version);
  return newer == versions.begin() ? nullptr : &newer[-1];
}

}  // namespace assay::onnx
