#include "backends/runtime/stage_cache.h"

#include <algorithm>
#include <utility>

namespace assay {

Stage* StageCache::Add(Stage stage, bool is_called, StageRoom& room) {
  StageRoom taken = {.steps = is_called ? 1 + std::ssize(stage.steps) : 0};
  for (const SettledTensor& settled : stage.settled)
    taken.settled_bytes += settled.bytes;
  while (is_crowded() && (!is_called || entries_.size() == kMostKept ||
                          taken.steps > room.steps)) {
    const auto oldest =
        std::ranges::min_element(entries_, {}, &Entry::last_use);
    room.settled_bytes += oldest->taken.settled_bytes;
    room.steps += oldest->taken.steps;
    entries_.erase(oldest);
  }
  room.settled_bytes -= taken.settled_bytes;
  room.steps -= taken.steps;
  cursor_ = entries_.size();
  return entries_
      .emplace_back(std::make_unique<Stage>(std::move(stage)), taken, ++uses_)
      .stage.get();
}

}  // namespace assay
