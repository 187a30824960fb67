#ifndef ASSAY_BACKENDS_TRANSFORMS_REWRITES_H_
#define ASSAY_BACKENDS_TRANSFORMS_REWRITES_H_

// Each of these is a rewrite for Editor::Sweep(), in the file of its name.

#include "backends/transforms/editor.h"

namespace assay::transforms {

// Computes what follows from constants and from known extents.
bool FoldConstants(Editor& editor, const Node& node);
// Computes with float32 between the first and the last use of a 16-bit float.
bool WidenHalves(Editor& editor, const Node& node);
// Gives an operator that has a plainer or more common form that form.
bool Simplify(Editor& editor, const Node& node);
// Finds GELU, SiLU and hard swish where they are spelled out.
bool FuseActivations(Editor& editor, const Node& node);
// The same for attention, and for layer and RMS normalization.
bool FuseAttention(Editor& editor, const Node& node);
bool FuseNorms(Editor& editor, const Node& node);
// Turns products by constant matrices into fully connected layers.
bool UseFullyConnected(Editor& editor, const Node& node);
// Puts the channels of convolutions and pools last, and moves transpositions
// down the graph until they cancel.
bool PutChannelsLast(Editor& editor, const Node& node);
// Turns what only relabels its input into a view.
bool UseViews(Editor& editor, const Node& node);
// Makes zeros around an image the padding of the convolution that reads it.
bool FusePadding(Editor& editor, const Node& node);
// Moves constant factors and terms, residuals and activations into the
// layers beside them.
bool FuseIntoLayers(Editor& editor, const Node& node);
// Computes on bytes between a dequantization and the next quantization.
bool UseIntegers(Editor& editor, const Node& node);
// Makes one table of the element-wise operators between two 8-bit tensors.
bool TabulateBytes(Editor& editor, const Node& node);

}  // namespace assay::transforms

#endif  // ASSAY_BACKENDS_TRANSFORMS_REWRITES_H_
