#include "client/cli/batch/side_by_side.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace assay::cli {

absl::Status RunSideBySide(
    int threads,
    const std::function<absl::Status(const Folder::Visitor&)>& list,
    const Folder::Visitor& work) {
  // The lister is woken only to add many.
  const size_t low = threads;
  const size_t high = low + 256;
  std::mutex mutex;
  std::condition_variable has_names;
  std::condition_variable has_room;
  std::deque<std::string> names;
  bool is_listed = false;
  absl::Status outcome;

  const auto serve = [&] {
    std::unique_lock lock(mutex);
    while (true) {
      has_names.wait(lock, [&] { return !names.empty() || is_listed; });
      if (names.empty() || !outcome.ok()) break;
      const std::string name = std::move(names.front());
      names.pop_front();
      if (names.size() == low) has_room.notify_one();
      lock.unlock();
      const absl::Status status = work(name);
      lock.lock();
      outcome.Update(status);
    }
    has_room.notify_one();
  };
  std::vector<std::jthread> servers(threads);
  for (std::jthread& server : servers) server = std::jthread(serve);

  const absl::Status listed = list([&](const std::string& name) {
    std::unique_lock lock(mutex);
    if (names.size() >= high)
      has_room.wait(lock, [&] { return names.size() <= low || !outcome.ok(); });
    names.push_back(name);
    has_names.notify_one();
    return outcome;
  });
  {
    const std::scoped_lock lock(mutex);
    outcome.Update(listed);
    is_listed = true;
  }
  has_names.notify_all();
  servers.clear();
  return outcome;
}

}  // namespace assay::cli
