#include "backends/runtime/band_schedule.h"

#include <utility>

namespace assay {
namespace {

// Winograd's patches are so high, and lower bands would mostly be moved.
constexpr int64_t kRowsInUnit = 4;

class Scheduler {
 public:
  explicit Scheduler(std::span<const BandedNode> chain)
      : chain_(chain), held_(chain.size()) {
    schedule_.held_rows.resize(chain.size());
  }

  BandSchedule Run() && {
    for (int node = Laggard(); node >= 0; node = Laggard()) {
      ComputeUpTo(
          node, std::min(held_[node].end + BandRows(node), chain_[node].rows));
    }
    // A stride may have left the last rows unread.
    for (int node = 0; node < std::ssize(chain_); ++node)
      ComputeUpTo(node, chain_[node].rows);
    return std::move(schedule_);
  }

 private:
  int64_t BandRows(int node) const {
    return std::max<int64_t>(chain_[node].band_rows / kRowsInUnit, 1) *
           kRowsInUnit;
  }
  double Progress(int node) const {
    return static_cast<double>(held_[node].end) /
           static_cast<double>(chain_[node].rows);
  }

  // Of the unfinished nodes that no other reads, the one that is furthest
  // behind. -1 if there is none.
  int Laggard() const {
    std::vector<bool> is_read(chain_.size());
    int laggard = -1;
    for (int node = static_cast<int>(chain_.size()); node-- > 0;) {
      for (const BandedNode::Source& source : chain_[node].sources)
        is_read[source.node] = true;
      if (!is_read[node] && held_[node].end < chain_[node].rows &&
          (laggard < 0 || Progress(node) < Progress(laggard)))
        laggard = node;
    }
    return laggard;
  }

  int64_t FirstNeededRow(int node) const {
    if (!chain_[node].stays_inside) return 0;
    int64_t first = held_[node].end;
    for (int reader = node + 1; reader < std::ssize(chain_); ++reader) {
      const Rows rest = {held_[reader].end, chain_[reader].rows};
      for (const BandedNode::Source& source : chain_[reader].sources) {
        if (source.node == node && rest.size() > 0)
          first = std::min(first, source.window.ReadBy(rest).begin);
      }
    }
    return first;
  }

  void ComputeUpTo(int node, int64_t end) {
    Rows& held = held_[node];
    while (held.end < end) {
      // What would be left for a thin band goes with this one.
      const int64_t size = BandRows(node);
      Band band = {
          node,
          {held.end, 2 * (end - held.end) < 3 * size ? end : held.end + size}};
      for (const BandedNode::Source& source : chain_[node].sources)
        ComputeUpTo(source.node, source.window.ReadBy(band.rows).end);
      // A move must free as much as it takes, and so never overlaps itself.
      const Rows needed = {FirstNeededRow(node), held.end};
      band.kept = needed.begin - held.begin >= needed.size()
                      ? needed
                      : Rows{held.begin, held.end};
      held = {band.kept.begin, band.rows.end};
      schedule_.held_rows[node] =
          std::max(schedule_.held_rows[node], held.size());
      schedule_.bands.push_back(band);
    }
  }

  std::span<const BandedNode> chain_;
  // For each node, the rows that its memory holds now.
  std::vector<Rows> held_;
  BandSchedule schedule_;
};

}  // namespace

BandSchedule ScheduleBands(std::span<const BandedNode> chain) {
  return Scheduler(chain).Run();
}

}  // namespace assay
