#include "server/log.h"

#include <array>
#include <cstdio>

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "server/json.h"

namespace assay {

LogField::LogField(const char* key, std::string_view text)
    : json(text.empty()
               ? ""
               : absl::StrFormat(",\"%s\":%s", key, JsonString(text))) {}

LogField::LogField(const char* key, int64_t number)
    : json(absl::StrFormat(",\"%s\":%d", key, number)) {}

void Log(LogLevel level, const char* event,
         const std::vector<LogField>& fields) {
  constexpr std::array kLevels = {"info", "warning", "error"};
  std::string line =
      absl::StrFormat(R"({"time":"%s","level":"%s","event":"%s")",
                      absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::Now(),
                                       absl::UTCTimeZone()),
                      kLevels[static_cast<size_t>(level)], event);
  for (const LogField& field : fields) line += field.json;
  line += "}\n";
  // One call, so that lines from different threads do not mix.
  std::fwrite(line.data(), 1, line.size(), stderr);
}

}  // namespace assay
