#include "validator/ir/attributes/lookup.h"

#include "validator/formats/tflite/operator_reader.h"
#include "validator/formats/tflite/operators/families.h"

namespace assay::tflite {
namespace {

absl::Status ImportSparseEmbedding(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options, reader.Options<fb::SparseEmbedding>(
                                            fb::Options::SparseEmbedding));
  ASSIGN_OR_RETURN(const int combiner,
                   reader.Enum("combiner", options->combiner(), 3));
  node.attributes = SparseEmbeddingAttributes{
      static_cast<SparseEmbeddingAttributes::Divisor>(combiner)};
  return absl::OkStatus();
}

absl::Status ImportLshProjection(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options, reader.Options<fb::LshProjection>(
                                            fb::Options::LshProjection));
  ASSIGN_OR_RETURN(const int type, reader.Enum("type", options->type(), 3));
  if (type == 0)
    return Fault(node.rule,
                 "option type is UNKNOWN but must be SPARSE or DENSE");
  node.attributes = LshProjectionAttributes{.packed = type == 1};
  return absl::OkStatus();
}

absl::Status ImportSkipGram(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options,
                   reader.Options<fb::SkipGram>(fb::Options::SkipGram));
  node.attributes = SkipGramAttributes{
      options->ngram_size(), options->max_skip(), options->include_all()};
  return absl::OkStatus();
}

absl::Status ImportTable(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options,
                   reader.Options<fb::Hashtable>(fb::Options::Hashtable));
  TableAttributes attributes = {.id = options->id()};
  ASSIGN_OR_RETURN(attributes.key_type, reader.Type(options->key_type()));
  ASSIGN_OR_RETURN(attributes.value_type, reader.Type(options->value_type()));
  node.attributes = attributes;
  return absl::OkStatus();
}

constexpr OperatorRow kRows[] = {
    {"EMBEDDING_LOOKUP", OpKind::kEmbeddingLookup, Rule::kEmbedding, 2, 1},
    {"EMBEDDING_LOOKUP_SPARSE", OpKind::kSparseEmbeddingLookup,
     Rule::kEmbedding, 5, 1, ImportSparseEmbedding},
    {"HASHTABLE_LOOKUP", OpKind::kSortedLookup, Rule::kHashtable, 3, 2},
    {"LSH_PROJECTION",
     OpKind::kLshProjection,
     Rule::kLshProjection,
     {2, 3},
     1,
     ImportLshProjection},
    {"SKIP_GRAM", OpKind::kSkipGram, Rule::kSkipGram, 1, 1, ImportSkipGram},
    {"HASHTABLE", OpKind::kTableHandle, Rule::kHashtable, 0, 1, ImportTable},
    {"HASHTABLE_FIND", OpKind::kTableFind, Rule::kHashtable, 3, 1},
    {"HASHTABLE_IMPORT", OpKind::kTableImport, Rule::kHashtable, 3, 0},
    {"HASHTABLE_SIZE", OpKind::kTableSize, Rule::kHashtable, 1, 1},
};

}  // namespace

std::span<const OperatorRow> LookupRows() { return kRows; }

}  // namespace assay::tflite
