#ifndef ASSAY_BACKENDS_RUNTIME_CHAIN_FINDER_H_
#define ASSAY_BACKENDS_RUNTIME_CHAIN_FINDER_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "backends/runtime/band_schedule.h"
#include "backends/runtime/program.h"
#include "backends/runtime/stage.h"

namespace assay {

// Consecutive nodes that run band by band.
struct BandChain {
  // Of its nodes, which leave out views.
  std::vector<int32_t> positions;
  std::vector<BandedNode> nodes;
  BandSchedule schedule;
};

// Chooses the nodes of a stage that run slice by slice. See slicing.h.
class ChainFinder {
 public:
  using Viewer = std::function<TensorView(TensorId)>;

  // `nodes` are those from `begin` on. `view` gives a tensor's shape.
  ChainFinder(const Program& program, int32_t subgraph, int32_t begin,
              std::span<const InferredNode> nodes, Viewer view, int threads);

  // The end of the nodes from `first` on that should run item by item, if there
  // are several.
  std::optional<int32_t> ItemChainEnd(int32_t first) const;
  // One that starts at `first`, and ends at `end` or before.
  std::optional<BandChain> TakeBandChain(int32_t first, int32_t end);

 private:
  // A node of the cpu backend with one large output.
  struct Link {
    int32_t position;
    NodeView node;
    std::vector<TensorView> inputs;
    TensorView output;
  };

  // Goes past the views from `position` on.
  std::optional<Link> NextLink(int32_t position, int32_t end) const;
  // For each of its inputs, which link of `chain` yields it, or -1. Unset if it
  // needs more than one slice of such a result at a time.
  std::optional<std::vector<int>> Producers(std::span<const Link> chain,
                                            const Link& link, int axis) const;

  const Program& program_;
  const Subgraph& subgraph_;
  const Schedule& schedule_;
  int32_t begin_;
  std::span<const InferredNode> nodes_;
  Viewer view_;
  int threads_;
  // Each band is a step with a plan of its own, and this bounds their memory.
  int64_t bands_left_ = 1 << 13;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_RUNTIME_CHAIN_FINDER_H_
