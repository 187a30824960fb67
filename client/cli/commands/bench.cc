#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

#include "absl/strings/str_format.h"
#include "assay/v1/cli.pb.h"
#include "backends/pool/wire.h"
#include "base/status_macros.h"
#include "client/cli/commands/commands.h"
#include "client/cli/commands/common.h"
#include "client/cli/engine/local_run.h"
#include "client/cli/engine/sample_inputs.h"

namespace assay::cli {
namespace {

using Clock = std::chrono::steady_clock;

// The first plans memory, and the others warm the caches.
constexpr int kWarmUpRuns = 3;

double Quantile(const std::vector<double>& sorted, double fraction) {
  const double position = fraction * static_cast<double>(sorted.size() - 1);
  return std::lerp(sorted[static_cast<size_t>(position)],
                   sorted[static_cast<size_t>(std::ceil(position))],
                   position - std::floor(position));
}

absl::StatusOr<v1::Benchmark> Measure(LocalRun& run, int runs) {
  v1::Benchmark benchmark;
  for (int i = 0; i < kWarmUpRuns; ++i) {
    ASSIGN_OR_RETURN(const RunResult result, run.Run());
    *benchmark.mutable_placement() = Summarize(result).placement();
  }
  std::vector<double> micros(runs);
  for (double& time : micros) {
    const Clock::time_point start = Clock::now();
    RETURN_IF_ERROR(run.Run().status());
    time =
        std::chrono::duration<double, std::micro>(Clock::now() - start).count();
  }
  std::ranges::sort(micros);
  benchmark.set_runs(runs);
  benchmark.set_min_micros(micros.front());
  benchmark.set_median_micros(Quantile(micros, 0.5));
  benchmark.set_p90_micros(Quantile(micros, 0.9));
  benchmark.set_max_micros(micros.back());
  return benchmark;
}

void PrintBenchmark(const v1::Benchmark& benchmark) {
  Print(absl::StrFormat(
      "median %.1f us (min %.1f, p90 %.1f, max %.1f) over %s on %s\n",
      benchmark.median_micros(), benchmark.min_micros(), benchmark.p90_micros(),
      benchmark.max_micros(), CountOf(benchmark.runs(), "run"),
      CountOf(benchmark.threads(), "thread")));
  PrintPlacement(
      std::vector(benchmark.placement().begin(), benchmark.placement().end()));
}

}  // namespace

Outcome BenchCommand(const BenchFlags& flags, const CommonFlags& common) {
  ASSIGN_OR_RETURN(client::RunRequest request, ReadRequest(flags.request));
  ASSIGN_OR_RETURN(auto model, LoadModel(flags.request.model, common.limits));
  if (request.inputs.empty()) {
    ASSIGN_OR_RETURN(
        request.inputs,
        SampleInputs(model->graph(), request.signature, common.limits));
  }
  const int threads = std::max(common.threads, 1);
  ASSIGN_OR_RETURN(LocalRun run, LocalRun::Prepare(std::move(model), request,
                                                   common.limits, threads));
  ASSIGN_OR_RETURN(v1::Benchmark benchmark, Measure(run, flags.runs));
  benchmark.set_threads(threads);
  if (common.format == Format::kJson) {
    PrintJson(benchmark);
  } else {
    PrintBenchmark(benchmark);
  }
  return ExitStatus::kSuccess;
}

}  // namespace assay::cli
