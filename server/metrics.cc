#include "server/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <mutex>
#include <set>

#include "absl/strings/ascii.h"

namespace assay {
namespace {

using prometheus::BuildCounter;
using prometheus::BuildGauge;
using prometheus::BuildHistogram;
using Counters = prometheus::Family<prometheus::Counter>;
using Gauges = prometheus::Family<prometheus::Gauge>;
using Histograms = prometheus::Family<prometheus::Histogram>;

template <typename Builder>
auto& Declare(prometheus::Registry& registry, Builder builder, const char* name,
              const char* help) {
  return builder.Name(name).Help(help).Register(registry);
}

void Observe(Histograms& family, const prometheus::Labels& labels,
             Metrics::Seconds time) {
  const prometheus::Histogram::BucketBoundaries buckets = {
      0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1,
      0.25,   0.5,   1,      2.5,   5,    10,    30,   60};
  family.Add(labels, buckets).Observe(time.count());
}

}  // namespace

struct Metrics::State {
  // The labels in parentheses are no model's name.
  std::string ModelLabel(const std::string& model) {
    constexpr size_t kMostModels = 500;
    if (model.empty()) return "(sent)";
    const std::scoped_lock lock(mutex);
    if (models.size() < kMostModels) models.insert(model);
    return models.contains(model) ? model : "(other)";
  }

  std::mutex mutex;
  std::set<std::string> models;

  prometheus::Registry registry;
  Counters& calls = Declare(registry, BuildCounter(), "assay_requests_total",
                            "Finished gRPC calls, by method and status code");
  Histograms& call_times =
      Declare(registry, BuildHistogram(), "assay_request_duration_seconds",
              "Time that gRPC calls spent in the server");
  Counters& inferences =
      Declare(registry, BuildCounter(), "assay_inferences_total",
              "Inferences, by model and status code");
  Histograms& inference_times =
      Declare(registry, BuildHistogram(), "assay_inference_duration_seconds",
              "Time that successful inferences queued, loaded and ran");
  Counters& runs = Declare(registry, BuildCounter(), "assay_runs_total",
                           "Successful inferences, by the backend chosen");
  Counters& validations =
      Declare(registry, BuildCounter(), "assay_validations_total",
              "Models validated or uploaded, by verdict");
  Counters& trials = Declare(registry, BuildCounter(), "assay_trials_total",
                             "Trial runs, by backend and outcome");
  Gauges& in_service =
      Declare(registry, BuildGauge(), "assay_device_in_service",
              "1 for a device that takes work, and otherwise 0");
  Gauges& device_bytes =
      Declare(registry, BuildGauge(), "assay_device_memory_used_bytes",
              "Memory that loaded models hold on an OpenCL device");
  Counters& worker_events =
      Declare(registry, BuildCounter(), "assay_worker_events_total",
              "Starts and ends of worker processes");
  Gauges& workers = Declare(registry, BuildGauge(), "assay_loaded_workers",
                            "Worker processes that hold a model");
  Gauges& running = Declare(registry, BuildGauge(), "assay_running_requests",
                            "Requests that hold one of a queue's slots");
  Gauges& waiting = Declare(registry, BuildGauge(), "assay_queued_requests",
                            "Requests that wait for one of a queue's slots");
};

Metrics::Metrics() : state_(std::make_unique<State>()) {}

Metrics::~Metrics() = default;

void Metrics::RecordCall(const char* method, absl::StatusCode code,
                         Seconds time) {
  state_->calls
      .Add({{"method", method}, {"code", absl::StatusCodeToString(code)}})
      .Increment();
  Observe(state_->call_times, {{"method", method}}, time);
}

absl::StatusOr<RunOutput> Metrics::RecordInference(
    const v1::ModelInfo& model,
    absl::FunctionRef<absl::StatusOr<RunOutput>()> run) {
  const Clock::time_point start = Clock::now();
  absl::StatusOr<RunOutput> output = run();
  const std::string label = state_->ModelLabel(model.name());
  state_->inferences
      .Add({{"model", label},
            {"code", absl::StatusCodeToString(output.status().code())}})
      .Increment();
  if (output.ok()) {
    Observe(state_->inference_times, {{"model", label}}, Clock::now() - start);
    state_->runs.Add({{"backend", BackendName(output->backend)}}).Increment();
  }
  return output;
}

void Metrics::RecordValidation(const v1::Report& report, bool was_cached) {
  state_->validations.Add({{"verdict", report.valid() ? "valid" : "invalid"}})
      .Increment();
  if (was_cached) return;
  for (const v1::Trial& trial : report.trials()) {
    const std::string outcome =
        absl::AsciiStrToLower(v1::Trial::Outcome_Name(trial.outcome()));
    state_->trials.Add({{"backend", trial.backend()}, {"outcome", outcome}})
        .Increment();
  }
}

void Metrics::RecordWorkerEvent(WorkerEvent::Kind kind) {
  state_->worker_events.Add({{"event", WorkerEventName(kind)}}).Increment();
}

std::string Metrics::Scrape(const PoolStats& pool) {
  state_->workers.Add({}).Set(pool.workers);
  for (const QueueStats& queue : pool.queues) {
    state_->running.Add({{"queue", queue.name}}).Set(queue.running);
    state_->waiting.Add({{"queue", queue.name}}).Set(queue.waiting);
  }
  for (const auto& [device, used_bytes] : pool.devices) {
    const prometheus::Labels labels = {{"device", device.id}};
    state_->in_service.Add(labels).Set(device.problem.empty() ? 1 : 0);
    if (device.backend == BackendKind::kOpenCl)
      state_->device_bytes.Add(labels).Set(static_cast<double>(used_bytes));
  }
  return prometheus::TextSerializer().Serialize(state_->registry.Collect());
}

}  // namespace assay
