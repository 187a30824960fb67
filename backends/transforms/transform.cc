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
    editor.Sweep(UseFullyConnected);
    editor.Sweep(PutChannelsLast);
    // These find the channels last, and no transposition in their way.
    editor.Sweep(UseViews);
    editor.Sweep(FuseIntoLayers);
  }
  return std::move(folder).TakeDeferred();
}

}  // namespace assay
