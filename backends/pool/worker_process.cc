#include "backends/pool/worker_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "backends/pool/protocol.h"
#include "backends/pool/worker_main.h"
#include "base/status_macros.h"

namespace assay {
namespace {

// Ours, less the credentials that it may hold.
std::vector<char*> WorkerEnvironment() {
  std::vector<char*> kept;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (!text.starts_with("AWS_") && !text.starts_with("MLFLOW_") &&
        !text.starts_with("ASSAY_TOKEN="))
      kept.push_back(*entry);
  }
  kept.push_back(nullptr);
  return kept;
}

// The child keeps stderr and `control` alone. It leads a process group, so that
// Ctrl-C reaches only the server and a kill takes a driver's children too.
absl::StatusOr<pid_t> Spawn(int control) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, control, kControlFd);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY,
                                   0);
  posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&files, kControlFd + 1);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);

  std::string program = "assay";
  std::string command = kWorkerCommand;
  const std::array<char*, 3> arguments = {program.data(), command.data()};
  pid_t pid = 0;
  // This path stays the running release even if an upgrade replaces the file.
  const int error = posix_spawn(&pid, "/proc/self/exe", &files, &attributes,
                                arguments.data(), WorkerEnvironment().data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) {
    return absl::ResourceExhaustedError(
        absl::ErrnoToStatus(error, "cannot start a worker").message());
  }
  return pid;
}

std::string DescribeExit(int status, const Limits& limits) {
  if (WIFEXITED(status) && WEXITSTATUS(status) == kOutOfMemoryStatus) {
    return absl::StrCat("no memory left under ",
                        DescribeLimit(limits, &Limits::max_worker_bytes));
  }
  if (!WIFSIGNALED(status)) {
    return absl::StrCat("exit status ", WEXITSTATUS(status));
  }
  const char* name = sigdescr_np(WTERMSIG(status));
  return absl::StrFormat("signal %d (%s)", WTERMSIG(status),
                         name == nullptr ? "unknown" : name);
}

}  // namespace

absl::StatusOr<std::unique_ptr<WorkerProcess>> WorkerProcess::Start(
    WorkerRole role, const Launcher& launcher) {
  ASSIGN_OR_RETURN(auto ends, Channel::CreatePair());
  ASSIGN_OR_RETURN(const pid_t pid, Spawn(ends.second.fd()));
  launcher.observer(
      {.kind = WorkerEvent::Kind::kStarted, .pid = pid, .role = role});
  return std::unique_ptr<WorkerProcess>(
      new WorkerProcess(pid, std::move(ends.first), std::move(role), launcher));
}

WorkerProcess::WorkerProcess(pid_t pid, Channel control, WorkerRole role,
                             const Launcher& launcher)
    : pid_(pid),
      control_(std::move(control)),
      role_(std::move(role)),
      launcher_(launcher) {}

WorkerProcess::~WorkerProcess() {
  End(HasEnded() ? WorkerEvent::Kind::kDied : WorkerEvent::Kind::kReleased);
}

absl::Status WorkerProcess::SendTask(internal::Task task,
                                     std::span<const OpenFile> files,
                                     const Caller& caller) {
  SetTerms(launcher_, task);
  for (const OpenFile& file : files) task.add_file_names(file.name);
  RETURN_IF_ERROR(control_.Send(task, caller));
  for (const OpenFile& file : files) {
    RETURN_IF_ERROR(control_.SendDescriptor(file.descriptor.get(), caller));
  }
  return absl::OkStatus();
}

absl::StatusOr<internal::Reply> WorkerProcess::Do(
    internal::Task task, std::span<const OpenFile> files,
    const Caller& caller) {
  internal::Reply reply;
  absl::Status status = SendTask(std::move(task), files, caller);
  if (status.ok()) status = control_.Receive(reply, caller);
  if (!status.ok()) return Abandon(status);
  RETURN_IF_ERROR(StatusOf(reply));
  return reply;
}

bool WorkerProcess::HasEnded() {
  const std::scoped_lock lock(mutex_);
  siginfo_t child = {};
  return cause_ ||
         waitid(P_PID, pid_, &child, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         child.si_pid != 0;
}

int64_t WorkerProcess::ResidentBytes() {
  const std::scoped_lock lock(mutex_);
  if (cause_) return 0;
  int64_t mapped = 0;
  int64_t resident = 0;
  int64_t of_files = 0;
  std::ifstream(absl::StrCat("/proc/", pid_, "/statm")) >> mapped >> resident >>
      of_files;
  return (resident - of_files) * sysconf(_SC_PAGESIZE);
}

absl::Status WorkerProcess::Abandon(const absl::Status& failure) {
  if (absl::IsUnavailable(failure)) {
    return absl::UnavailableError(
        absl::StrCat("the worker ended with ", End(WorkerEvent::Kind::kDied)));
  }
  End(absl::IsDeadlineExceeded(failure) ? WorkerEvent::Kind::kStuck
                                        : WorkerEvent::Kind::kReleased);
  return failure;
}

std::string WorkerProcess::End(WorkerEvent::Kind kind) {
  std::unique_lock lock(mutex_);
  if (cause_) return *cause_;
  // Others need not wait while the kernel takes the worker apart.
  cause_ = "a kill from the server";
  lock.unlock();

  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);  // It may have left its group.
  int status = 0;
  while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
  }
  WorkerEvent event = {.kind = kind, .pid = pid_, .role = role_};
  if (kind == WorkerEvent::Kind::kDied)
    event.cause = DescribeExit(status, launcher_.limits);
  launcher_.observer(event);

  lock.lock();
  if (!event.cause.empty()) cause_ = event.cause;
  return *cause_;
}

absl::Status BlameTimeLimit(absl::Status status, const char* activity,
                            const Caller& caller, const Limits& limits) {
  if (!absl::IsDeadlineExceeded(status) || !caller.Check().ok()) return status;
  return absl::DeadlineExceededError(
      absl::StrFormat("%s took more seconds than %s", activity,
                      DescribeLimit(limits, &Limits::max_run_seconds)));
}

}  // namespace assay
