#ifndef ASSAY_SERVER_ADMISSION_H_
#define ASSAY_SERVER_ADMISSION_H_

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>

#include "absl/status/statusor.h"

namespace assay {

// Counts the calls in progress, so that a stopping server can turn new ones
// away and let the rest finish. Thread-safe.
class Admission {
  struct Leaver {
    void operator()(Admission* admission) const { admission->Leave(); }
  };

 public:
  // Held for the length of a call.
  using Pass = std::unique_ptr<Admission, Leaver>;

  // UNAVAILABLE after Close().
  absl::StatusOr<Pass> Admit();

  bool is_open() const;
  void Close();
  // Returns how many calls are still in progress.
  int AwaitIdle(std::chrono::seconds longest);

 private:
  void Leave();

  mutable std::mutex mutex_;
  std::condition_variable idle_;
  bool open_ = true;
  int calls_ = 0;
};

}  // namespace assay

#endif  // ASSAY_SERVER_ADMISSION_H_
