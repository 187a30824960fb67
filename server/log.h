#ifndef ASSAY_SERVER_LOG_H_
#define ASSAY_SERVER_LOG_H_

#include <cstdint>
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

// Writes one JSON object on one line of stderr. Thread-safe.
void Log(LogLevel level, const char* event,
         const std::vector<LogField>& fields = {});

}  // namespace assay

#endif  // ASSAY_SERVER_LOG_H_
