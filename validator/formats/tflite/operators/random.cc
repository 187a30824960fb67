#include "validator/ir/attributes/random.h"

#include "validator/formats/tflite/operator_reader.h"
#include "validator/formats/tflite/operators/families.h"

namespace assay::tflite {
namespace {

template <bool Normal>
absl::Status ImportRandom(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options,
                   reader.Options<fb::Random>(fb::Options::Random));
  // LiteRT keeps the low 32 bits of each seed.
  node.attributes =
      RandomAttributes{static_cast<int32_t>(options->seed()),
                       static_cast<int32_t>(options->seed2()), Normal};
  return absl::OkStatus();
}

absl::Status ImportRandomBits(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options,
                   reader.Options<fb::RandomBits>(fb::MoreOptions::RandomBits));
  ASSIGN_OR_RETURN(const int algorithm,
                   reader.Enum("algorithm", options->algorithm(), 3));
  node.attributes =
      RandomBitsAttributes{algorithm == 2 ? RandomBitsAttributes::kThreefry
                                          : RandomBitsAttributes::kPhilox};
  return absl::OkStatus();
}

constexpr OperatorRow kRows[] = {
    {"RANDOM_UNIFORM", OpKind::kRandom, Rule::kRandom, 1, 1,
     ImportRandom<false>},
    {"RANDOM_STANDARD_NORMAL", OpKind::kRandom, Rule::kRandom, 1, 1,
     ImportRandom<true>},
    {"MULTINOMIAL", OpKind::kMultinomial, Rule::kRandom, 2, 1,
     ImportRandom<false>},
    {"STABLEHLO_RNG_BIT_GENERATOR", OpKind::kRandomBits, Rule::kRandom, 1, 2,
     ImportRandomBits},
};

}  // namespace

std::span<const OperatorRow> RandomRows() { return kRows; }

}  // namespace assay::tflite
