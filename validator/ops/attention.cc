#include "validator/ir/attributes/attention.h"

#include <cmath>
#include <cstdint>

#include "validator/ops/expect.h"
#include "validator/ops/families.h"
#include "validator/ops/value_range.h"

namespace assay {
namespace {

using enum AttentionAttributes::Input;
using enum AttentionAttributes::Output;
using Rotary = RotaryEmbeddingAttributes;

// The extents of a tensor of heads.
struct Heads {
  Dim batch;
  Dim count;
  Dim length;
  Dim size;

  Shape OfRank(int rank) const {
    if (rank == 3) return {batch, length, count * size};
    return {batch, count, length, size};
  }
};

// `rank` is 3 or 4. `stated` is the number of heads that `attribute` gives.
absl::StatusOr<Heads> ReadHeads(const OpContext& op, int input, int rank,
                                int32_t stated, const char* attribute) {
  ASSIGN_OR_RETURN(const Dims dims, op.ShapeOfRank(input, rank));
  if (rank == 4) {
    if (stated != 0 && (stated < 0 || ProvablyDiffer(dims[1], stated))) {
      return op.Fail("%s has %s heads but %s is %d", op.Name(input), dims[1],
                     attribute, stated);
    }
    return Heads{dims[0], stated == 0 ? dims[1] : stated, dims[2], dims[3]};
  }
  if (stated < 1) {
    return op.Fail("%s has rank 3, so %s must be at least 1, but it is %d",
                   op.Name(input), attribute, stated);
  }
  if (dims[2].value_or(0) % stated != 0) {
    return op.Fail("%s has %s features, which do not divide into %d heads",
                   op.Name(input), dims[2], stated);
  }
  return Heads{dims[0], stated, dims[1], FloorDiv(dims[2], stated)};
}

// Makes both what either says of one extent of two operands.
absl::Status Agree(const OpContext& op, const char* what, int input,
                   Dim& extent, int other_input, Dim& other) {
  if (ProvablyDiffer(extent, other)) {
    return op.Fail("%s has %s %s but %s has %s", op.Name(input), what, extent,
                   op.Name(other_input), other);
  }
  extent = other = Merge(other, extent);
  return absl::OkStatus();
}

absl::Status CheckAttentionAttributes(const OpContext& op) {
  const auto& attributes = op.attrs<AttentionAttributes>();
  if (const float scale = attributes.scale.value_or(1);
      !std::isfinite(scale) || scale <= 0)
    return op.Fail("scale is %g but must be finite and above 0", scale);
  if (!std::isfinite(attributes.cap))
    return op.Fail("softcap is %g but must be finite", attributes.cap);
  for (const auto& side : {attributes.keys_before, attributes.keys_after}) {
    if (side.value_or(0) < 0)
      return op.Fail("a window size is %d but must be -1 or more", *side);
  }
  if (op.output_count() > kScores &&
      (attributes.shown_step < 0 || attributes.shown_step > 3)) {
    return op.Fail("qk_matmul_output_mode is %d but must be from 0 to 3",
                   attributes.shown_step);
  }
  return absl::OkStatus();
}

absl::Status CheckHeadsAgree(const OpContext& op, Heads& query, Heads& key,
                             Heads& value) {
  RETURN_IF_ERROR(
      Agree(op, "batch size", kKey, key.batch, kQuery, query.batch));
  RETURN_IF_ERROR(
      Agree(op, "batch size", kValue, value.batch, kQuery, query.batch));
  RETURN_IF_ERROR(Agree(op, "head size", kKey, key.size, kQuery, query.size));
  RETURN_IF_ERROR(
      Agree(op, "head count", kValue, value.count, kKey, key.count));
  RETURN_IF_ERROR(Agree(op, "length", kValue, value.length, kKey, key.length));
  if (key.count.is(0) || query.count.value_or(0) % key.count.value_or(1) != 0) {
    return op.Fail("%s has %s heads, which is not a multiple of the %s of %s",
                   op.Name(kQuery), query.count, key.count, op.Name(kKey));
  }
  return absl::OkStatus();
}

// Adds the past to the lengths of `key` and `value`.
absl::Status PrependPast(const OpContext& op, Heads& key, Heads& value) {
  if (op.has_input(kPastKey) != op.has_input(kPastValue)) {
    return op.Fail("%s is given alone, but past keys and values go together",
                   op.Name(op.has_input(kPastKey) ? kPastKey : kPastValue));
  }
  if (!op.has_input(kPastKey)) return absl::OkStatus();
  ASSIGN_OR_RETURN(const Dims past, op.ShapeOfRank(kPastKey, 4));
  for (const int input : {kPastKey, kPastValue}) {
    Heads& heads = input == kPastKey ? key : value;
    RETURN_IF_ERROR(ExpectShape(op, input,
                                {heads.batch, heads.count, past[2], heads.size},
                                "[batch,key heads,past length,head size]"));
    heads.length = past[2] + heads.length;
  }
  return absl::OkStatus();
}

absl::Status CheckMask(const OpContext& op, Dims scores) {
  if (!op.has_input(kMask)) return absl::OkStatus();
  const Dims& mask = op.shape(kMask).dims();
  if (op.attrs<AttentionAttributes>().short_mask && !mask.empty() &&
      (!scores.back().is_constant() ||
       mask.back().value_or(0) < scores.back().value())) {
    scores.back() = mask.back();
  }
  return ExpectBroadcastsTo(op, kMask, scores,
                            "[batch,query heads,queries,keys]");
}

// The rank of query, key and value.
absl::StatusOr<int> AttentionRank(const OpContext& op) {
  for (const int input : {kQuery, kKey, kValue}) {
    if (!op.shape(input).has_rank()) continue;
    RETURN_IF_ERROR(op.ShapeOfRank(input, 3, 4).status());
    return op.shape(input).rank();
  }
  return OpContext::Postpone();
}

absl::Status InferAttention(OpContext& op) {
  const auto& attributes = op.attrs<AttentionAttributes>();
  RETURN_IF_ERROR(CheckAttentionAttributes(op));
  ASSIGN_OR_RETURN(const int rank, AttentionRank(op));
  ASSIGN_OR_RETURN(
      Heads query,
      ReadHeads(op, kQuery, rank, attributes.query_heads, "q_num_heads"));
  ASSIGN_OR_RETURN(Heads key, ReadHeads(op, kKey, rank, attributes.key_heads,
                                        "kv_num_heads"));
  ASSIGN_OR_RETURN(
      Heads value,
      ReadHeads(op, kValue, rank, attributes.key_heads, "kv_num_heads"));
  RETURN_IF_ERROR(CheckHeadsAgree(op, query, key, value));
  RETURN_IF_ERROR(PrependPast(op, key, value));

  const Dims scores = {query.batch, query.count, query.length, key.length};
  RETURN_IF_ERROR(CheckMask(op, scores));
  RETURN_IF_ERROR(ExpectShape(op, kKeyCounts, {query.batch}, "[batch]"));
  RETURN_IF_ERROR(
      CheckConstantValues(op, kKeyCounts, {"count of keys", key.length}));
  op.SetMacs(Product(scores) * (key.size + value.size));

  const Heads result = {query.batch, query.count, query.length, value.size};
  const Shape shapes[] = {result.OfRank(rank), key.OfRank(4), value.OfRank(4),
                          scores};
  for (int i = 0; i < op.output_count(); ++i) {
    RETURN_IF_ERROR(op.SetOutput(
        i, op.type(i == kPresentValue ? kValue : kQuery), shapes[i]));
  }
  return absl::OkStatus();
}

absl::StatusOr<Dim> CountPairs(const OpContext& op, Dim head_size) {
  const int32_t stated = op.attrs<Rotary>().turned;
  if (stated < 0 || stated > head_size.value_or(stated)) {
    return op.Fail(
        "rotary_embedding_dim is %d but must be from 0 to %s, the head size of "
        "%s",
        stated, head_size, op.Name(Rotary::kInput));
  }
  const Dim turned = stated == 0 ? head_size : stated;
  if (turned.value_or(0) % 2 != 0) {
    return op.Fail(
        "%s elements of each head of %s would turn, but they turn in pairs",
        turned, op.Name(Rotary::kInput));
  }
  return FloorDiv(turned, 2);
}

absl::Status CheckAngles(const OpContext& op, const Heads& heads, Dim pairs) {
  Shape needed = {heads.batch, heads.length, pairs};
  const char* meaning = "[batch,length,pairs]";
  if (op.has_input(Rotary::kPositions)) {
    ASSIGN_OR_RETURN(const Dims table, op.ShapeOfRank(Rotary::kCosines, 2));
    RETURN_IF_ERROR(ExpectShape(op, Rotary::kPositions,
                                {heads.batch, heads.length}, "[batch,length]"));
    RETURN_IF_ERROR(CheckConstantValues(op, Rotary::kPositions,
                                        {"position", table[0] - 1}));
    needed = {table[0], pairs};
    meaning = "[positions,pairs]";
  }
  RETURN_IF_ERROR(ExpectShape(op, Rotary::kCosines, needed, meaning));
  return ExpectShape(op, Rotary::kSines, needed, meaning);
}

absl::Status InferRotaryEmbedding(OpContext& op) {
  ASSIGN_OR_RETURN(const Shape input, op.ShapeOfRank(Rotary::kInput, 3, 4));
  const int32_t stated = input.rank() == 3 ? op.attrs<Rotary>().heads : 0;
  ASSIGN_OR_RETURN(
      const Heads heads,
      ReadHeads(op, Rotary::kInput, input.rank(), stated, "num_heads"));
  ASSIGN_OR_RETURN(const Dim pairs, CountPairs(op, heads.size));
  RETURN_IF_ERROR(CheckAngles(op, heads, pairs));
  return op.SetOutput(0, op.type(Rotary::kInput), input);
}

constexpr OpDefinition kOps[] = {
    {OpKind::kAttention, InferAttention},
    {OpKind::kRotaryEmbedding, InferRotaryEmbedding},
};

}  // namespace

std::span<const OpDefinition> AttentionOps() { return kOps; }

}  // namespace assay
