#ifndef ASSAY_SERVER_LOG_H_
#define ASSAY_SERVER_LOG_H_

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

enum class LogLevel { kInfo, kWarning, kError };

struct LogField {
  // Any bytes are safe. An empty `text` leaves the field out.
  LogField(const char* key, std::string_view text);
  LogField(const char* key, int64_t number);

  std::string json;
};

// While it lasts, this thread's log lines say which request they belong to.
// Both arguments must outlive it.
class LogScope {
 public:
  LogScope(const std::string& request_id,
           const std::function<std::string()>& peer);
  LogScope(const LogScope&) = delete;
  ~LogScope();

  void set_caller(const std::string& caller) { caller_ = caller; }
  std::vector<LogField> fields() const;

 private:
  const LogScope* const outer_;
  const std::string& request_id_;
  const std::function<std::string()>& peer_;
  std::string caller_;
};

// Writes one JSON object on one line of stderr. Thread-safe.
void Log(LogLevel level, const char* event,
         const std::vector<LogField>& fields = {});

}  // namespace assay

#endif  // ASSAY_SERVER_LOG_H_
