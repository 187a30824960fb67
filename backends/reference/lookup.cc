#include "validator/ir/attributes/lookup.h"

#include <farmhash.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "backends/reference/copy.h"
#include "backends/reference/families.h"
#include "base/half.h"
#include "validator/ir/elements.h"

namespace assay::reference {
namespace {

absl::Status CheckIndex(const char* what, int64_t index, int64_t bound) {
  if (index >= 0 && index < bound) return absl::OkStatus();
  return DataError("%s %d is outside [0, %d)", what, index, bound);
}

int64_t RowLength(const TensorView& table) {
  return Product(std::span(table.dims).subspan(1));
}

void CopyRow(const TensorView& table, int64_t row, const TensorView& output,
             int64_t to) {
  const int64_t length = RowLength(table);
  CopyRun(table, row * length, output, to * length, length);
}

void DequantizeRow(const KernelContext& context, int64_t row, int64_t to) {
  const TensorView& table = context.input(embedding::kTable);
  const TensorView& output = context.output();
  const auto& blocks = table.quantization->blocks;
  const DataType stored =
      table.dtype == DataType::kUint8 ? DataType::kInt8 : table.dtype;
  const int64_t length = RowLength(table);
  for (int64_t i = 0; i < length; ++i) {
    const int64_t from = row * length + i;
    float scale = table.quantization->scale(row);
    if (blocks) {
      const Tensor& scales = context.node().subgraph().tensors[blocks->scales];
      scale = static_cast<float>(LoadNumber(scales.dtype, scales.data.data(),
                                            from / blocks->block_size));
    }
    const float value =
        static_cast<float>(LoadInteger(stored, table.data, from)) * scale;
    if (output.dtype == DataType::kFloat16) {
      output.as<Float16>()[to * length + i] = static_cast<Float16>(value);
    } else {
      output.as<float>()[to * length + i] = value;
    }
  }
}

absl::Status RunEmbedding(KernelContext& context) {
  const auto ids = context.input(embedding::kIds).elements<const int32_t>();
  const TensorView& table = context.input(embedding::kTable);
  for (size_t i = 0; i < ids.size(); ++i) {
    RETURN_IF_ERROR(CheckIndex("id", ids[i], table.dims[0]));
    if (context.output().dtype == table.dtype) {
      CopyRow(table, ids[i], context.output(), i);
    } else {
      DequantizeRow(context, ids[i], i);
    }
  }
  return absl::OkStatus();
}

// The bag of the `index`-th id, counted through the output's leading axes.
absl::StatusOr<int64_t> BagOf(const KernelContext& context, int64_t index) {
  const TensorView& positions = context.input(sparse_embedding::kPositions);
  const int64_t rank = positions.dims[1];
  int64_t bag = 0;
  for (int64_t axis = 0; axis + 1 < rank; ++axis) {
    const int32_t position = positions.as<const int32_t>()[index * rank + axis];
    RETURN_IF_ERROR(
        CheckIndex("position", position, context.output().dims[axis]));
    bag = bag * context.output().dims[axis] + position;
  }
  return bag;
}

absl::Status RunSparseEmbedding(KernelContext& context) {
  using enum SparseEmbeddingAttributes::Divisor;
  const auto divisor = context.attrs<SparseEmbeddingAttributes>().divisor;
  const auto ids =
      context.input(sparse_embedding::kIds).elements<const int32_t>();
  const auto weights =
      context.input(sparse_embedding::kWeights).elements<const float>();
  const TensorView& table = context.input(sparse_embedding::kTable);
  const int64_t length = RowLength(table);
  const auto output = context.output().elements<float>();
  std::ranges::fill(output, 0);

  std::vector<int64_t> bags(ids.size());
  for (size_t i = 0; i < ids.size(); ++i) {
    RETURN_IF_ERROR(CheckIndex("id", ids[i], table.dims[0]));
    ASSIGN_OR_RETURN(bags[i], BagOf(context, i));
  }
  for (size_t i = 0; i < ids.size();) {
    const int64_t bag = bags[i];
    const auto sum = output.subspan(bag * length, length);
    float total = 0;
    for (; i < ids.size() && bags[i] == bag; ++i) {
      const float* row = table.as<const float>() + ids[i] * length;
      for (int64_t k = 0; k < length; ++k) sum[k] += row[k] * weights[i];
      total += divisor == kNormOfWeights ? weights[i] * weights[i] : weights[i];
    }
    if (divisor == kOne) continue;
    for (float& value : sum)
      value /= divisor == kNormOfWeights ? std::sqrt(total) : total;
  }
  return absl::OkStatus();
}

absl::Status RunSortedLookup(KernelContext& context) {
  const auto queries =
      context.input(sorted_lookup::kQueries).elements<const int32_t>();
  const auto keys =
      context.input(sorted_lookup::kKeys).elements<const int32_t>();
  if (!std::ranges::is_sorted(keys)) return DataError("the keys must ascend");
  const TensorView& output = context.output();
  if (output.dtype == DataType::kString) {
    std::ranges::fill(output.elements<std::string_view>(), "");
  } else {
    std::fill_n(output.data, output.byte_size(), std::byte{0});
  }
  for (size_t i = 0; i < queries.size(); ++i) {
    const auto found = std::ranges::lower_bound(keys, queries[i]);
    const bool hit = found != keys.end() && *found == queries[i];
    if (hit)
      CopyRow(context.input(sorted_lookup::kValues), found - keys.begin(),
              output, i);
    context.output(1).as<uint8_t>()[i] = hit ? 1 : 0;
  }
  return absl::OkStatus();
}

bool ProjectionIsPositive(const KernelContext& context, float seed) {
  const TensorView& items = context.input(lsh::kItems);
  const size_t item_bytes = items.byte_size() / items.dims[0];
  std::string key(AsText(std::as_bytes(std::span(&seed, 1))));
  double sum = 0;
  for (int64_t i = 0; i < items.dims[0]; ++i) {
    key.resize(sizeof(seed));
    key += AsText({items.data + i * item_bytes, item_bytes});
    const auto hash = static_cast<double>(
        static_cast<int64_t>(util::Fingerprint64(key.data(), key.size())));
    sum += context.has_input(lsh::kWeights)
               ? context.input(lsh::kWeights).as<const float>()[i] * hash
               : hash;
  }
  return sum > 0;
}

absl::Status RunLshProjection(KernelContext& context) {
  const TensorView& seeds = context.input(lsh::kSeeds);
  const bool packed = context.attrs<LshProjectionAttributes>().packed;
  const float* seed = seeds.as<const float>();
  auto* output = context.output().as<int32_t>();
  for (int64_t function = 0; function < seeds.dims[0]; ++function) {
    RETURN_IF_ERROR(context.CheckRunning());
    int64_t signature = function;
    for (int64_t i = 0; i < seeds.dims[1]; ++i) {
      const int bit = ProjectionIsPositive(context, *seed++) ? 1 : 0;
      signature = signature << 1 | bit;
      if (!packed) *output++ = bit;
    }
    if (packed) *output++ = static_cast<int32_t>(signature);
  }
  return absl::OkStatus();
}

absl::Status SupportsLshProjection(const NodeView& node) {
  if (node.input(lsh::kItems).dtype != DataType::kString)
    return absl::OkStatus();
  return Decline("it does not hash strings");
}

std::vector<std::string_view> SplitWords(std::string_view sentence) {
  std::vector<std::string_view> words;
  for (auto start = sentence.begin(); start != sentence.end();) {
    const auto end = std::find_if(start, sentence.end(), absl::ascii_isspace);
    if (end != start) words.emplace_back(start, end);
    start = std::find_if_not(end, sentence.end(), absl::ascii_isspace);
  }
  return words;
}

absl::Status RunSkipGram(KernelContext& context) {
  const auto& options = context.attrs<SkipGramAttributes>();
  std::vector<std::string_view> words =
      SplitWords(*context.input(0).as<const std::string_view>());
  if (std::ssize(words) < options.words) words.clear();

  // Depth first, and a run comes after those that extend it.
  std::vector<std::string_view> grams;
  std::vector<int64_t> run;
  for (int64_t next = 0; !run.empty() || next < std::ssize(words);) {
    RETURN_IF_ERROR(context.CheckRunning());
    if (std::ssize(run) < options.words && next < std::ssize(words) &&
        (run.empty() || next - run.back() - 1 <= options.max_skip)) {
      run.push_back(next++);
      continue;
    }
    if (options.shorter_too || std::ssize(run) == options.words) {
      std::string text;
      for (const int64_t word : run)
        text.append(text.empty() ? "" : " ").append(words[word]);
      RETURN_IF_ERROR(context.Charge(2 * sizeof(std::string_view)));
      ASSIGN_OR_RETURN(grams.emplace_back(),
                       context.KeepString(std::move(text)));
    }
    next = run.back() + 1;
    run.pop_back();
  }
  RETURN_IF_ERROR(context.AllocateOutput(0, {std::ssize(grams)}));
  std::ranges::copy(grams, context.output().as<std::string_view>());
  return absl::OkStatus();
}

struct Table {
  // kUnknown until a handle has been made.
  DataType key_type = DataType::kUnknown;
  bool filled = false;
  // The one with the table's key type is used.
  absl::flat_hash_map<std::string_view, int64_t> numbers;
  absl::flat_hash_map<int64_t, std::string_view> texts;
};

absl::Status RunTableHandle(KernelContext& context) {
  const auto& options = context.attrs<TableAttributes>();
  Table& table = context.State<Table>(options.id);
  if (table.key_type == DataType::kUnknown) table.key_type = options.key_type;
  *context.output().as<int32_t>() = options.id;
  return absl::OkStatus();
}

absl::StatusOr<Table*> FindTable(KernelContext& context) {
  const int32_t id = *context.input(table::kHandle).as<const int32_t>();
  Table& table = context.State<Table>(id);
  if (table.key_type == DataType::kUnknown)
    return DataError("resource %d is not a table", id);
  if (context.has_input(table::kKeys) &&
      context.input(table::kKeys).dtype != table.key_type) {
    return DataError("the keys are %s, but table %d takes %s",
                     TypeName(context.input(table::kKeys).dtype), id,
                     TypeName(table.key_type));
  }
  return &table;
}

template <typename Key, typename Value>
absl::Status Import(KernelContext& context,
                    absl::flat_hash_map<Key, Value>& map) {
  const auto keys = context.input(table::kKeys).elements<const Key>();
  // The map's capacity stays below three times its size.
  RETURN_IF_ERROR(
      context.Charge(3 * keys.size() * (sizeof(Key) + sizeof(Value))));
  map.reserve(keys.size());
  for (size_t i = 0; i < keys.size(); ++i)
    map.emplace(keys[i], context.input(table::kValues).as<const Value>()[i]);
  return absl::OkStatus();
}

absl::Status RunTableImport(KernelContext& context) {
  ASSIGN_OR_RETURN(Table* const table, FindTable(context));
  if (std::exchange(table->filled, true)) return absl::OkStatus();
  return table->key_type == DataType::kString ? Import(context, table->numbers)
                                              : Import(context, table->texts);
}

template <typename Key, typename Value>
absl::Status Find(KernelContext& context,
                  const absl::flat_hash_map<Key, Value>& map) {
  const Value missing = *context.input(table::kValues).as<const Value>();
  auto* output = context.output().as<Value>();
  for (const Key& key : context.input(table::kKeys).elements<const Key>()) {
    const auto found = map.find(key);
    *output++ = found == map.end() ? missing : found->second;
  }
  return absl::OkStatus();
}

absl::Status RunTableFind(KernelContext& context) {
  ASSIGN_OR_RETURN(const Table* table, FindTable(context));
  if (!table->filled)
    return DataError("the table is read before anything is imported into it");
  return table->key_type == DataType::kString ? Find(context, table->numbers)
                                              : Find(context, table->texts);
}

absl::Status RunTableSize(KernelContext& context) {
  ASSIGN_OR_RETURN(const Table* table, FindTable(context));
  *context.output().as<int64_t>() =
      std::ssize(table->numbers) + std::ssize(table->texts);
  return absl::OkStatus();
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kEmbeddingLookup, RunEmbedding},
    {OpKind::kSparseEmbeddingLookup, RunSparseEmbedding},
    {OpKind::kSortedLookup, RunSortedLookup},
    {OpKind::kLshProjection, RunLshProjection, SupportsLshProjection},
    {OpKind::kSkipGram, RunSkipGram},
    {OpKind::kTableHandle, RunTableHandle},
    {OpKind::kTableImport, RunTableImport},
    {OpKind::kTableFind, RunTableFind},
    {OpKind::kTableSize, RunTableSize},
};

}  // namespace

std::span<const KernelEntry> LookupKernels() { return kKernels; }

}  // namespace assay::reference
