#include "backends/transforms/transform.h"

#include <utility>

#include "backends/transforms/rewrites.h"

namespace assay {

DeferredNodes Transform(Graph& graph, const BackendChain& backends,
                        const Limits& limits) {
  using namespace transforms;  // NOLINT(google-build-using-namespace)
  Folder folder(graph, *backends.back(), limits);
  for (int32_t index = 0; index < std::ssize(graph.subgraphs); ++index) {
    if (!graph.subgraphs[index].reachable) continue;
    Editor editor(graph, index, folder, backends, limits);
    // The others look for constants, and for float32.
    editor.Sweep(FoldConstants);
    editor.Sweep(WidenHalves);
    editor.Sweep(Simplify);
    // Before anything moves into the midst of their patterns.
    editor.Sweep(FuseActivations);
    editor.Sweep(FuseAttention);
    editor.Sweep(UseFullyConnected);
    // Padding may lie on either side of a transposition.
    editor.Sweep(FusePadding);
    editor.Sweep(PutChannelsLast);
    editor.Sweep(FusePadding);
    // These find the channels last, and no transposition in their way.
    editor.Sweep(UseViews);
    editor.Sweep(FuseNorms);
    editor.Sweep(FuseIntoLayers);
    // A layer now holds all that lay between it and its quantization.
    editor.Sweep(UseIntegers);
    editor.Sweep(TabulateBytes);
  }
  return std::move(folder).TakeDeferred();
}

}  // namespace assay
