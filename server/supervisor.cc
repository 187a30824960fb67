#include "server/supervisor.h"

#include <utility>

#include "absl/status/statusor.h"
#include "server/log.h"

namespace assay {

Supervisor::Supervisor() {
  sigemptyset(&signals_);
  for (const int signal : {SIGTERM, SIGINT, SIGCHLD, SIGHUP})
    sigaddset(&signals_, signal);
  pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  // A parent that ignores SIGCHLD would have the kernel reap our workers.
  std::signal(SIGCHLD, SIG_DFL);
  std::signal(SIGPIPE, SIG_IGN);
  // A file that may grow no further is a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
}

int Supervisor::Await(Engine& engine, Access& access,
                      const std::function<bool()>& is_done) {
  constexpr timespec kTick = {.tv_nsec = 20'000'000};
  while (!is_done()) {
    const int signal = sigtimedwait(&signals_, nullptr, &kTick);
    if (signal == SIGTERM || signal == SIGINT) return signal;
    const bool is_due = Clock::now() >= next_reload_;
    if (signal == SIGCHLD || is_due) engine.Tend();
    if (signal == SIGHUP || is_due) Reload(access);
  }
  return 0;
}

void Supervisor::Reload(Access& access) {
  next_reload_ = SecondsFromNow(1);
  const absl::StatusOr<bool> changed = access.Reload();
  if (changed.value_or(false)) Log(LogLevel::kInfo, "access_reloaded");
  const std::string error(changed.status().message());
  if (std::exchange(reload_error_, error) != error && !changed.ok())
    Log(LogLevel::kError, "access_reload_failed", {{"error", error}});
}

}  // namespace assay
