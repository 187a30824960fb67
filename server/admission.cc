#include "server/admission.h"

namespace assay {

absl::StatusOr<Admission::Pass> Admission::Admit() {
  const std::scoped_lock lock(mutex_);
  if (!open_) return absl::UnavailableError("the server is stopping");
  ++calls_;
  return Pass(this);
}

bool Admission::is_open() const {
  const std::scoped_lock lock(mutex_);
  return open_;
}

void Admission::Close() {
  const std::scoped_lock lock(mutex_);
  open_ = false;
}

int Admission::AwaitIdle(std::chrono::seconds longest) {
  std::unique_lock lock(mutex_);
  idle_.wait_for(lock, longest, [this] { return calls_ == 0; });
  return calls_;
}

void Admission::Leave() {
  const std::scoped_lock lock(mutex_);
  if (--calls_ == 0) idle_.notify_all();
}

}  // namespace assay
