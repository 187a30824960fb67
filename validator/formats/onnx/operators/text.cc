#include "validator/ir/attributes/text.h"

#include <string_view>
#include <utility>
#include <vector>

#include "validator/formats/onnx/operators/families.h"

namespace assay::onnx {
namespace {

absl::Status ImportVectorizer(NodeReader& reader, Node& node) {
  NgramAttributes options = {
      .weighting = static_cast<NgramAttributes::Weighting>(
          reader.Choice("mode", {"TF", "IDF", "TFIDF"})),
      .shortest = reader.WideInt("min_gram_length"),
      .longest = reader.WideInt("max_gram_length"),
      .max_skip = reader.WideInt("max_skip_count"),
      .pool = reader.WideInts("pool_int64s"),
      .starts = reader.WideInts("ngram_counts"),
      .counters = reader.WideInts("ngram_indexes"),
      .weights = reader.Floats("weights")};
  const std::vector<std::string_view> words = reader.Texts("pool_strings");
  if (!words.empty()) options.pool.clear();
  for (const std::string_view word : words) {
    const int64_t unused = std::ssize(options.words);
    options.pool.push_back(
        options.words.try_emplace(word, unused).first->second);
  }
  node.attributes = std::move(options);
  return absl::OkStatus();
}

absl::Status ImportConcat(NodeReader& /*reader*/, Node& node) {
  node.attributes = TextAttributes{TextAttributes::kConcat};
  return absl::OkStatus();
}

absl::Status ImportSplit(NodeReader& reader, Node& node) {
  node.attributes =
      TextAttributes{.function = TextAttributes::kSplit,
                     .delimiter = reader.Text("delimiter"),
                     .max_splits = reader.WideInt("maxsplit", INT64_MAX)};
  return absl::OkStatus();
}

absl::Status ImportNormalizer(NodeReader& reader, Node& node) {
  TextAttributes options = {.function = TextAttributes::kNormalize,
                            .stop_words = reader.Texts("stopwords")};
  const bool changes_case =
      reader.Choice("case_change_action", {"NONE", "LOWER", "UPPER"}) != 0;
  const bool ignores_case =
      !reader.Flag("is_case_sensitive") && !options.stop_words.empty();
  options.depends_on_case = changes_case || ignores_case;
  reader.Ignore("locale");
  node.attributes = std::move(options);
  return absl::OkStatus();
}

absl::Status ImportMatch(NodeReader& reader, Node& node) {
  reader.Ignore("pattern");
  node.attributes = TextAttributes{TextAttributes::kMatch};
  return absl::OkStatus();
}

constexpr OperatorRow kRows[] = {
    {"TfIdfVectorizer", OpKind::kNgramCount, Rule::kText, ImportVectorizer},
    {"StringConcat", OpKind::kText, Rule::kText, ImportConcat},
    {"StringSplit", OpKind::kText, Rule::kText, ImportSplit},
    {"StringNormalizer", OpKind::kText, Rule::kText, ImportNormalizer},
    {"RegexFullMatch", OpKind::kText, Rule::kText, ImportMatch},
};

}  // namespace

std::span<const OperatorRow> TextRows() { return kRows; }

}  // namespace assay::onnx
