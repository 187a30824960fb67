#include "server/log.h"

#include <array>
#include <cstdio>
#include <utility>

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "base/json_writer.h"

namespace assay {
namespace {

thread_local const LogScope* current_scope = nullptr;

}  // namespace

LogScope::LogScope(const std::string& request_id,
                   const std::function<std::string()>& peer)
    : outer_(std::exchange(current_scope, this)),
      request_id_(request_id),
      peer_(peer) {}

LogScope::~LogScope() { current_scope = outer_; }

std::vector<LogField> LogScope::fields() const {
  return {{"request_id", request_id_},
          {"peer", peer_ ? peer_() : ""},
          {"caller", caller_}};
}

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
  if (current_scope != nullptr) {
    for (const LogField& field : current_scope->fields()) line += field.json;
  }
  line += "}\n";
  // One call, so that lines from different threads do not mix.
  std::fwrite(line.data(), 1, line.size(), stderr);
}

}  // namespace assay
