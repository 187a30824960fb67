#ifndef ASSAY_SERVER_ADMISSION_H_
#define ASSAY_SERVER_ADMISSION_H_

#include <atomic>
#include <memory>

#include "absl/status/statusor.h"

namespace assay {

// Counts the calls in progress, so that a stopping server can turn new ones
// away and let the rest finish. Thread-safe.
class Admission {
  struct Leaver {
    void operator()(Admission* admission) const { --admission->calls_; }
  };

 public:
  // Held for the length of a call.
  using Pass = std::unique_ptr<Admission, Leaver>;

  // UNAVAILABLE after Close().
  absl::StatusOr<Pass> Admit() {
    // Counted first, so that none slips in after Close() and a count of 0.
    ++calls_;
    Pass pass(this);
    if (!is_open_) return absl::UnavailableError("the server is stopping");
    return pass;
  }

  int calls() const { return calls_; }

  bool is_open() const { return is_open_; }
  void Close() { is_open_ = false; }

  // What probes are told. False at first, and from before Close().
  bool is_ready() const { return is_ready_; }
  void set_ready(bool is_ready) { is_ready_ = is_ready; }

 private:
  std::atomic<int> calls_ = 0;
  std::atomic<bool> is_open_ = true;
  std::atomic<bool> is_ready_ = false;
};

}  // namespace assay

#endif  // ASSAY_SERVER_ADMISSION_H_
