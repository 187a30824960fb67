#ifndef ASSAY_VALIDATOR_TARGETS_ONNX_FEATURES_H_
#define ASSAY_VALIDATOR_TARGETS_ONNX_FEATURES_H_

#include "validator/ir/node_view.h"

// What the targets' tables ask about the forms that only ONNX has.

namespace assay {

bool HasGroups(const NodeView& convolution);

bool IsDilatedPool(const NodeView& pool);
bool GivesIndices(const NodeView& pool);
bool AveragesPadding(const NodeView& pool);

// Its second operand is more than one matrix.
bool HasBatchedWeights(const NodeView& product);
bool IsOffLastAxis(const NodeView& softmax);
bool IsNotEuclidean(const NodeView& norm);
// Its bounds are not those of RELU, RELU1 or RELU6.
bool HasUnusualBounds(const NodeView& clip);
bool Broadcasts(const NodeView& op);

// Of QuantizeLinear or DequantizeLinear.
bool HasSeveralScales(const NodeView& op);

bool TakesNearest(const NodeView& resize);
bool MovesCorners(const NodeView& resize);
// Cubic, smoothed or cropping.
bool IsElaborate(const NodeView& resize);

bool PadsWithValue(const NodeView& pad);
bool PadsByReflection(const NodeView& pad);
bool PadsByEdgeOrWrap(const NodeView& pad);

bool HasSequenceLengths(const NodeView& recurrent);
bool RunsBackward(const NodeView& recurrent);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_TARGETS_ONNX_FEATURES_H_
