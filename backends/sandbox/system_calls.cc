#include "backends/sandbox/system_calls.h"

#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cstdint>
#include <memory>
#include <string>

#include "absl/strings/str_split.h"

namespace assay {
namespace {

constexpr char kForComputing[] =
    "brk mmap munmap mremap mprotect madvise membarrier getrandom "
    "futex set_robust_list rseq sched_yield sched_getaffinity getcpu "
    "getpid gettid exit exit_group restart_syscall "
    "rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack alarm setitimer "
    "clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday "
    "read write writev close fstat poll ppoll recvfrom recvmsg sendto";

constexpr char kNotForDrivers[] =
    "socket connect bind listen accept accept4 io_uring_setup "
    "kill tkill rt_sigqueueinfo rt_tgsigqueueinfo pidfd_open pidfd_getfd "
    "pidfd_send_signal ptrace process_vm_readv process_vm_writev "
    "process_madvise kcmp setsid setpgid setrlimit setpriority ioprio_set "
    "shmget shmat msgget semget mq_open "
    // Landlock leaves these to a file's owner.
    "chmod fchmodat chown lchown fchownat truncate utime utimes futimesat "
    "utimensat setxattr lsetxattr removexattr lremovexattr "
    "name_to_handle_at open_by_handle_at fanotify_init "
    "mount umount2 open_tree move_mount fsopen fspick mount_setattr pivot_root "
    "chroot unshare setns bpf perf_event_open userfaultfd keyctl add_key "
    "request_key init_module finit_module delete_module kexec_load "
    "kexec_file_load reboot swapon swapoff acct syslog settimeofday "
    "clock_settime clock_adjtime adjtimex sethostname setdomainname iopl "
    "ioperm";

constexpr uint32_t kDeny = SCMP_ACT_ERRNO(EPERM);

// Remembers the first failure, as a negative errno.
class Filter {
 public:
  explicit Filter(uint32_t otherwise)
      : context_(seccomp_init(otherwise), seccomp_release) {
    Note(seccomp_attr_set(context_.get(), SCMP_FLTATR_CTL_TSYNC, 1));
    // The kernel would otherwise slow speculation down, and inference with it.
    Note(seccomp_attr_set(context_.get(), SCMP_FLTATR_CTL_SSB, 1));
  }

  // libseccomp leaves out a call that this processor does not have.
  void Add(uint32_t action, const char* names,
           std::initializer_list<scmp_arg_cmp> only_if = {}) {
    for (const absl::string_view name : absl::StrSplit(names, ' ')) {
      const int call = seccomp_syscall_resolve_name(std::string(name).c_str());
      Note(seccomp_rule_add_array(context_.get(), action, call, only_if.size(),
                                  only_if.begin()));
    }
  }

  absl::Status Load() {
    if (error_ == 0) Note(seccomp_load(context_.get()));
    if (error_ == 0) return absl::OkStatus();
    return absl::ErrnoToStatus(-error_, "seccomp");
  }

 private:
  void Note(int result) {
    if (error_ == 0) error_ = result;
  }

  const std::unique_ptr<void, void (*)(void*)> context_;
  int error_ = 0;
};

scmp_arg_cmp Is(unsigned argument, scmp_datum_t value) {
  // The kernel ignores the upper half of these arguments.
  return {argument, SCMP_CMP_MASKED_EQ, UINT32_MAX, value};
}

scmp_arg_cmp IsNot(unsigned argument, scmp_datum_t value) {
  return {argument, SCMP_CMP_NE, value};
}

scmp_arg_cmp Has(unsigned argument, scmp_datum_t flag) {
  return {argument, SCMP_CMP_MASKED_EQ, flag, flag};
}

void AllowComputing(Filter& filter) {
  filter.Add(SCMP_ACT_ALLOW, kForComputing);
  filter.Add(SCMP_ACT_ALLOW, "clone", {Has(0, CLONE_THREAD)});
  filter.Add(SCMP_ACT_ALLOW, "tgkill", {Is(0, getpid())});
  filter.Add(SCMP_ACT_ALLOW, "sched_setaffinity", {Is(0, 0)});
  filter.Add(SCMP_ACT_ALLOW, "newfstatat", {Is(3, AT_EMPTY_PATH)});
  // Shared memory grows so. The server's log, on stderr, must not shrink.
  filter.Add(SCMP_ACT_ALLOW, "ftruncate", {{0, SCMP_CMP_GT, STDERR_FILENO}});
}

void DenyToDrivers(Filter& filter) {
  filter.Add(kDeny, kNotForDrivers);
  filter.Add(kDeny, "clone", {Has(0, CLONE_NEWUSER)});
  filter.Add(kDeny, "tgkill", {IsNot(0, getpid())});
  filter.Add(kDeny, "prlimit64", {IsNot(2, 0)});
  // A datagram can name its receiver.
  filter.Add(kDeny, "sendto", {IsNot(4, 0)});
  filter.Add(kDeny, "ioctl", {Is(1, TIOCSTI)});
  // Each has the kernel signal another process.
  filter.Add(kDeny, "fcntl", {Is(1, F_SETOWN)});
  filter.Add(kDeny, "fcntl", {Is(1, F_SETOWN_EX)});
}

}  // namespace

absl::Status RestrictSystemCalls(CallProfile profile) {
  const bool computes = profile == CallProfile::kCompute;
  Filter filter(computes ? kDeny : SCMP_ACT_ALLOW);
  // No filter can read its flags. Told so, the C library uses clone.
  filter.Add(SCMP_ACT_ERRNO(ENOSYS), "clone3");
  computes ? AllowComputing(filter) : DenyToDrivers(filter);
  return filter.Load();
}

}  // namespace assay
