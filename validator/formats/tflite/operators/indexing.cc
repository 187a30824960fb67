#include "validator/ir/attributes/indexing.h"

#include "validator/formats/tflite/operator_reader.h"
#include "validator/formats/tflite/operators/copied_types.h"
#include "validator/formats/tflite/operators/default_attributes.h"
#include "validator/formats/tflite/operators/families.h"

namespace assay::tflite {
namespace {

absl::Status ImportGather(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options,
                   reader.Options<fb::Gather>(fb::Options::Gather));
  node.attributes = GatherAttributes{options->axis(), options->batch_dims()};
  return absl::OkStatus();
}

// LiteRT does not act on the one option, `validate_indices`.
absl::Status ImportSparseToDense(OperatorReader& reader, Node& /*node*/) {
  return reader.Options<fb::SparseToDense>(fb::Options::SparseToDense).status();
}

absl::Status ImportUnique(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options,
                   reader.Options<fb::Unique>(fb::Options::Unique));
  ASSIGN_OR_RETURN(const DataType type,
                   OperatorReader::Type(options->index_type()));
  node.attributes = UniqueAttributes();
  const DataType declared = reader.tensor(node.outputs[1]).dtype;
  if (reader.has_options() && type == declared) return absl::OkStatus();
  return Fault(
      Rule::kUnique, "the second output is %s, but the options ask for %s",
      TypeName(declared), reader.has_options() ? TypeName(type) : "no type");
}

constexpr TypeSet kBasicOrBoolTypes = kBasicTypes | TypeSet{DataType::kBool};

constexpr OperatorRow kRows[] = {
    {"GATHER",
     OpKind::kGather,
     Rule::kGather,
     2,
     1,
     ImportGather,
     {.types = kCommonTypes | TypeSet{DataType::kInt4, DataType::kString}}},
    {"GATHER_ND",
     OpKind::kGatherNd,
     Rule::kGatherNd,
     2,
     1,
     WithDefault<GatherNdAttributes>,
     {.types = kCommonTypes | TypeSet{DataType::kString}}},
    {"SCATTER_ND",
     OpKind::kScatterNd,
     Rule::kScatterNd,
     3,
     1,
     nullptr,
     {.input = 1, .types = kBasicOrBoolTypes}},
    {"SPARSE_TO_DENSE",
     OpKind::kSparseToDense,
     Rule::kSparseToDense,
     4,
     1,
     ImportSparseToDense,
     {.input = 2, .types = kBasicTypes}},
    {"TOPK_V2",
     OpKind::kTopK,
     Rule::kTopK,
     2,
     2,
     WithDefault<TopKAttributes>,
     {.types = kBasicOrInt16Types}},
    {"WHERE",
     OpKind::kNonZero,
     Rule::kWhere,
     1,
     1,
     WithDefault<NonZeroAttributes>,
     {.types = kBasicOrBoolTypes | TypeSet{DataType::kUint32}}},
    {"UNIQUE",
     OpKind::kUnique,
     Rule::kUnique,
     1,
     2,
     ImportUnique,
     {.types = kBasicOrInt16Types}},
};

}  // namespace

std::span<const OperatorRow> IndexingRows() { return kRows; }

}  // namespace assay::tflite
