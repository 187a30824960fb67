#ifndef ASSAY_BACKENDS_RUNTIME_BAND_SCHEDULE_H_
#define ASSAY_BACKENDS_RUNTIME_BAND_SCHEDULE_H_

// Orders the bands of a chain of nodes so that each row is computed once, and
// shortly before it is read.

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace assay {

struct Rows {
  int64_t size() const { return end - begin; }

  int64_t begin = 0;
  int64_t end = 0;
};

// Output row r reads `span` rows from r * stride - pad on.
struct RowWindow {
  // With the padding.
  Rows ReachOf(Rows band) const {
    return {band.begin * stride - pad, (band.end - 1) * stride - pad + span};
  }
  Rows ReadBy(Rows band) const {
    const Rows reach = ReachOf(band);
    return {std::max<int64_t>(reach.begin, 0), std::min(reach.end, input_rows)};
  }

  int64_t input_rows;
  int64_t stride = 1;
  int64_t span = 1;
  int64_t pad = 0;
};

struct BandedNode {
  // An earlier node of the chain, whose output this one reads.
  struct Source {
    int node;
    RowWindow window;
  };

  // Of its output.
  int64_t rows;
  int64_t row_bytes;
  // About how many it should compute at a time.
  int64_t band_rows = 1;
  std::vector<Source> sources;
  // Only the chain reads its output, which then needs room for a few bands.
  bool stays_inside = false;
};

struct Band {
  int node;
  Rows rows;
  // Before it runs, these rows of its output move to the start of the memory.
  // Those before them are no longer needed.
  Rows kept;
};

struct BandSchedule {
  std::vector<Band> bands;
  // For each node, how many rows its output's memory holds.
  std::vector<int64_t> held_rows;
};

BandSchedule ScheduleBands(std::span<const BandedNode> chain);

}  // namespace assay

#endif  // ASSAY_BACKENDS_RUNTIME_BAND_SCHEDULE_H_
