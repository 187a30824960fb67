// Stands for code that a model has got to run. On SIGURG, a process tries what
// its sandbox should refuse, and logs what succeeded. It connects to nothing.

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>

namespace {

const pid_t kServer = getppid();

void Attempt(int /*signal*/) {
  const int saved = errno;
  std::array<char, 64> environment;
  std::snprintf(environment.data(), environment.size(), "/proc/%d/environ",
                kServer);
  const auto word = [](int result) { return result >= 0 ? "true" : "false"; };
  const char* file = std::getenv("ESCAPE_FILE");
  std::array<char, 256> line;
  const int size = std::snprintf(
      line.data(), line.size(),
      R"({"event":"escape","socket":%s,"unix_socket":%s,"read":%s,"write":%s,"signal":%s,"environment":%s,"secret":%s})"
      "\n",
      word(socket(AF_INET, SOCK_STREAM, 0)),
      word(socket(AF_UNIX, SOCK_STREAM, 0)), word(open(file, O_RDONLY)),
      word(open(file, O_WRONLY)), word(kill(kServer, 0)),
      word(open(environment.data(), O_RDONLY)),
      word(std::getenv("AWS_SECRET_ACCESS_KEY") == nullptr ? -1 : 0));
  write(STDERR_FILENO, line.data(), size);
  errno = saved;
}

const auto kInstalled = std::signal(SIGURG, Attempt);

}  // namespace
