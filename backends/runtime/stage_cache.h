#ifndef ASSAY_BACKENDS_RUNTIME_STAGE_CACHE_H_
#define ASSAY_BACKENDS_RUNTIME_STAGE_CACHE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "backends/runtime/stage.h"

namespace assay {

// What the cached stages of one session may still take.
struct StageRoom {
  int64_t settled_bytes = 0;
  // Of called subgraphs.
  int64_t steps = 0;
};

// The stages that were planned from one position of a subgraph on.
class StageCache {
 public:
  // Null if none fits. A loop whose shapes change with each turn asks for its
  // stages in order, so the search goes on from the last one found.
  template <typename Fits>
  Stage* Find(const Fits& fits) {
    for (size_t left = entries_.size(); left > 0; --left) {
      Entry& entry = entries_[cursor_];
      if (fits(*entry.stage)) {
        entry.last_use = ++uses_;
        return entry.stage.get();
      }
      if (++cursor_ == entries_.size()) cursor_ = 0;
    }
    return nullptr;
  }

  // May drop those that have gone unused the longest. A called subgraph keeps
  // more, as far as there is `room`.
  Stage* Add(Stage stage, bool is_called, StageRoom& room);

  bool is_crowded() const { return entries_.size() >= kAlwaysKept; }

 private:
  static constexpr size_t kAlwaysKept = 16;
  static constexpr size_t kMostKept = 1024;

  struct Entry {
    std::unique_ptr<Stage> stage;
    StageRoom taken;
    int64_t last_use;
  };

  std::vector<Entry> entries_;
  size_t cursor_ = 0;
  int64_t uses_ = 0;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_RUNTIME_STAGE_CACHE_H_
