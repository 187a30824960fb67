#include "server/metrics.h"

#include <array>
#include <cstdint>
#include <map>
#include <mutex>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "prometheus/counter.h"
#include "prometheus/gauge.h"
#include "prometheus/histogram.h"
#include "prometheus/registry.h"
#include "prometheus/text_serializer.h"
#include "registry/policy.h"
#include "validator/report/registry.h"

namespace assay {
namespace {

using prometheus::BuildCounter;
using prometheus::BuildGauge;
using prometheus::BuildHistogram;
using prometheus::Counter;
using prometheus::Histogram;
using Counters = prometheus::Family<Counter>;
using Histograms = prometheus::Family<Histogram>;

constexpr size_t kMostModels = 500;
constexpr int kMostVersions = 10;
constexpr std::pair<const char*, std::chrono::nanoseconds RunTimes::*>
    kStages[] = {{"queue", &RunTimes::queue},
                 {"load", &RunTimes::load},
                 {"input", &RunTimes::input},
                 {"compute", &RunTimes::compute},
                 {"output", &RunTimes::output}};

template <typename Builder>
auto& Declare(prometheus::Registry& registry, Builder builder, const char* name,
              const char* help) {
  return builder.Name(name).Help(help).Register(registry);
}

Histogram& AddTimes(Histograms& family, const prometheus::Labels& labels) {
  return family.Add(
      labels, Histogram::BucketBoundaries{0.0001, 0.00025, 0.0005, 0.001,
                                          0.0025, 0.005, 0.01, 0.025, 0.05, 0.1,
                                          0.25, 0.5, 1, 2.5, 5, 10, 30, 60});
}

// A worker's words are not trusted to make labels.
const char* BackendLabel(const std::string& name) {
  for (size_t kind = 0; kind < kBackendKindCount; ++kind) {
    if (const char* known = BackendName(static_cast<BackendKind>(kind));
        name == known)
      return known;
  }
  return "(other)";
}

// Series are kept at hand, since finding one by its labels takes longer than a
// small model does to run.
struct MethodSeries {
  Histogram* times = nullptr;
  std::map<absl::StatusCode, Counter*> by_code;
};

struct ModelSeries : MethodSeries {
  std::vector<Histogram*> stages;
  Histogram* batch_rows = nullptr;
};

void Count(Counters& family, const char* label, std::string_view value,
           absl::StatusCode code, MethodSeries& series) {
  Counter*& counter = series.by_code[code];
  if (counter == nullptr)
    counter = &family.Add({{label, std::string(value)},
                           {"code", absl::StatusCodeToString(code)}});
  counter->Increment();
}

void DescribePool(const PoolStats& pool, prometheus::Registry& registry) {
  const auto set = [&](const char* name, const char* help, int64_t value,
                       const prometheus::Labels& labels = {}) {
    if (std::string_view(name).ends_with("_total")) {
      Declare(registry, BuildCounter(), name, help)
          .Add(labels)
          .Increment(static_cast<double>(value));
    } else {
      Declare(registry, BuildGauge(), name, help)
          .Add(labels)
          .Set(static_cast<double>(value));
    }
  };
  set("assay_build_info", "Always 1", 1, {{"version", ASSAY_VERSION}});
  set("assay_loaded_workers", "Worker processes that hold a model",
      pool.cache.workers);
  set("assay_loaded_memory_bytes", "Memory of those workers", pool.cache.bytes);
  set("assay_loaded_memory_budget_bytes", "What it may come to",
      pool.cache.budget_bytes);
  set("assay_model_cache_hits_total", "Runs that found their model loaded",
      pool.cache.hits);
  set("assay_model_cache_misses_total", "Loads", pool.cache.misses);
  set("assay_model_cache_evictions_total", "Workers ended to make room",
      pool.cache.evictions);
  set("assay_open_sequences", "Sequences that have not ended", pool.sequences);
  set("assay_quarantined_models", "Models that kept killing workers",
      pool.quarantined_models);
  for (const QueueStats& queue : pool.queues) {
    const prometheus::Labels labels = {{"queue", queue.name}};
    set("assay_running_requests", "Requests that hold one of a queue's slots",
        queue.running, labels);
    set("assay_queued_requests",
        "Requests that wait for one of a queue's slots", queue.waiting, labels);
  }
  for (const auto& [device, used_bytes] : pool.devices) {
    const prometheus::Labels labels = {{"device", device.id}};
    set("assay_device_in_service",
        "1 for a device that takes work, and otherwise 0",
        device.problem.empty() ? 1 : 0, labels);
    if (device.backend != BackendKind::kOpenCl) continue;
    set("assay_device_memory_used_bytes",
        "Memory that loaded models hold on an OpenCL device", used_bytes,
        labels);
    set("assay_device_memory_total_bytes", "Memory of an OpenCL device",
        device.memory_bytes, labels);
  }
}

// By "NAME/VERSION".
std::map<std::string, int> CountWaiting(const PoolStats& pool) {
  std::map<std::string, int> waiting;
  for (const QueueStats& queue : pool.queues) {
    if (queue.name == "validation") continue;
    for (const auto& [model_id, count] : queue.waiting_by_owner)
      waiting[model_id.substr(0, model_id.find('@'))] += count;
  }
  return waiting;
}

}  // namespace

struct Metrics::State {
  // The labels in parentheses are no model's name.
  std::pair<const std::string, ModelSeries>& SeriesOf(
      const std::string& model) {
    if (const auto found = models.find(model); found != models.end())
      return *found;
    const std::string label = model.empty()                 ? "(sent)"
                              : models.size() < kMostModels ? model
                                                            : "(other)";
    const auto [entry, is_new] = models.try_emplace(label);
    if (!is_new) return *entry;
    ModelSeries& series = entry->second;
    series.times = &AddTimes(inference_times, {{"model", label}});
    for (const auto& [stage, field] : kStages)
      series.stages.push_back(
          &AddTimes(stage_times, {{"model", label}, {"stage", stage}}));
    series.batch_rows = &batch_rows.Add(
        {{"model", label}},
        Histogram::BucketBoundaries{1, 2, 4, 8, 16, 32, 64, 128});
    return *entry;
  }

