#include "backends/trial/trial.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "backends/reference/reference_backend.h"
#include "backends/runtime/program.h"
#include "backends/runtime/session.h"
#include "backends/trial/comparison.h"
#include "backends/trial/divergence.h"
#include "backends/trial/trial_report.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "validator/report/fault.h"
#include "validator/report/findings.h"
#include "validator/report/report_builder.h"

namespace assay {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kWarmRuns = 5;
// No warm run starts once they have taken this long together.
constexpr std::chrono::milliseconds kWarmTime(200);

double Micros(Clock::duration time) {
  return std::chrono::duration<double, std::micro>(time).count();
}

// Returns the last run's result.
absl::StatusOr<RunResult> TimeRuns(Session& session, const Request& request,
                                   size_t warm_runs,
                                   const Cancellation& cancellation,
                                   v1::Trial& trial) {
  const Clock::time_point start = Clock::now();
  ASSIGN_OR_RETURN(RunResult result, session.Run(request, cancellation));
  const Clock::time_point warm = Clock::now();
  const Clock::duration first = warm - start;
  // The comparison needs most of the time that is left.
  const Clock::time_point stop =
      std::min(warm + kWarmTime, cancellation.deadline - 4 * first);
  std::vector<Clock::duration> times;
  for (Clock::time_point now = warm; times.size() < warm_runs && now < stop;
       now += times.back()) {
    ASSIGN_OR_RETURN(result, session.Run(request, cancellation));
    times.push_back(Clock::now() - now);
  }
  std::ranges::sort(times);
  trial.set_run_micros(Micros(times.empty() ? first : times[times.size() / 2]));
  return result;
}

void AddPlacement(const RunResult& result, v1::Trial& trial) {
  for (size_t kind = kBackendKindCount; kind-- > 0;) {
    if (result.placement[kind].operations == 0) continue;
    v1::Trial::Work& work = *trial.add_placement();
    work.set_backend(BackendName(static_cast<BackendKind>(kind)));
    work.set_operations(result.placement[kind].operations);
    work.set_macs(result.placement[kind].macs);
  }
}

template <typename Message>
void DescribeTensor(const Port& port, const OwnedTensor& value,
                    Message& message) {
  message.set_name(port.name);
  message.set_dtype(TypeName(value.dtype));
  message.mutable_shape()->Add(value.dims.begin(), value.dims.end());
}

bool AreFinite(const std::vector<OwnedTensor>& values) {
  return std::ranges::none_of(values, [](const OwnedTensor& value) {
    return CountNonFinite(value).any();
  });
}

std::string DivergenceText(const Subgraph& subgraph, const Divergence& found) {
  const char* when =
      found.when_fused ? "together with the operators before it, " : "";
  if (found.tensor == kNoTensor)
    return absl::StrCat(when, "it refuses operands that the reference takes");
  return absl::StrFormat(
      "%s%s differs from the reference's by %.3g, where rounding explains %.3g",
      when, TensorLabel(subgraph, found.tensor), found.difference,
      found.tolerance);
}

}  // namespace

absl::StatusOr<Trial> Trial::Prepare(const ValidatedModel& model,
                                     const Request& supplied, int64_t seconds,
                                     const Limits& limits) {
  const absl::StatusOr<CheckedRequest> request =
      CheckPartialRequest(model.graph(), supplied, limits);
  if (!request.ok()) return Flatten(request.status());
  return Trial(model, *request, TrialTime(seconds, limits), limits);
}

Trial::Trial(const ValidatedModel& model, const CheckedRequest& request,
             std::chrono::seconds time, const Limits& limits)
    : excerpts_(model, request.entry->subgraph),
      entry_index_(request.entry - model.graph().entry_points.data()),
      supplied_(request.inputs),
      time_(time),
      limits_(limits) {}

const EntryPoint& Trial::entry() const {
  return excerpts_.whole()->graph().entry_points[entry_index_];
}

v1::Report Trial::Run(const absl::StatusOr<BackendChain>& backends) {
  if (!baseline_) baseline_ = FindBaseline({Clock::now() + time_});
  v1::Report report;
  for (size_t i = 0; i < baseline_->inputs.size(); ++i) {
    v1::TrialInput& input = *report.add_trial_inputs();
    DescribeTensor(entry().inputs[i], baseline_->inputs[i].value, input);
    input.set_seeded(baseline_->inputs[i].recipe);
  }
  const bool has_inputs = baseline_->inputs.size() == supplied_.size();
  if (!backends.ok()) {
    SetFailure(backends.status(), *report.add_trials());
  } else if (backends->size() == 1 || !has_inputs) {
    *report.add_trials() = Describe(baseline_->attempt);
  } else {
    *report.add_trials() = Test(*backends, {Clock::now() + time_});
  }
  return report;
}

