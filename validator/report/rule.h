#ifndef ASSAY_VALIDATOR_REPORT_RULE_H_
#define ASSAY_VALIDATOR_REPORT_RULE_H_

#include <cstdint>

// Every rule and its id. Ids are public and never change; rules/ explains each.
#define ASSAY_RULES(X)                               \
  /* Files that are no model, and limits. */         \
  X(kFileFormat, "file/format")                      \
  X(kLimitModelSize, "limit/model-size")             \
  X(kLimitGraphSize, "limit/graph-size")             \
  X(kLimitRank, "limit/rank")                        \
  X(kLimitNesting, "limit/nesting")                  \
  /* The TFLite container. */                        \
  X(kTfliteIdentifier, "tflite/identifier")          \
  X(kTfliteFlatbuffer, "tflite/flatbuffer")          \
  X(kTfliteSchemaVersion, "tflite/schema-version")   \
  X(kTfliteSections, "tflite/sections")              \
  X(kTfliteBufferZero, "tflite/buffer-zero")         \
  X(kTfliteBufferIndex, "tflite/buffer-index")       \
  X(kTfliteTensorIndex, "tflite/tensor-index")       \
  X(kTfliteOpcode, "tflite/opcode")                  \
  X(kTfliteOptions, "tflite/options")                \
  X(kTfliteBufferOffset, "tflite/buffer-offset")     \
  X(kTfliteStringBuffer, "tflite/string-buffer")     \
  X(kTfliteSparsity, "tflite/sparsity")              \
  X(kTfliteSignature, "tflite/signature")            \
  X(kTfliteMetadata, "tflite/metadata")              \
  /* The ONNX container. */                          \
  X(kOnnxIrVersion, "onnx/ir-version")               \
  X(kOnnxOpsetImport, "onnx/opset-import")           \
  X(kOnnxNames, "onnx/names")                        \
  X(kOnnxValueInfo, "onnx/value-info")               \
  X(kOnnxInitializer, "onnx/initializer")            \
  X(kOnnxSsa, "onnx/ssa")                            \
  X(kOnnxTopologicalOrder, "onnx/topological-order") \
  X(kOnnxNodeSchema, "onnx/node-schema")             \
  X(kOnnxAttribute, "onnx/attribute")                \
  X(kOnnxTensorData, "onnx/tensor-data")             \
  X(kOnnxExternalData, "onnx/external-data")         \
  X(kOnnxSparseTensor, "onnx/sparse-tensor")         \
  X(kOnnxFunction, "onnx/function")                  \
  /* Tensors. */                                     \
  X(kTensorType, "tensor/type")                      \
  X(kTensorLifetime, "tensor/lifetime")              \
  X(kTensorDimensions, "tensor/dimensions")          \
  X(kTensorSizeOverflow, "tensor/size-overflow")     \
  X(kTensorBufferSize, "tensor/buffer-size")         \
  X(kTensorScale, "tensor/scale")                    \
  X(kTensorZeroPoint, "tensor/zero-point")           \
  X(kTensorPerChannel, "tensor/per-channel")         \
  X(kTensorBlockQuant, "tensor/block-quant")         \
  X(kTensorNonFinite, "tensor/non-finite")           \
  /* Graph integrity. */                             \
  X(kGraphSingleWriter, "graph/single-writer")       \
  X(kGraphExecutionOrder, "graph/execution-order")   \
  X(kGraphWriteToSource, "graph/write-to-source")    \
  X(kGraphSourceNode, "graph/source-node")           \
  X(kGraphIoList, "graph/io-list")                   \
  X(kGraphDangling, "graph/dangling")                \
  X(kGraphVariableUse, "graph/variable-use")         \
  X(kGraphEmpty, "graph/empty")                      \
  X(kGraphSubgraphIndex, "graph/subgraph-index")     \
  X(kGraphSubgraphCycle, "graph/subgraph-cycle")     \
  /* Control flow. */                                \
  X(kFlowCondition, "flow/condition")                \
  X(kFlowIfSignature, "flow/if-signature")           \
  X(kFlowWhileSignature, "flow/while-signature")     \
  X(kFlowLoopSignature, "flow/loop-signature")       \
  X(kFlowCallSignature, "flow/call-signature")       \
  X(kFlowOperandMatch, "flow/operand-match")         \
  X(kFlowUnknownSize, "flow/unknown-size")           \
  X(kFlowUnboundedLoop, "flow/unbounded-loop")       \
  /* Shared by operators. */                         \
  X(kUnchecked, "op/unchecked")                      \
  X(kDeclaredShape, "op/declared-shape")             \
  X(kBroadcast, "op/broadcast")                      \
  X(kAxis, "op/axis")                                \
  X(kWindow, "op/window")                            \
  X(kWeights, "op/weights")                          \
  X(kBias, "op/bias")                                \
  X(kBiasScale, "op/bias-scale")                     \
  X(kSameQuant, "op/same-quant")                     \
  /* Operator families. */                           \
  X(kActivation, "op/activation")                    \
  X(kPrelu, "op/prelu")                              \
  X(kSoftmax, "op/softmax")                          \
  X(kLogSoftmax, "op/log-softmax")                   \
  X(kUnary, "op/unary")                              \
  X(kFloor, "op/floor")                              \
  X(kBinary, "op/binary")                            \
  X(kCompare, "op/compare")                          \
  X(kLogical, "op/logical")                          \
  X(kSelect, "op/select")                            \
  X(kBucketize, "op/bucketize")                      \
  X(kCast, "op/cast")                                \
  X(kQuantize, "op/quantize")                        \
  X(kDequantize, "op/dequantize")                    \
  X(kFakeQuant, "op/fake-quant")                     \
  X(kConv2d, "op/conv2d")                            \
  X(kDepthwise, "op/depthwise")                      \
  X(kConv3d, "op/conv3d")                            \
  X(kTransposeConv, "op/transpose-conv")             \
  X(kFullyConnected, "op/fully-connected")           \
  X(kBatchMatmul, "op/batch-matmul")                 \
  X(kEinsum, "op/einsum")                            \
  X(kDeterminant, "op/determinant")                  \
  X(kCol2im, "op/col2im")                            \
  X(kPool2d, "op/pool2d")                            \
  X(kPool3d, "op/pool3d")                            \
  X(kLrn, "op/lrn")                                  \
  X(kL2Norm, "op/l2-norm")                           \
  X(kBatchNorm, "op/batch-norm")                     \
  X(kInstanceNorm, "op/instance-norm")               \
  X(kLayerNorm, "op/layer-norm")                     \
  X(kAttention, "op/attention")                      \
  X(kRotaryEmbedding, "op/rotary-embedding")         \
  X(kLoss, "op/loss")                                \
  X(kReduce, "op/reduce")                            \
  X(kArgMinMax, "op/arg-min-max")                    \
  X(kCumsum, "op/cumsum")                            \
  X(kSegment, "op/segment")                          \
  X(kConcat, "op/concat")                            \
  X(kSplit, "op/split")                              \
  X(kStack, "op/stack")                              \
  X(kReshape, "op/reshape")                          \
  X(kTranspose, "op/transpose")                      \
  X(kSlice, "op/slice")                              \
  X(kStridedSlice, "op/strided-slice")               \
  X(kUpdateSlice, "op/update-slice")                 \
  X(kPad, "op/pad")                                  \
  X(kDilate, "op/dilate")                            \
  X(kGather, "op/gather")                            \
  X(kGatherNd, "op/gather-nd")                       \
  X(kScatterNd, "op/scatter-nd")                     \
  X(kScatter, "op/scatter")                          \
  X(kSparseToDense, "op/sparse-to-dense")            \
  X(kTopK, "op/top-k")                               \
  X(kWhere, "op/where")                              \
  X(kUnique, "op/unique")                            \
  X(kReverse, "op/reverse")                          \
  X(kTile, "op/tile")                                \
  X(kBroadcastTo, "op/broadcast-to")                 \
  X(kResize, "op/resize")                            \
  X(kGridSample, "op/grid-sample")                   \
  X(kRoiPool, "op/roi-pool")                         \
  X(kSpaceBatch, "op/space-batch")                   \
  X(kSpaceDepth, "op/space-depth")                   \
  X(kMatrixDiag, "op/matrix-diag")                   \
  X(kFill, "op/fill")                                \
  X(kRange, "op/range")                              \
  X(kOneHot, "op/one-hot")                           \
  X(kConstant, "op/constant")                        \
  X(kShape, "op/shape")                              \
  X(kDensify, "op/densify")                          \
  X(kReduceWindow, "op/reduce-window")               \
  X(kDetection, "op/detection")                      \
  X(kNonMaxSuppression, "op/non-max-suppression")    \
  X(kEmbedding, "op/embedding")                      \
  X(kHashtable, "op/hashtable")                      \
  X(kLshProjection, "op/lsh-projection")             \
  X(kSkipGram, "op/skip-gram")                       \
  X(kFft, "op/fft")                                  \
  X(kSpectrumWeights, "op/spectrum-weights")         \
  X(kText, "op/text")                                \
  X(kDropout, "op/dropout")                          \
  X(kComplex, "op/complex")                          \
  X(kRandom, "op/random")                            \
  X(kVariable, "op/variable")                        \
  X(kRnn, "op/rnn")                                  \
  X(kGru, "op/gru")                                  \
  X(kSvdf, "op/svdf")                                \
  X(kLstm, "op/lstm")                                \
  X(kSequenceLstm, "op/sequence-lstm")               \
  X(kQlstm, "op/qlstm")                              \
  X(kQuantizedLstm, "op/quantized-lstm")             \
  /* LSTM operands. */                               \
  X(kLstmShapes, "lstm/shapes")                      \
  X(kLstmCifg, "lstm/cifg")                          \
  X(kLstmPeephole, "lstm/peephole")                  \
  X(kLstmProjection, "lstm/projection")              \
  X(kLstmLayerNorm, "lstm/layer-norm")               \
  /* Targets. */                                     \
  X(kVersionFeatureLevel, "version/feature-level")   \
  X(kVersionOperand, "version/operand")              \
  X(kVersionOpSupported, "version/op-supported")     \
  X(kVersionMinRuntime, "version/min-runtime")       \
  X(kVersionOpset, "version/opset")                  \
  X(kTargetArmnn, "target/armnn")                    \
  X(kTargetNnapi, "target/nnapi")                    \
  /* Requests. */                                    \
  X(kRequestArity, "request/arity")                  \
  X(kRequestDimensions, "request/dimensions")        \
  X(kRequestUnspecified, "request/unspecified")      \
  X(kRequestLength, "request/length")                \
  X(kRequestTiming, "request/timing")                \
  X(kRequestPool, "request/pool")                    \
  X(kRequestRange, "request/range")                  \
  X(kRequestOverlap, "request/overlap")              \
  /* What a policy asks. */                          \
  X(kPolicySize, "policy/size")                      \
  X(kPolicyMemory, "policy/memory")                  \
  X(kPolicyMacs, "policy/macs")                      \
  X(kPolicyOperator, "policy/operator")              \
  X(kPolicyBackend, "policy/backend")                \
  X(kPolicyTrial, "policy/trial")                    \
  /* Trial runs and devices. */                      \
  X(kTrialRun, "trial/run")                          \
  X(kTrialNonFinite, "trial/non-finite")             \
  X(kTrialDivergence, "trial/divergence")            \
  X(kDevicePerformance, "device/performance")        \
  X(kDeviceExtension, "device/extension")

namespace assay {

#define ASSAY_RULE_ENUMERATOR(name, id) name,
enum class Rule : uint8_t { ASSAY_RULES(ASSAY_RULE_ENUMERATOR) kCount };
#undef ASSAY_RULE_ENUMERATOR

enum class Severity : uint8_t { kError, kWarning, kTarget, kPolicy };

const char* RuleId(Rule rule);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_REPORT_RULE_H_
