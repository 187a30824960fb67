#ifndef ASSAY_BACKENDS_TRIAL_INPUT_SHAPES_H_
#define ASSAY_BACKENDS_TRIAL_INPUT_SHAPES_H_

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include "validator/ir/graph.h"
#include "validator/request.h"

namespace assay {

// For each input of an entry point.
using InputShapes = std::vector<Extents>;

// Those that a TFLite file states. For ONNX, the first of LikelyShapes().
InputShapes StatedShapes(const Graph& graph, const EntryPoint& entry);

// Shapes that the model may take, the likeliest first, and at least one. An
// open extent follows a supplied one of its name, or the file's example, or is
// 1 for a batch; the others go through sizes that real models take. `supplied`
// has an entry for each input, null where there is none.
std::vector<InputShapes> LikelyShapes(
    const Graph& graph, const EntryPoint& entry,
    std::span<const TensorData* const> supplied);

// Whether a name from a file holds one of `words`, in any case.
bool Mentions(std::string_view name, std::initializer_list<const char*> words);

}  // namespace assay

#endif  // ASSAY_BACKENDS_TRIAL_INPUT_SHAPES_H_