// Keeps the first attempt unless a later one does better, since the first
// guess is the likeliest and its fault the most telling.
Trial::Baseline Trial::FindBaseline(const Cancellation& cancellation) const {
  const Graph& graph = excerpts_.whole()->graph();
  const BackendChain reference = {MakeReferenceBackend()};
  const bool seeds_any = std::ranges::count(supplied_, nullptr) > 0;
  std::optional<Baseline> best;
  for (const InputShapes& shapes : LikelyShapes(graph, entry(), supplied_)) {
    for (const Seeding seeding : {Seeding::kLikely, Seeding::kCautious}) {
      auto inputs =
          SeedInputs(graph, entry(), shapes, seeding, limits_, supplied_);
      Baseline next = {.attempt = {.status = inputs.status()}};
      if (inputs.ok()) {
        next.attempt = Measure(reference, *inputs, cancellation);
        next.inputs = *std::move(inputs);
      }
      const absl::Status status = next.attempt.status;
      if (status.ok() && AreFinite(next.attempt.outputs)) return next;
      if (!best || (status.ok() && !best->attempt.status.ok()))
        best = std::move(next);
      const bool is_up_to_inputs = status.ok() ||
                                   absl::IsInvalidArgument(status) ||
                                   absl::IsResourceExhausted(status);
      if (!seeds_any || !is_up_to_inputs ||
          Clock::now() > cancellation.deadline) {
        return *std::move(best);
      }
    }
    if (best->attempt.status.ok()) break;
  }
  return *std::move(best);
}

Trial::Attempt Trial::Measure(const BackendChain& backends,
                              const std::vector<SeededInput>& inputs,
                              const Cancellation& cancellation) const {
  Attempt attempt;
  const Clock::time_point start = Clock::now();
  auto program = Program::Compile(excerpts_.whole(), backends, limits_);
  if (!program.ok()) return {.status = program.status()};
  attempt.trial.set_load_micros(Micros(Clock::now() - start));

  Request request = {.signature = entry().name};
  for (const SeededInput& input : inputs)
    request.inputs.push_back(input.value.View());
  Session session(*std::move(program));
  const absl::StatusOr<RunResult> result =
      TimeRuns(session, request, backends.size() == 1 ? 0 : kWarmRuns,
               cancellation, attempt.trial);
  if (!result.ok()) return {.status = result.status()};
  AddPlacement(*result, attempt.trial);
  for (const TensorData& output : result->outputs)
    attempt.outputs.push_back(OwnedTensor::Of(output));
  return attempt;
}

v1::Trial Trial::Describe(const Attempt& attempt) const {
  v1::Trial trial = attempt.trial;
  trial.set_outcome(v1::Trial::RAN);
  if (!attempt.status.ok()) SetFailure(attempt.status, trial);
  for (size_t i = 0; i < attempt.outputs.size(); ++i) {
    v1::TrialOutput& output = *trial.add_outputs();
    DescribeTensor(entry().outputs[i], attempt.outputs[i], output);
    const NonFinite found = CountNonFinite(attempt.outputs[i]);
    output.set_nan_count(found.nans);
    output.set_infinite_count(found.infinities);
  }
  return trial;
}

v1::Trial Trial::Test(const BackendChain& backends,
                      const Cancellation& cancellation) const {
  const Attempt attempt = Measure(backends, baseline_->inputs, cancellation);
  v1::Trial trial = Describe(attempt);
  if (!baseline_->attempt.status.ok()) return trial;
  // A wrong index can make a later operator refuse its data.
  bool differs = trial.outcome() == v1::Trial::REFUSED;
  for (int i = 0; i < trial.outputs_size(); ++i) {
    const OwnedTensor& expected = baseline_->attempt.outputs[i];
    v1::TrialOutput& output = *trial.mutable_outputs(i);
    output.set_max_difference(Difference(attempt.outputs[i], expected));
    output.set_tolerance(Tolerance(expected));
    differs = differs || output.max_difference() > output.tolerance();
  }
  if (attempt.status.ok()) trial.set_outcome(v1::Trial::AGREES);
  if (differs) Explain(backends, cancellation, trial);
  return trial;
}

void Trial::Explain(const BackendChain& backends,
                    const Cancellation& cancellation, v1::Trial& trial) const {
  TensorValues inputs;
  for (size_t i = 0; i < supplied_.size(); ++i) {
    inputs[entry().inputs[i].tensor] =
        std::make_shared<OwnedTensor>(baseline_->inputs[i].value);
  }
  const absl::StatusOr<Diagnosis> diagnosis =
      Diagnose(excerpts_, inputs, backends, limits_, cancellation);
  const Subgraph& subgraph = excerpts_.subgraph();
  if (!diagnosis.ok()) {
    SetFailure(WithContext(diagnosis.status(),
                           "looking for why it differs from the reference"),
               trial);
    // Whatever stopped the search, the difference stands unexplained.
    if (trial.outcome() != v1::Trial::TIMED_OUT)
      trial.set_outcome(v1::Trial::FAILED);
  } else if (const std::optional<Divergence>& found = diagnosis->divergence) {
    trial.set_outcome(v1::Trial::DIVERGES);
    trial.set_message(DivergenceText(subgraph, *found));
    SetLocation(excerpts_.whole()->graph(),
                {entry().subgraph, found->node, found->tensor},
                *trial.mutable_first_divergence());
  } else if (!diagnosis->amplifier) {
    trial.set_outcome(v1::Trial::DIVERGES);
    trial.set_message(
        "its outputs differ from the reference's, and no operator does when it "
        "runs again");
  } else if (trial.outcome() == v1::Trial::AGREES) {
    trial.set_message(ToUtf8(
        absl::StrCat("each operator agrees, but rounding grows from ",
                     NodeLabel(subgraph.nodes[*diagnosis->amplifier]), " on")));
  }
}

}  // namespace assay
