#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "client/cli/grammar/grammar.h"

namespace assay::cli {
namespace {

constexpr int kMostRuns = 100'000'000;

void AddModel(CLI::App& command, RequestFlags& flags, const char* model) {
  command.add_option("MODEL", flags.model, model)->required()->type_name("");
  const std::vector<std::string> backends = {"auto", "cpu", "opencl",
                                             "reference"};
  command
      .add_option("--backend", flags.backend,
                  "One of " + absl::StrJoin(backends, ", "))
      ->type_name("NAME")
      ->capture_default_str()
      ->check(CLI::IsMember(backends).description(""));
  command
      .add_option("--signature", flags.signature,
                  "Call this signature, not the main graph")
      ->type_name("NAME");
}

void AddRequest(CLI::App& command, RequestFlags& flags, const char* model) {
  AddModel(command, flags, model);
  command
      .add_option("--input", flags.inputs,
                  "Inputs without a name go in the model's order")
      ->type_name("[NAME=]FILE.npy");
}

void AddBatch(Grammar& grammar) {
  constexpr int kMostAtATime = 4096;
  auto& flags = grammar.Keep<BatchFlags>();
  CLI::App& command = grammar.AddCommand(
      "batch", "Run a model on many samples, and resume where it stopped",
      "  assay batch model.onnx --inputs samples --outputs out\n"
      "  assay batch model.onnx --inputs ids=ids.npy --inputs mask=mask.npy "
      "--outputs out\n"
      "  assay batch detector --server 127.0.0.1:8001 --inputs s3://data/in "
      "--outputs s3://data/out --shard 0/4",
      [&] { return BatchCommand(flags, grammar.common()); });
  AddModel(command, flags.request,
           "A file or, with --server, a stored NAME[:VERSION]");
  command
      .add_option(
          "--inputs", flags.inputs,
          "A folder of .npy or .npz samples, or for each input [NAME=]ROWS.npy")
      ->required()
      ->allow_extra_args(false)
      ->type_name("PATH");
  command
      .add_option("--outputs", flags.outputs, "Gets SAMPLE.out.npz for each")
      ->required()
      ->type_name("DIR");
  command.add_option("--shard", flags.shard, "Do only part I, from 0, of N")
      ->type_name("I/N");
  command
      .add_option("--concurrency", flags.concurrency,
                  "Samples at a time; by default, enough for the devices")
      ->type_name("N")
      ->check(CLI::Range(1, kMostAtATime).description(""));
  grammar.AddFormat(command);
  grammar.AddServer(command);
  AddFloat16(command);
  grammar.AddLimits(command);
}

void AddRun(Grammar& grammar) {
  auto& flags = grammar.Keep<RunFlags>();
  CLI::App& command = grammar.AddCommand(
      "run", "Run a model on .npy files",
      "  assay run model.onnx --input image.npy --output-dir out\n"
      "  assay run model.tflite --signature encode --input ids=ids.npy "
      "--output-dir out\n"
      "  assay run detector:2 --server 127.0.0.1:8001 --input image.npy "
      "--output-dir out",
      [&] { return RunCommand(flags, grammar.common()); });
  AddRequest(command, flags.request,
             "A file or, with --server, a stored NAME[:VERSION]");
  command
      .add_option("--output-dir", flags.output_dir,
                  "Gets output_0.npy, output_1.npy and so on")
      ->required()
      ->type_name("DIR");
  grammar.AddFormat(command);
  grammar.AddServer(command);
  grammar.AddThreads(command, "By default, all cores")
      ->check(NotWithServer(command));
  AddFloat16(command);
  grammar.AddLimits(command);
}

void AddBench(Grammar& grammar) {
  auto& flags = grammar.Keep<BenchFlags>();
  CLI::App& command = grammar.AddCommand(
      "bench", "Time warm runs; without --input, on seeded values",
      "  assay bench model.tflite\n"
      "  assay bench model.onnx --input image.npy --threads 4 --runs 200",
      [&] { return BenchCommand(flags, grammar.common()); });
  AddRequest(command, flags.request, "A file");
  grammar.AddThreads(command, "Threads that share a run")->default_str("1");
  command.add_option("--runs", flags.runs, "Timed runs")
      ->type_name("N")
      ->capture_default_str()
      ->check(CLI::Range(1, kMostRuns).description(""));
  command.add_flag("--profile", flags.profile,
                   "Also time each operator, in as many more runs");
  command.add_flag("--cpu-time", flags.cpu_time,
                   "Count only the time that the calling thread has a core");
  command.add_flag("--turns", flags.turns,
                   "Measure again for each line of standard input");
  AddFloat16(command);
  grammar.AddFormat(command);
  grammar.AddLimits(command);
}

void AddTune(Grammar& grammar) {
  auto& flags = grammar.Keep<std::string>();
  grammar
      .AddCommand("tune", "Measure and store tile sizes for OpenCL devices",
                  "  assay tune\n"
                  "  assay tune opencl:1",
                  [&] { return TuneCommand(flags); })
      .add_option("DEVICE", flags, "By default, all of them")
      ->type_name("");
}

void AddDevices(Grammar& grammar) {
  CLI::App& command =
      grammar.AddCommand("devices", "List the devices that run models",
                         "  assay devices\n"
                         "  assay devices --server 127.0.0.1:8001",
                         [&] { return DevicesCommand(grammar.common()); });
  grammar.AddFormat(command);
  grammar.AddServer(command);
}

}  // namespace

void AddRunCommands(Grammar& grammar) {
  AddRun(grammar);
  AddBatch(grammar);
  AddBench(grammar);
  AddTune(grammar);
  AddDevices(grammar);
}

}  // namespace assay::cli
