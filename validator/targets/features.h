#ifndef ASSAY_VALIDATOR_TARGETS_FEATURES_H_
#define ASSAY_VALIDATOR_TARGETS_FEATURES_H_

#include <string>

#include "validator/ir/node_view.h"

// What the targets' tables ask about an operator.

namespace assay {

// The operand whose type and rank the tables mean: mostly the first input.
const Tensor& DataOf(const NodeView& op);

// Of a layer or a lookup.
const Tensor& WeightsOf(const NodeView& op);

// "CONV_2D", or `the custom operator "Name"`.
std::string OperatorName(const Origin& origin);

// A form of an operator. Never ask an opaque node about one.
struct Feature {
  // Follows "with". Null where the data's type says it all.
  const char* phrase = nullptr;
  bool (*holds)(const NodeView&) = nullptr;
  TypeSet data_types = TypeSet::All();

  bool IsIn(const NodeView& op) const;
  // "CONV_2D with dilation", "ADD with int8 data".
  std::string Describe(const NodeView& op) const;
};

constexpr Feature Data(TypeSet types) { return {.data_types = types}; }

template <int kInput, DataType kType>
bool InputIs(const NodeView& op) {
  return op.has_input(kInput) && op.input(kInput).dtype == kType;
}

template <int kRank>
bool RankExceeds(const NodeView& op) {
  return DataOf(op).shape.rank() > kRank;
}

bool ChangesType(const NodeView& op);

// Of convolutions.
bool IsDilated(const NodeView& op);
bool IsGrouped(const NodeView& op);
// Of layers with weights: float data meets integer weights.
bool IsHybrid(const NodeView& op);
bool HasPerAxisWeights(const NodeView& op);

bool HasBatchAxes(const NodeView& gather);
bool HasCornerMode(const NodeView& resize);
bool HasEllipsisOrNewAxis(const NodeView& strided_slice);
bool IsBasicLstm(const NodeView& lstm);
bool HasDiagonalRecurrence(const NodeView& lstm);

// Has a scale for each channel, and is neither int8 with zero points of 0 nor a
// bias.
bool HasUnusualPerAxisScales(const Tensor& tensor);
bool SameQuantization(const Tensor& a, const Tensor& b);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_TARGETS_FEATURES_H_
