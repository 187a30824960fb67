#ifndef ASSAY_VALIDATOR_TARGETS_OPERATOR_TABLE_H_
#define ASSAY_VALIDATOR_TARGETS_OPERATOR_TABLE_H_

#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "absl/strings/str_split.h"
#include "validator/ir/graph.h"

namespace assay {

// Finds rows by source operator. A row's `operators` has names with spaces
// between them, and "custom:" before that of a custom operator. Those after a
// "|" are ONNX's.
template <typename Row>
class OperatorTable {
 public:
  // `rows` outlives the table.
  explicit OperatorTable(std::span<const Row> rows) {
    constexpr std::string_view kCustom = "custom:";
    for (const Row& row : rows) {
      Index* standard = &builtin_;
      for (const absl::string_view word : absl::StrSplit(row.operators, ' ')) {
        const std::string_view name(word.data(), word.size());
        if (name == "|") {
          standard = &onnx_;
        } else if (name.starts_with(kCustom)) {
          custom_[name.substr(kCustom.size())].push_back(&row);
        } else {
          (*standard)[name].push_back(&row);
        }
      }
    }
  }

  // In the table's order.
  std::span<const Row* const> All(
      const Origin& origin, std::string_view format = kTfliteFormat) const {
    const bool is_onnx = format == kOnnxFormat;
    if (is_onnx && origin.custom) return {};
    const Index& tflite = origin.custom ? custom_ : builtin_;
    const Index& index = is_onnx ? onnx_ : tflite;
    const auto found = index.find(origin.type);
    if (found == index.end()) return {};
    return found->second;
  }

  // Null if there is none.
  const Row* First(const Origin& origin,
                   std::string_view format = kTfliteFormat) const {
    const auto rows = All(origin, format);
    return rows.empty() ? nullptr : rows.front();
  }

 private:
  using Index = std::unordered_map<std::string_view, std::vector<const Row*>>;

  Index builtin_;
  Index custom_;
  Index onnx_;
};

}  // namespace assay

#endif  // ASSAY_VALIDATOR_TARGETS_OPERATOR_TABLE_H_
