#include "backends/runtime/chain_finder.h"

#include <algorithm>
#include <utility>

#include "backends/runtime/slicing.h"

namespace assay {
namespace {

// Spares small nodes all further tests.
constexpr int64_t kLeastElements = 1 << 12;
// Keeps the search for a node's producers short.
constexpr size_t kMostItemLinks = 256;
// The bands of all nodes of a chain are in the cache together.
constexpr size_t kMostBandLinks = 8;

}  // namespace

ChainFinder::ChainFinder(const Program& program, int32_t subgraph,
                         int32_t begin, std::span<const InferredNode> nodes,
                         Viewer view, int threads)
    : program_(program),
      subgraph_(program.graph().subgraphs[subgraph]),
      schedule_(program.schedule(subgraph)),
      begin_(begin),
      nodes_(nodes),
      view_(std::move(view)),
      threads_(threads) {}

std::optional<ChainFinder::Link> ChainFinder::NextLink(int32_t position,
                                                       int32_t end) const {
  while (position < end && schedule_.assignments[position].backend == nullptr &&
         IsView(subgraph_.nodes[position].kind))
    ++position;
  if (position == end) return std::nullopt;
  const Backend* backend = schedule_.assignments[position].backend;
  const InferredNode& inferred = nodes_[position - begin_];
  if (backend != &program_.preferred_backend() ||
      backend->kind() != BackendKind::kCpu || inferred.settled ||
      inferred.data_dependent || inferred.outputs.size() != 1 ||
      Product(inferred.outputs[0]) < kLeastElements)
    return std::nullopt;
  const Node& node = subgraph_.nodes[position];
  Link link = {.position = position,
               .node = {program_.graph(), subgraph_, node},
               .output = view_(node.outputs[0])};
  for (const TensorId id : node.inputs)
    link.inputs.push_back(id == kNoTensor ? TensorView() : view_(id));
  return link;
}

std::optional<std::vector<int>> ChainFinder::Producers(
    std::span<const Link> chain, const Link& link, int axis) const {
  std::vector<int> producers(link.inputs.size(), -1);
  if (!chain.empty() &&
      link.output.dims[kItemAxis] != chain[0].output.dims[kItemAxis])
    return std::nullopt;
  for (int i = 0; i < link.node.input_count(); ++i) {
    if (!link.node.has_input(i)) continue;
    const auto producer = std::ranges::find(
        chain, schedule_.liveness.roots[link.node.node().inputs[i]],
        [](const Link& earlier) { return earlier.node.node().outputs[0]; });
    if (producer == chain.end()) continue;
    if (!Slicing(link.node, link.inputs, link.output).Cuts(i, axis) ||
        link.inputs[i].dims != producer->output.dims)
      return std::nullopt;
    producers[i] = static_cast<int>(producer - chain.begin());
  }
  return producers;
}

std::optional<int32_t> ChainFinder::ItemChainEnd(int32_t first) const {
  if (schedule_.assignments[first].backend == nullptr) return std::nullopt;
  const int32_t end = begin_ + static_cast<int32_t>(nodes_.size());
  std::vector<Link> chain;
  for (std::optional<Link> link = NextLink(first, end);
       link && chain.size() < kMostItemLinks &&
       Slicing(link->node, link->inputs, link->output).SuitsItems() &&
       Producers(chain, *link, kItemAxis);
       link = NextLink(chain.back().position + 1, end)) {
    chain.push_back(*std::move(link));
  }
  if (chain.size() < 2) return std::nullopt;
  return chain.back().position + 1;
}

std::optional<BandChain> ChainFinder::TakeBandChain(int32_t first,
                                                    int32_t end) {
  if (schedule_.assignments[first].backend == nullptr) return std::nullopt;
  std::vector<Link> links;
  BandChain chain;
  for (std::optional<Link> link = NextLink(first, end);
       link && links.size() < kMostBandLinks;
       link = NextLink(links.back().position + 1, end)) {
    const Slicing slicing(link->node, link->inputs, link->output);
    std::optional<BandedNode> node = slicing.AsBanded(threads_);
    const auto producers =
        node ? Producers(links, *link, kRowAxis) : std::nullopt;
    if (!node || !producers) break;
    for (int i = 0; i < std::ssize(*producers); ++i) {
      if ((*producers)[i] >= 0)
        node->sources.push_back({(*producers)[i], slicing.WindowOver(i)});
    }
    chain.nodes.push_back(*std::move(node));
    links.push_back(*std::move(link));
  }
  if (links.size() < 2) return std::nullopt;
  // One that has to be cut short ends where the least goes through memory.
  const auto bytes = [](const BandedNode& node) {
    return node.rows * node.row_bytes;
  };
  if (links.size() == kMostBandLinks) {
    chain.nodes.erase(
        std::ranges::min_element(chain.nodes.rbegin(), chain.nodes.rend() - 2,
                                 {}, bytes)
            .base(),
        chain.nodes.end());
  }
  int64_t bands = 0;
  for (size_t i = 0; i < chain.nodes.size(); ++i) {
    chain.positions.push_back(links[i].position);
    chain.nodes[i].stays_inside =
        schedule_.liveness.last_uses[links[i].node.node().outputs[0]] <=
        links[chain.nodes.size() - 1].position;
    bands += chain.nodes[i].rows / chain.nodes[i].band_rows;
  }
  if (bands > bands_left_) return std::nullopt;
  chain.schedule = ScheduleBands(chain.nodes);
  bands_left_ -= std::ssize(chain.schedule.bands);
  // It must save more memory than it holds.
  int64_t held = 0;
  int64_t largest = 0;
  for (size_t i = 0; i < chain.nodes.size(); ++i) {
    if (!chain.nodes[i].stays_inside) continue;
    held += chain.schedule.held_rows[i] * chain.nodes[i].row_bytes;
    largest = std::max(largest, bytes(chain.nodes[i]));
  }
  if (held >= largest) return std::nullopt;
  return chain;
}

}  // namespace assay