  void RecordRun(const RunOutput& output, Seconds time,
                 const ModelSeries& series) {
    series.times->Observe(time.count());
    for (size_t i = 0; i < std::size(kStages); ++i) {
      const Seconds stage = output.times.*kStages[i].second;
      if (kStages[i].second != &RunTimes::load || stage.count() > 0)
        series.stages[i]->Observe(stage.count());
    }
    if (output.batch_rows > 0)
      series.batch_rows->Observe(static_cast<double>(output.batch_rows));
    const char* chosen = BackendName(output.backend);
    Counter*& counter = runs_by_backend[static_cast<size_t>(output.backend)];
    if (counter == nullptr) counter = &runs.Add({{"backend", chosen}});
    counter->Increment();
    for (const v1::Placement& work : output.summary.placement()) {
      if (work.backend() != chosen)
        fallbacks.Add({{"from", chosen}, {"to", BackendLabel(work.backend())}})
            .Increment();
    }
  }

  std::mutex mutex;
  std::map<std::string_view, MethodSeries> methods;
  std::map<std::string, ModelSeries> models;
  std::map<std::string, std::map<int64_t, ModelStatistics>> statistics;
  std::array<Counter*, kBackendKindCount> runs_by_backend = {};

  prometheus::Registry registry;
  Counters& calls = Declare(registry, BuildCounter(), "assay_requests_total",
                            "Finished calls, by method and status code");
  Histograms& call_times =
      Declare(registry, BuildHistogram(), "assay_request_duration_seconds",
              "Time that calls spent in the server");
  Counters& inferences =
      Declare(registry, BuildCounter(), "assay_inferences_total",
              "Inferences, by model and status code");
  Histograms& inference_times =
      Declare(registry, BuildHistogram(), "assay_inference_duration_seconds",
              "Time that successful inferences queued, loaded and ran");
  Histograms& stage_times =
      Declare(registry, BuildHistogram(),
              "assay_inference_stage_duration_seconds", "That time, by stage");
  Histograms& batch_rows = Declare(
      registry, BuildHistogram(), "assay_batch_rows", "Rows in each execution");
  Counters& runs = Declare(registry, BuildCounter(), "assay_runs_total",
                           "Successful inferences, by the backend chosen");
  Counters& fallbacks =
      Declare(registry, BuildCounter(), "assay_fallbacks_total",
              "Inferences in which a backend left operators to another");
  Counters& validations =
      Declare(registry, BuildCounter(), "assay_validations_total",
              "Models validated or uploaded, by verdict");
  Counters& findings = Declare(registry, BuildCounter(), "assay_findings_total",
                               "Their findings, by rule and severity");
  Counter& cached_validations =
      Declare(registry, BuildCounter(), "assay_validation_cache_hits_total",
              "Validations that a cached verdict answered")
          .Add({});
  Counters& trials = Declare(registry, BuildCounter(), "assay_trials_total",
                             "Trial runs, by backend and outcome");
  Counters& worker_events =
      Declare(registry, BuildCounter(), "assay_worker_events_total",
              "Starts and ends of worker processes");
};

Metrics::Metrics() : state_(std::make_unique<State>()) {
  // A series that starts at 1 shows no increase, and so raises no alert.
  for (const auto kind : {WorkerEvent::Kind::kStuck, WorkerEvent::Kind::kDied})
    state_->worker_events.Add({{"event", WorkerEventName(kind)}});
}

Metrics::~Metrics() = default;

void Metrics::RecordCall(const char* method, absl::StatusCode code,
                         Seconds time) {
  const std::scoped_lock lock(state_->mutex);
  MethodSeries& series = state_->methods[method];
  if (series.times == nullptr)
    series.times = &AddTimes(state_->call_times, {{"method", method}});
  series.times->Observe(time.count());
  Count(state_->calls, "method", method, code, series);
}

absl::StatusOr<RunOutput> Metrics::RecordInference(
    const v1::ModelInfo& model,
    absl::FunctionRef<absl::StatusOr<RunOutput>()> run) {
  const Clock::time_point start = Clock::now();
  absl::StatusOr<RunOutput> output = run();
  const Clock::duration time = Clock::now() - start;
  const std::scoped_lock lock(state_->mutex);
  auto& [label, series] = state_->SeriesOf(model.name());
  Count(state_->inferences, "model", label, output.status().code(), series);
  if (output.ok()) state_->RecordRun(*output, time, series);
  if (!model.name().empty())
    state_->statistics[model.name()][model.version()].Record(output, time);
  return output;
}

ModelStatistics Metrics::StatisticsOf(const v1::ModelInfo& model) const {
  const std::scoped_lock lock(state_->mutex);
  const auto versions = state_->statistics.find(model.name());
  if (versions == state_->statistics.end() ||
      !versions->second.contains(model.version()))
    return {};
  return versions->second[model.version()];
}

void Metrics::Forget(const v1::ModelInfo& model) {
  const std::scoped_lock lock(state_->mutex);
  std::map<int64_t, ModelStatistics>& versions =
      state_->statistics[model.name()];
  versions.erase(model.version());
  if (!versions.empty()) return;
  state_->statistics.erase(model.name());
  const auto entry = state_->models.extract(model.name());
  if (!entry) return;
  const ModelSeries& series = entry.mapped();
  for (const auto& [code, counter] : series.by_code)
    state_->inferences.Remove(counter);
  for (Histogram* stage : series.stages) state_->stage_times.Remove(stage);
  state_->inference_times.Remove(series.times);
  state_->batch_rows.Remove(series.batch_rows);
}

void Metrics::RecordValidation(const v1::Report& report, bool was_cached) {
  const char* verdict = IsAdmitted(report) ? "valid"
                        : report.valid()   ? "refused"
                                           : "invalid";
  state_->validations.Add({{"verdict", verdict}}).Increment();
  for (const v1::Finding& finding : report.findings()) {
    const RuleInfo* rule = FindRule(finding.rule());
    state_->findings
        .Add({{"rule", rule == nullptr ? "(other)" : RuleId(rule->rule)},
              {"severity",
               absl::AsciiStrToLower(v1::Severity_Name(finding.severity()))}})
        .Increment();
  }
  if (was_cached) return state_->cached_validations.Increment();
  for (const v1::Trial& trial : report.trials()) {
    const std::string outcome =
        absl::AsciiStrToLower(v1::Trial::Outcome_Name(trial.outcome()));
    state_->trials
        .Add({{"backend", BackendLabel(trial.backend())}, {"outcome", outcome}})
        .Increment();
  }
}

void Metrics::RecordWorkerEvent(WorkerEvent::Kind kind) {
  state_->worker_events.Add({{"event", WorkerEventName(kind)}}).Increment();
}

std::string Metrics::Scrape(const PoolStats& pool) {
  prometheus::Registry present;
  DescribePool(pool, present);
  const prometheus::TextSerializer serializer;
  std::string text = serializer.Serialize(state_->registry.Collect()) +
                     serializer.Serialize(present.Collect());

  std::map<std::string, int> waiting = CountWaiting(pool);
  std::vector<VersionSeries> series;
  const std::scoped_lock lock(state_->mutex);
  for (const auto& [model, versions] : state_->statistics) {
    if (!state_->models.contains(model)) continue;
    int room = kMostVersions;
    for (auto it = versions.rbegin(); it != versions.rend() && room-- > 0; ++it)
      series.push_back({model, it->first, &it->second,
                        waiting[absl::StrCat(model, "/", it->first)]});
  }
  return std::move(text) + FormatTritonMetrics(series);
}

}  // namespace assay
