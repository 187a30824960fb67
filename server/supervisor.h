#ifndef ASSAY_SERVER_SUPERVISOR_H_
#define ASSAY_SERVER_SUPERVISOR_H_

#include <csignal>
#include <functional>
#include <string>

#include "server/access/access.h"
#include "server/engine.h"

namespace assay {

// The main thread's work: it takes signals, reaps workers, and keeps
// certificates and tokens current.
class Supervisor {
 public:
  // Must come before the process has other threads.
  Supervisor();

  // Does that work until `is_done`, which is asked now and then, or a SIGTERM
  // or SIGINT. Returns that signal, or 0.
  int Await(Engine& engine, Access& access,
            const std::function<bool()>& is_done);

 private:
  void Reload(Access& access);

  sigset_t signals_;
  Clock::time_point next_reload_;
  // So that a lasting fault is logged once.
  std::string reload_error_;
};

}  // namespace assay

#endif  // ASSAY_SERVER_SUPERVISOR_H_
