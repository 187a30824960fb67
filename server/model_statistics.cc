#include "server/model_statistics.h"

#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace assay {
namespace {

ModelStatistics::Failure KindOf(const absl::Status& failure) {
  if (absl::IsResourceExhausted(failure) || absl::IsDeadlineExceeded(failure))
    return ModelStatistics::kRejected;
  if (absl::IsCancelled(failure)) return ModelStatistics::kCanceled;
  return absl::IsInternal(failure) || absl::IsAborted(failure)
             ? ModelStatistics::kBackend
             : ModelStatistics::kOther;
}

int64_t Micros(std::chrono::nanoseconds time) {
  return std::chrono::duration_cast<std::chrono::microseconds>(time).count();
}

}  // namespace

void ModelStatistics::Record(const absl::StatusOr<RunOutput>& output,
                             std::chrono::nanoseconds time) {
  last_inference = std::chrono::system_clock::now();
  if (!output.ok()) {
    ++failures[KindOf(output.status())];
    failure_time += time;
    return;
  }
  ++successes;
  success_time += time;
  rows += output->rows;
  executions += output->batch_rows > 0 ? 1 : 0;
  for (const auto stage : {&RunTimes::queue, &RunTimes::load, &RunTimes::input,
                           &RunTimes::compute, &RunTimes::output})
    stages.*stage += output->times.*stage;
}

// Not through prometheus-cpp, which would write large counts with an exponent.
// CheckModelName() leaves nothing to escape.
std::string FormatTritonMetrics(std::span<const VersionSeries> versions) {
  struct Family {
    const char* help;
    std::string lines;
  };
  std::map<std::string, Family> families;
  for (const auto& [model, version, counts, pending] : versions) {
    const auto add = [&](const char* name, const char* help, int64_t value,
                         const std::string& more_labels = "") {
      families[name].help = help;
      absl::StrAppendFormat(
          &families[name].lines,
          "nv_inference_%s{model=\"%s\",%sversion=\"%d\"} %d\n", name, model,
          more_labels, version, value);
    };
    const RunTimes& stages = counts->stages;
    add("request_success", "Successful requests", counts->successes);
    for (int kind = 0;
         const char* reason : {"REJECTED", "CANCELED", "BACKEND", "OTHER"})
      add("request_failure", "Failed requests", counts->failures[kind++],
          absl::StrCat("reason=\"", reason, "\","));
    add("count", "Rows of successful requests", counts->rows);
    add("exec_count", "Executions", counts->executions);
    add("request_duration_us", "Time of successful requests",
        Micros(counts->success_time));
    add("queue_duration_us", "Time waiting for a slot or a load",
        Micros(stages.queue + stages.load));
    add("compute_input_duration_us", "Time copying inputs",
        Micros(stages.input));
    add("compute_infer_duration_us", "Time running", Micros(stages.compute));
    add("compute_output_duration_us", "Time copying outputs",
        Micros(stages.output));
    add("pending_request_count", "Requests that wait", pending);
  }
  std::string text;
  for (const auto& [name, family] : families) {
    absl::StrAppendFormat(
        &text,
        "# HELP nv_inference_%1$s %2$s\n# TYPE nv_inference_%1$s %3$s\n%4$s",
        name, family.help, name.starts_with("pending") ? "gauge" : "counter",
        family.lines);
  }
  return text;
}

}  // namespace assay
