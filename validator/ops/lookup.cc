#include "validator/ir/attributes/lookup.h"

#include "validator/ir/elements.h"
#include "validator/ops/common.h"
#include "validator/ops/expect.h"
#include "validator/ops/families.h"

namespace assay {
namespace {

using enum DataType;

// The types whose elements are plain bits.
constexpr TypeSet kPlainTypes =
    TypeSet::All() - TypeSet{kUnknown, kString, kResource, kVariant};

// The length of an int32 list.
absl::StatusOr<Dim> ListLength(const OpContext& op, int input) {
  RETURN_IF_ERROR(op.CheckType(input, {kInt32}));
  ASSIGN_OR_RETURN(const Dims dims, op.ShapeOfRank(input, 1));
  return dims[0];
}

// Of a constant, every `stride`-th element from `first` is below `bound`.
absl::Status CheckIndices(const OpContext& op, int input, Dim bound,
                          int64_t first = 0, int64_t stride = 1) {
  const std::byte* data = op.Constant(input);
  if (data == nullptr) return absl::OkStatus();
  for (int64_t i = first, count = op.shape(input).ElementCount().value();
       i < count; i += stride) {
    const int64_t index = LoadInteger(kInt32, data, i);
    if (index < 0 || index >= bound.value_or(INT64_MAX))
      return op.Fail("%s holds index %d, outside [0, %s)", op.Name(input),
                     index, bound);
  }
  return absl::OkStatus();
}

// The shape of `count` rows of a table.
Dims Rows(Dims table, Dim count) {
  table[0] = count;
  return table;
}

absl::Status CheckBlockScales(const OpContext& op) {
  RETURN_IF_ERROR(op.CheckType(embedding::kTable, {kInt2, kInt4}));
  RETURN_IF_ERROR(op.ShapeOfRank(embedding::kTable, 2).status());
  const Tensor& scales =
      op.subgraph()
          .tensors[op.input(embedding::kTable).quantization.blocks->scales];
  if (scales.dtype == kFloat16 && !scales.sparsity) return absl::OkStatus();
  return Fault(Rule::kTensorBlockQuant,
               "%s has %s scales, but a table needs them dense and in float16",
               op.Name(embedding::kTable),
               scales.sparsity ? "sparse" : TypeName(scales.dtype));
}

absl::Status CheckRowScales(const OpContext& op, Dim rows) {
  RETURN_IF_ERROR(
      op.CheckType(embedding::kTable, kEightBitTypes | TypeSet{kInt2, kInt4}));
  const Quantization& quantization = op.input(embedding::kTable).quantization;
  if (!quantization.per_axis()) {
    RETURN_IF_ERROR(CheckQuantizedInput(op, embedding::kTable));
  } else if (quantization.axis != 0 ||
             ProvablyDiffer(rows, std::ssize(quantization.scales))) {
    return Fault(
        Rule::kTensorPerChannel,
        "%s has %s, but takes one scale or one for each of its %s rows",
        op.Name(embedding::kTable), quantization.ToString(), rows);
  }
  for (const int64_t zero_point : quantization.zero_points) {
    if (zero_point == 0) continue;
    return Fault(
        Rule::kTensorZeroPoint,
        "%s has zero point %d, but a table that is dequantized takes 0",
        op.Name(embedding::kTable), zero_point);
  }
  return absl::OkStatus();
}

absl::Status InferEmbedding(OpContext& op) {
  RETURN_IF_ERROR(op.CheckType(embedding::kTable, kPlainTypes));
  ASSIGN_OR_RETURN(const Dim count, ListLength(op, embedding::kIds));
  ASSIGN_OR_RETURN(const Dims table,
                   op.ShapeOfRank(embedding::kTable, 2, INT32_MAX));
  RETURN_IF_ERROR(CheckIndices(op, embedding::kIds, table[0]));
  const Quantization& quantization = op.input(embedding::kTable).quantization;
  const DataType result = op.output().dtype;
  const bool copies =
      result == op.type(embedding::kTable) || !kFloatTypes.contains(result);
  if (copies && !quantization.per_axis() && !quantization.blocks)
    return SetOutputLike(op, embedding::kTable, Rows(table, count));

  RETURN_IF_ERROR(op.CheckOutputType(0, {kFloat16, kFloat32}));
  RETURN_IF_ERROR(quantization.blocks ? CheckBlockScales(op)
                                      : CheckRowScales(op, table[0]));
  return op.SetOutput(0, result, Rows(table, count));
}

absl::Status InferSparseEmbedding(OpContext& op) {
  ASSIGN_OR_RETURN(const Dim count, ListLength(op, sparse_embedding::kIds));
  ASSIGN_OR_RETURN(const Dim rank,
                   ListLength(op, sparse_embedding::kDenseShape));
  RETURN_IF_ERROR(op.CheckType(sparse_embedding::kPositions, {kInt32}));
  RETURN_IF_ERROR(op.CheckType(sparse_embedding::kWeights, {kFloat32}));
  RETURN_IF_ERROR(op.CheckType(sparse_embedding::kTable, {kFloat32}));
  RETURN_IF_ERROR(op.CheckOutputType(0, {kFloat32}));
  RETURN_IF_ERROR(ExpectShape(op, sparse_embedding::kPositions, {count, rank},
                              "[ids,rank of the dense shape]"));
  RETURN_IF_ERROR(
      ExpectShape(op, sparse_embedding::kWeights, {count}, "[ids]"));
  if (rank.is(0))
    return op.Fail("%s is empty, but needs at least 1 extent",
                   op.Name(sparse_embedding::kDenseShape));
  ASSIGN_OR_RETURN(const Dims table,
                   op.ShapeOfRank(sparse_embedding::kTable, 2, INT32_MAX));
  RETURN_IF_ERROR(CheckIndices(op, sparse_embedding::kIds, table[0]));

  ASSIGN_OR_RETURN(Dims dims,
                   op.SymbolicIntegers(sparse_embedding::kDenseShape));
  dims.pop_back();
  const int64_t bag_axes = std::ssize(dims);
  dims.insert(dims.end(), table.begin() + 1, table.end());
  RETURN_IF_ERROR(op.SetOutput(0, kFloat32, dims));
  for (int64_t axis = 0; axis < bag_axes; ++axis)
    RETURN_IF_ERROR(CheckIndices(op, sparse_embedding::kPositions, dims[axis],
                                 axis, bag_axes + 1));
  return absl::OkStatus();
}

absl::Status CheckAscending(const OpContext& op, int input, Dim count) {
  const std::byte* keys = op.Constant(input);
  for (int64_t i = 1; keys != nullptr && i < count.value(); ++i) {
    const int64_t before = LoadInteger(kInt32, keys, i - 1);
    const int64_t key = LoadInteger(kInt32, keys, i);
    if (key < before)
      return op.Fail("%s has key %d after %d, but must ascend", op.Name(input),
                     key, before);
  }
  return absl::OkStatus();
}

absl::Status InferSortedLookup(OpContext& op) {
  RETURN_IF_ERROR(
      op.CheckType(sorted_lookup::kValues, kPlainTypes | TypeSet{kString}));
  ASSIGN_OR_RETURN(const Dim count, ListLength(op, sorted_lookup::kQueries));
  ASSIGN_OR_RETURN(const Dim rows, ListLength(op, sorted_lookup::kKeys));
  if (rows.is(0))
    return op.Fail("%s is empty, but needs at least 1 key",
                   op.Name(sorted_lookup::kKeys));
  RETURN_IF_ERROR(CheckAscending(op, sorted_lookup::kKeys, rows));
  RETURN_IF_ERROR(op.SetOutput(1, kUint8, {count}));
  const int most_rank =
      op.type(sorted_lookup::kValues) == kString ? 1 : INT32_MAX;
  ASSIGN_OR_RETURN(const Dims values,
                   op.ShapeOfRank(sorted_lookup::kValues, 1, most_rank));
  RETURN_IF_ERROR(ExpectShape(op, sorted_lookup::kKeys, {values[0]},
                              "[rows of the values]"));
  return SetOutputLike(op, sorted_lookup::kValues, Rows(values, count));
}

absl::Status InferLshProjection(OpContext& op) {
  RETURN_IF_ERROR(op.CheckType(lsh::kSeeds, {kFloat32}));
  RETURN_IF_ERROR(op.CheckType(lsh::kItems, kPlainTypes | TypeSet{kString}));
  RETURN_IF_ERROR(ExpectType(op, lsh::kWeights, {kFloat32}));
  ASSIGN_OR_RETURN(const Dims seeds, op.ShapeOfRank(lsh::kSeeds, 2));
  const int64_t functions = seeds[0].value_or(1);
  const int64_t bits = seeds[1].value_or(1);
  const bool packed = op.attrs<LshProjectionAttributes>().packed;
  if (functions < 1 || bits < 1 || bits > 32) {
    return op.Fail(
        "%s has shape %s, but needs at least 1 function of 1 to 32 bits",
        op.Name(lsh::kSeeds), Shape(seeds));
  }
  if (packed && functions > int64_t{1} << (32 - bits)) {
    return op.Fail(
        "%s has %d functions of %d bits, but a function's number and its bits "
        "must fit in 32",
        op.Name(lsh::kSeeds), functions, bits);
  }
  RETURN_IF_ERROR(
      op.SetOutput(0, kInt32, {packed ? seeds[0] : seeds[0] * seeds[1]}));
  ASSIGN_OR_RETURN(const Dims items, op.ShapeOfRank(lsh::kItems, 1, INT32_MAX));
  if (items[0].is(0))
    return op.Fail("%s has no items, but needs at least 1",
                   op.Name(lsh::kItems));
  return ExpectShape(op, lsh::kWeights, {items[0]}, "[items]");
}

absl::Status InferSkipGram(OpContext& op) {
  const auto& options = op.attrs<SkipGramAttributes>();
  if (options.words < 1 || options.max_skip < 0) {
    return op.Fail(
        "the n-gram size is %d and the skip size is %d, but they must be at "
        "least 1 and 0",
        options.words, options.max_skip);
  }
  RETURN_IF_ERROR(op.CheckType(0, {kString}));
  if (op.shape(0).ElementCount().is(0))
    return op.Fail("%s is empty, but must hold a sentence", op.Name(0));
  return op.SetDataDependentOutput(0, kString, Shape::OfRank(1));
}

absl::Status CheckTableTypes(const OpContext& op, DataType key,
                             DataType value) {
  if ((key == kInt64 && value == kString) ||
      (key == kString && value == kInt64))
    return absl::OkStatus();
  return op.Fail(
      "the keys are %s and the values %s, but a table maps int64 to string or "
      "string to int64",
      TypeName(key), TypeName(value));
}

absl::Status CheckHandle(const OpContext& op) {
  RETURN_IF_ERROR(op.CheckType(table::kHandle, {kResource}));
  return op.CheckOneElement(table::kHandle);
}

absl::Status InferTableHandle(OpContext& op) {
  const auto& options = op.attrs<TableAttributes>();
  RETURN_IF_ERROR(CheckTableTypes(op, options.key_type, options.value_type));
  return op.SetOutput(0, kResource, {1});
}

absl::Status InferTableImport(OpContext& op) {
  RETURN_IF_ERROR(CheckHandle(op));
  RETURN_IF_ERROR(
      CheckTableTypes(op, op.type(table::kKeys), op.type(table::kValues)));
  return ExpectShape(op, table::kValues, op.shape(table::kKeys),
                     "that of the keys");
}

absl::Status InferTableFind(OpContext& op) {
  RETURN_IF_ERROR(CheckHandle(op));
  RETURN_IF_ERROR(
      CheckTableTypes(op, op.type(table::kKeys), op.type(table::kValues)));
  if (op.shape(table::kValues).ElementCount().is(0))
    return op.Fail("%s is empty, but must hold the value of a missing key",
                   op.Name(table::kValues));
  return op.SetOutput(0, op.type(table::kValues), op.shape(table::kKeys));
}

absl::Status InferTableSize(OpContext& op) {
  RETURN_IF_ERROR(CheckHandle(op));
  return op.SetOutput(0, kInt64, {1});
}

constexpr OpDefinition kOps[] = {
    {OpKind::kEmbeddingLookup, InferEmbedding},
    {OpKind::kSparseEmbeddingLookup, InferSparseEmbedding},
    {OpKind::kSortedLookup, InferSortedLookup},
    {OpKind::kLshProjection, InferLshProjection},
    {OpKind::kSkipGram, InferSkipGram},
    {OpKind::kTableHandle, InferTableHandle},
    {OpKind::kTableImport, InferTableImport},
    {OpKind::kTableFind, InferTableFind},
    {OpKind::kTableSize, InferTableSize},
};

}  // namespace

std::span<const OpDefinition> LookupOps() { return kOps; }

}  // namespace assay
