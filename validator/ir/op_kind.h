#ifndef ASSAY_VALIDATOR_IR_OP_KIND_H_
#define ASSAY_VALIDATOR_IR_OP_KIND_H_

#include <cstdint>

namespace assay {

// The operators of the IR. Many source operators share one kind and differ in
// attributes. The header of each group, in attributes/, gives operands and
// attributes.
enum class OpKind : uint8_t {
  // A source operator that Assay does not know, or could not import.
  kOpaque,

  // convolution.h, matrix.h, pooling.h, normalization.h
  kConv,
  kTransposeConv,
  kFullyConnected,
  kMatMul,
  kPool,
  kSoftmax,
  kLogSoftmax,
  kL2Norm,
  kLocalResponseNorm,
  kResize,

  // elementwise.h, conversion.h, reduction.h
  kUnary,
  kBinary,
  kSum,
  kSelect,
  kBucketize,
  kCast,
  kBitcast,
  kQuantize,
  kDequantize,
  kFakeQuantize,
  kReduce,
  kArgReduce,
  kCumSum,
  kSegmentReduce,

  // shape.h
  kIdentity,
  kReshape,
  kSqueeze,
  kExpandDims,
  kShape,
  kRank,
  kBroadcastShapes,
  kFill,
  kZerosLike,
  kRange,
  kOneHot,

  // movement.h
  kConcat,
  kSplit,
  kStack,
  kUnstack,
  kTranspose,
  kSlice,
  kStridedSlice,
  kUpdateSlice,
  kPad,
  kDilate,
  kReverse,
  kReverseSequence,
  kTile,
  kBroadcastTo,
  kSpaceToBatch,
  kBatchToSpace,
  kSpaceToDepth,
  kDepthToSpace,
  kMatrixDiag,
  kMatrixSetDiag,

  // indexing.h
  kGather,
  kGatherNd,
  kScatterNd,
  kSparseToDense,
  kTopK,
  kNonZero,
  kUnique,

  // window.h
  kWindowGather,
  kWindowScatter,
  kReduceWindow,
  kInteriorPad,

  // recurrent.h
  kLstm,
  kBasicLstm,
  kBidirectionalLstm,
  kRnn,
  kBidirectionalRnn,
  kSvdf,

  // detection.h, lookup.h, signal.h, random.h
  kNonMaxSuppression,
  kDetectionPostProcess,
  kEmbeddingLookup,
  kSparseEmbeddingLookup,
  kSortedLookup,
  kLshProjection,
  kSkipGram,
  kTableHandle,
  kTableFind,
  kTableImport,
  kTableSize,
  kRealFft,
  kComplexPart,
  kRandom,
  kMultinomial,
  kRandomBits,

  // control_flow.h
  kIf,
  kCase,
  kWhile,
  kCall,
  kCallOnce,
  kVariableHandle,
  kReadVariable,
  kAssignVariable,

  kCount,
};

// The output is the first input's bytes under another shape, so no kernel runs.
constexpr bool IsView(OpKind kind) {
  return kind == OpKind::kIdentity || kind == OpKind::kReshape ||
         kind == OpKind::kSqueeze || kind == OpKind::kExpandDims;
}

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_OP_KIND_H_
