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
  kGemm,
  kPool,
  kSoftmax,
  kLogSoftmax,
  kHardmax,
  kL2Norm,
  kLocalResponseNorm,
  kResize,

  // unfolding.h, linear_algebra.h, linear_quantization.h
  kDeformableConv,
  kMaxUnpool,
  kColumnsToImage,
  kEinsum,
  kDeterminant,
  kQuantizeLinear,
  kDequantizeLinear,
  kDynamicQuantize,
  kIntegerConv,
  kIntegerMatMul,

  // standardization.h, attention.h, loss.h
  kBatchNorm,
  kGroupNorm,
  kLayerNorm,
  kMeanVarianceNorm,
  kAttention,
  kRotaryEmbedding,
  kLoss,

  // resample.h, sampling.h
  kResample,
  kGridSample,
  kAffineGrid,
  kRoiAlign,
  kRoiPool,

  // elementwise.h, conversion.h, reduction.h
  kUnary,
  kBinary,
  kSum,
  kClip,
  kSelect,
  kBucketize,
  kByteMap,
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
  kFlatten,
  kShape,
  kRank,
  kSize,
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

  // cropping.h
  kAxisSlice,
  kCropOrPad,
  kTriangle,
  kEye,

  // indexing.h
  kGather,
  kGatherNd,
  kScatterNd,
  kSparseToDense,
  kTopK,
  kNonZero,
  kUnique,

  // scatter.h
  kGatherElements,
  kScatterElements,
  kUpdateNd,
  kUpdateCache,
  kCompress,

  // window.h
  kWindowGather,
  kWindowScatter,
  kReduceWindow,
  kInteriorPad,

  // recurrent.h, gated_recurrent.h
  kLstm,
  kBasicLstm,
  kBidirectionalLstm,
  kRnn,
  kBidirectionalRnn,
  kSvdf,
  kGatedRecurrent,

  // detection.h, lookup.h, signal.h, random.h
  kNonMaxSuppression,
  kClassSuppression,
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
  kNoise,
  kDropout,

  // spectrum.h, text.h
  kDft,
  kStft,
  kCosineWindow,
  kMelMatrix,
  kNgramCount,
  kText,

  // control_flow.h
  kIf,
  kCase,
  kWhile,
  kLoop,
  kScan,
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
         kind == OpKind::kSqueeze || kind == OpKind::kExpandDims ||
         kind == OpKind::kFlatten;
}

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_OP_KIND_H_
