#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <iostream>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "assay/v1/cli.pb.h"
#include "backends/pool/wire.h"
#include "backends/runtime/profile.h"
#include "backends/trial/seeded_inputs.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "client/cli/commands/commands.h"
#include "client/cli/commands/common.h"
#include "client/cli/engine/local_run.h"

namespace assay::cli {
namespace {

// The first plans memory, and the others warm the caches.
constexpr int kWarmUpRuns = 3;

double Quantile(const std::vector<double>& sorted, double fraction) {
  const double position = fraction * static_cast<double>(sorted.size() - 1);
  return std::lerp(sorted[static_cast<size_t>(position)],
                   sorted[static_cast<size_t>(std::ceil(position))],
                   position - std::floor(position));
}

double Micros(std::chrono::nanoseconds time) {
  return std::chrono::duration<double, std::micro>(time).count();
}

absl::StatusOr<v1::Benchmark> Measure(LocalRun& run, int runs,
                                      Stopwatch stopwatch) {
  v1::Benchmark benchmark;
  for (int i = 0; i < kWarmUpRuns; ++i) {
    ASSIGN_OR_RETURN(const RunResult result, run.Run());
    *benchmark.mutable_placement() = Summarize(result).placement();
  }
  std::vector<double> micros(runs);
  for (double& time : micros) {
    const std::chrono::nanoseconds start = stopwatch();
    RETURN_IF_ERROR(run.Run().status());
    time = Micros(stopwatch() - start);
  }
  std::ranges::sort(micros);
  benchmark.set_runs(runs);
  benchmark.set_min_micros(micros.front());
  benchmark.set_median_micros(Quantile(micros, 0.5));
  benchmark.set_p90_micros(Quantile(micros, 0.9));
  benchmark.set_max_micros(micros.back());
  benchmark.set_peak_memory_bytes(PeakMemoryBytes());
  return benchmark;
}

v1::OperatorTime Describe(int32_t subgraph, const Profile::Entry& entry,
                          std::chrono::nanoseconds total) {
  const auto per = [](double amount, std::chrono::nanoseconds time) {
    return time.count() > 0 ? amount / static_cast<double>(time.count()) : 0;
  };
  v1::OperatorTime time;
  time.set_subgraph(subgraph);
  time.set_index(entry.origin.index);
  time.set_type(ToUtf8(entry.origin.type));
  time.set_name(ToUtf8(entry.origin.name));
  time.set_backend(BackendName(entry.backend));
  time.mutable_shape()->Assign(entry.dims.begin(), entry.dims.end());
  time.set_micros(Micros(entry.time));
  time.set_share(per(static_cast<double>(entry.time.count()), total));
  time.set_macs(entry.macs);
  time.set_gflops(per(2.0 * static_cast<double>(entry.macs), entry.time));
  return time;
}

// Takes runs of its own, since reading the clock slows a run.
absl::Status AddOperators(LocalRun& run, Stopwatch stopwatch,
                          v1::Benchmark& benchmark) {
  std::map<Profile::Position, Profile::Entry> fastest;
  for (int i = 0; i < benchmark.runs(); ++i) {
    Profile profile(stopwatch);
    run.SetProfile(&profile);
    const absl::Status status = run.Run().status();
    run.SetProfile(nullptr);
    RETURN_IF_ERROR(status);
    for (const auto& [position, entry] : profile.entries()) {
      Profile::Entry& best = fastest.try_emplace(position, entry).first->second;
      if (entry.time < best.time) best = entry;
    }
  }
  std::chrono::nanoseconds total{};
  for (const auto& [position, entry] : fastest) total += entry.time;
  for (const auto& [position, entry] : fastest) {
    *benchmark.add_operators() = Describe(position.first, entry, total);
  }
  return absl::OkStatus();
}

void PrintOperators(const v1::Benchmark& benchmark) {
  TextRows rows = {
      {"OPERATOR", "TYPE", "OUTPUT", "BACKEND", "US", "SHARE", "GFLOP/S"}};
  for (const v1::OperatorTime& time : benchmark.operators()) {
    rows.push_back(
        {absl::StrFormat("%d:%d", time.subgraph(), time.index()),
         Escape(time.type()), absl::StrJoin(time.shape(), "x"), time.backend(),
         absl::StrFormat("%.1f", time.micros()),
         absl::StrFormat("%.1f%%", 100 * time.share()),
         time.macs() > 0 ? absl::StrFormat("%.1f", time.gflops()) : "-"});
  }
  PrintTable(rows);
}

// Empty for a signature that the model lacks, which a run then reports.
absl::StatusOr<std::vector<client::Tensor>> SampleInputs(
    const Graph& graph, const std::string& signature, const Limits& limits) {
  std::vector<client::Tensor> inputs;
  const auto entry =
      std::ranges::find(graph.entry_points, signature, &EntryPoint::name);
  if (entry == graph.entry_points.end()) return inputs;
  ASSIGN_OR_RETURN(std::vector<SeededInput> seeded,
                   SeedInputs(graph, *entry, StatedShapes(graph, *entry),
                              Seeding::kLikely, limits));
  for (auto& [value, recipe] : seeded) {
    inputs.push_back({.name = entry->inputs[inputs.size()].name,
                      .dtype = TypeName(value.dtype),
                      .shape = value.dims,
                      .data = std::move(value.bytes)});
  }
  return inputs;
}

// The time depends on shapes, of which an ONNX file gives no example.
void NoteShapes(std::span<const client::Tensor> inputs) {
  for (const client::Tensor& input : inputs) {
    PrintNote(absl::StrFormat("without --input, %s has shape %s",
                              Quote(input.name), Shape::Of(input.shape)));
  }
}

void PrintBenchmark(const v1::Benchmark& benchmark) {
  if (!benchmark.operators().empty()) PrintOperators(benchmark);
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
    if (model->graph().format == kOnnxFormat) NoteShapes(request.inputs);
  }
  const int threads = std::max(common.threads, 1);
  ASSIGN_OR_RETURN(LocalRun run, LocalRun::Prepare(std::move(model), request,
                                                   common.limits, threads));
  const Stopwatch stopwatch = flags.cpu_time ? ThreadCpuTime : ElapsedTime;
  std::string line;
  do {
    ASSIGN_OR_RETURN(v1::Benchmark benchmark,
                     Measure(run, flags.runs, stopwatch));
    if (flags.profile) RETURN_IF_ERROR(AddOperators(run, stopwatch, benchmark));
    benchmark.set_threads(threads);
    if (common.format == Format::kJson) {
      PrintJson(benchmark);
    } else {
      PrintBenchmark(benchmark);
    }
    std::fflush(stdout);
  } while (flags.turns && std::getline(std::cin, line));
  return ExitStatus::kSuccess;
}

}  // namespace assay::cli
