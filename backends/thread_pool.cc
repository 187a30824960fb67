#include "backends/thread_pool.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

#include "backends/container_limits.h"

namespace assay {
namespace {

// Bridges the gaps between the operators of a run, which are much shorter than
// waking a sleeping thread takes.
constexpr std::chrono::microseconds kSpinTime(100);

void Pause() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

// False if `ready` does not come to hold within kSpinTime.
template <typename Predicate>
bool SpinUntil(const Predicate& ready) {
  const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
  while (!ready()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    Pause();
  }
  return true;
}

// The scheduler tends to wake a thread on its waker's core, and is slow to part
// two that take turns there. Leaving that core out for a moment moves this
// thread.
void LeaveCore(int core) {
  cpu_set_t allowed;
  if (sched_getcpu() != core ||
      sched_getaffinity(0, sizeof(allowed), &allowed) != 0)
    return;
  cpu_set_t others = allowed;
  CPU_CLR(core, &others);
  if (sched_setaffinity(0, sizeof(others), &others) == 0)
    sched_setaffinity(0, sizeof(allowed), &allowed);
}

}  // namespace

int AvailableCores() {
  cpu_set_t allowed;
  const int cores = sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                        ? CPU_COUNT(&allowed)
                        : static_cast<int>(std::thread::hardware_concurrency());
  return std::max(1, std::min(cores, CpuQuota("/").value_or(cores)));
}

// Each thread starts on its own share of the indices, so that successive
// operators find their data in its cache, and then helps with the others'. The
// caller waits for indices and not for threads, so one that wakes late or has
// lost its core costs nothing.
class ThreadPool::Workers {
 public:
  using Task = absl::FunctionRef<void(int64_t, int)>;

  explicit Workers(int size) : shares_(size) {
    for (int thread = 1; thread < size; ++thread) {
      threads_.emplace_back([this, thread] { Serve(thread); });
    }
  }

  ~Workers() {
    stopping_ = true;
    Wake();
    for (std::thread& thread : threads_) thread.join();
  }

  void Run(int64_t count, Task task) {
    task_ = &task;
    unfinished_ = count;
    callers_core_.store(sched_getcpu(), std::memory_order_relaxed);
    const auto size = static_cast<int64_t>(shares_.size());
    for (int64_t thread = 0; thread < size; ++thread) {
      Share& share = shares_[thread];
      share.end = count * (thread + 1) / size;
      share.unclaimed.store(share.end - count * thread / size,
                            std::memory_order_release);
    }
    Wake();
    Drain(0);
    while (!SpinUntil([&] { return unfinished_ == 0; })) {
      std::this_thread::yield();
    }
  }

 private:
  static constexpr size_t kCacheLine = 64;

  struct alignas(kCacheLine) Share {
    // Only a thread that has claimed an index may read `end` and `task_`: Run()
    // cannot return, and so cannot change them, until that index is done.
    std::atomic<int64_t> unclaimed = 0;
    int64_t end = 0;
  };

  void Wake() {
    ++generation_;
    generation_.notify_all();
  }

  void Serve(int thread) {
    for (int seen = 0;;) {
      if (!SpinUntil([&] { return generation_ != seen; })) {
        generation_.wait(seen);
      }
      seen = generation_;
      if (stopping_) return;
      LeaveCore(callers_core_.load(std::memory_order_relaxed));
      Drain(thread);
    }
  }

  void Drain(int thread) {
    int64_t done = 0;
    for (size_t i = 0; i < shares_.size(); ++i) {
      Share& share = shares_[(thread + i) % shares_.size()];
      for (int64_t left = 0;
           share.unclaimed > 0 && (left = share.unclaimed--) > 0; ++done) {
        (*task_)(share.end - left, thread);
      }
    }
    if (done > 0) unfinished_ -= done;
  }

  std::vector<Share> shares_;
  std::vector<std::thread> threads_;
  const Task* task_ = nullptr;
  std::atomic<bool> stopping_ = false;
  std::atomic<int> callers_core_ = 0;
  // Wraps around.
  alignas(kCacheLine) std::atomic<int> generation_ = 0;
  alignas(kCacheLine) std::atomic<int64_t> unfinished_ = 0;
};

ThreadPool::ThreadPool(int size) : size_(std::max(size, 1)) {}

ThreadPool::~ThreadPool() = default;

void ThreadPool::ParallelFor(int64_t count,
                             absl::FunctionRef<void(int64_t, int)> task) {
  if (size_ > 1 && count > 1 && !serial_) {
    if (workers_ == nullptr) workers_ = std::make_unique<Workers>(size_);
    workers_->Run(count, task);
    return;
  }
  for (int64_t index = 0; index < count; ++index) task(index, 0);
}

}  // namespace assay
