// The command line's grammar and help. commands/ does the work.

#include <CLI/CLI.hpp>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_join.h"
#include "backends/opencl/opencl_backend.h"
#include "backends/pool/worker_main.h"
#include "backends/trial/trial_report.h"
#include "base/text.h"
#include "client/cli/commands/commands.h"
#include "server/serve.h"

namespace assay::cli {
namespace {

constexpr int kMostThreads = 1024;
constexpr int kMostRuns = 100'000'000;
constexpr int64_t kMostBytes = int64_t{1} << 60;

constexpr char kOverview[] = R"(Examples:
  assay validate model.onnx
  assay run model.tflite --input image.npy --output-dir out
  assay serve
  assay push model.onnx --name detector
  assay COMMAND --help

Exit status:
  0  success
  1  the model or the request was refused
  2  usage, I/O or connection failure)";

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "assay " ASSAY_VERSION);
    app_.get_formatter()->column_width(32);
    app_.require_subcommand(0, 1);
    AddServe();
    AddValidate();
    AddRun();
    AddPush();
    AddModels();
    AddDevices();
    AddExplain();
    AddBench();
    AddTune();
    // Set last, since a command would inherit it.
    app_.footer(kOverview);
  }

  ExitStatus Execute(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& help) {
      app_.exit(help);
      return ExitStatus::kSuccess;
    } catch (const CLI::Error& error) {
      return Conclude(UsageFailure(error.what()), common_);
    }
    if (!action_) {
      std::cerr << app_.help();
      return ExitStatus::kFailure;
    }
    return Conclude(action_(), common_);
  }

 private:
  absl::Status UsageFailure(const std::string& cause) const {
    std::string command = "assay";
    for (const CLI::App* chosen : app_.get_subcommands()) {
      command += " " + chosen->get_name();
    }
    return Failure(Escape(cause) + "\nSee `" + command + " --help`.");
  }

  // Of nested commands, the innermost acts.
  CLI::App& AddCommand(CLI::App& parent, const char* name, const char* summary,
                       const std::string& examples,
                       const std::function<Outcome()>& action) {
    CLI::App& command = *parent.add_subcommand(name, summary);
    command.footer("Examples:\n" + examples);
    command.preparse_callback([this, action](size_t) { action_ = action; });
    return command;
  }

  void AddFormat(CLI::App& command,
                 const std::vector<std::string>& names = {"text", "json"}) {
    const auto choose = [this](const std::string& name) {
      common_.format = name == "json"   ? Format::kJson
                       : name == "text" ? Format::kText
                                        : Format::kMarkdown;
    };
    command
        .add_option_function<std::string>("--format", choose,
                                          "JSON is one object a line")
        ->type_name(absl::StrJoin(names, "|"))
        ->check(CLI::IsMember(names).description(""));
  }

  CLI::Option* AddServer(CLI::App& command) {
    return command
        .add_option("--server", common_.server,
                    "Work on this server, not in this process")
        ->type_name("ADDR");
  }

  // For a command that has no work without a server.
  void AddNeededServer(CLI::App& command) {
    AddServer(command)
        ->description("The server's gRPC address")
        ->default_str(ServeOptions().grpc);
    command.final_callback([this] {
      if (common_.server.empty()) common_.server = ServeOptions().grpc;
    });
  }

  // A server goes by its own flags. CLI11's excludes() would say so on every
  // line of the help.
  static CLI::Validator NotWithServer(const CLI::App& command) {
    const CLI::Option* server = command.get_option_no_throw("--server");
    const auto check = [server](const std::string& /*value*/) -> std::string {
      if (server == nullptr || server->empty()) return "";
      return "it does not apply with --server";
    };
    return {check, ""};
  }

  void AddLimits(CLI::App& command) {
    for (const LimitInfo& limit : AllLimits()) {
      CLI::Option* option =
          command
              .add_option(limit.flag, common_.limits.*limit.field,
                          limit.description)
              ->group("Limits")
              ->capture_default_str();
      if (std::string_view(limit.flag).ends_with("-bytes")) {
        option->type_name("SIZE")
            ->transform(CLI::AsSizeValue(/*kb_is_1000=*/true).description(""))
            ->check(CLI::Range(int64_t{1}, kMostBytes).description(""));
      } else {
        option->type_name("N")->check(CLI::Range(1, INT32_MAX).description(""));
      }
      option->check(NotWithServer(command));
    }
  }

  static void AddFloat16(CLI::App& command) {
    command
        .add_flag_callback(
            "--opencl-float16", [] { setenv(kFloat16Variable, "1", 1); },
            "Let OpenCL layers round their weights and products to float16")
        ->check(NotWithServer(command));
  }

  void AddRequest(CLI::App& command, RequestFlags& flags, const char* model) {
    command.add_option("MODEL", flags.model, model)->required()->type_name("");
    command
        .add_option("--input", flags.inputs,
                    "Inputs without a name go in the model's order")
        ->type_name("[NAME=]FILE.npy");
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

  CLI::Option* AddThreads(CLI::App& command, const char* description) {
    return command.add_option("--threads", common_.threads, description)
        ->type_name("N")
        ->check(CLI::Range(1, kMostThreads).description(""));
  }

  void AddServe() {
    CLI::App& command =
        AddCommand(app_, "serve", "Serve models over gRPC",
                   "  assay serve\n"
                   "  assay serve --store /srv/models --grpc 0.0.0.0:8001",
                   [this]() -> Outcome {
                     serve_.limits = common_.limits;
                     const absl::Status stopped = Serve(serve_);
                     if (!stopped.ok()) return AsFailure(stopped);
                     return ExitStatus::kSuccess;
                   });
    command.option_defaults()->always_capture_default();
    command.add_option("--store", serve_.store, "Where models are kept")
        ->type_name("DIR");
    command.add_option("--grpc", serve_.grpc, "gRPC; port 0 picks a free one")
        ->type_name("ADDR");
    command.add_option("--http", serve_.http, "HTTP")->type_name("ADDR");
    command.add_option("--metrics", serve_.metrics, "Prometheus metrics")
        ->type_name("ADDR");
    AddFloat16(command);
    AddLimits(command);
  }

  void AddValidate() {
    CLI::App& command =
        AddCommand(app_, "validate", "Say what is wrong with models",
                   "  assay validate model.tflite\n"
                   "  assay validate model.tflite --target nnapi:4 --target "
                   "tflite:2.9\n"
                   "  assay validate model.onnx --target onnx:17\n"
                   "  assay validate model.onnx --trial --input ids=ids.npy\n"
                   "  assay validate models/*.tflite --format json",
                   [this] { return ValidateCommand(validate_, common_); });
    command.add_option("FILE", validate_.files, "TFLite or ONNX models")
        ->required()
        ->type_name("");
    command
        .add_option("--target", validate_.targets,
                    "nnapi[:LEVEL], armnn, tflite[:VERSION] or onnx[:OPSET]; "
                    "repeatable")
        ->type_name("TARGET")
        ->allow_extra_args(false);
    command.add_flag("--check-weights", validate_.check_weights,
                     "Read all weights, and warn of NaN and infinity");
    AddTrial(command);
    AddFormat(command);
    AddServer(command);
    AddLimits(command);
  }

  void AddTrial(CLI::App& command) {
    CLI::Option* trial =
        command.add_flag("--trial", validate_.trial,
                         "Run on each backend, and compare with the reference");
    command
        .add_option("--input", validate_.inputs,
                    "Repeatable; other inputs are seeded")
        ->type_name("[NAME=]FILE.npy")
        ->needs(trial);
    command
        .add_option("--signature", validate_.signature,
                    "Call this signature, not the main graph")
        ->type_name("NAME")
        ->needs(trial);
    command
        .add_option("--trial-seconds", validate_.trial_seconds,
                    "For each backend")
        ->type_name("N")
        ->default_val(kDefaultTrialSeconds)
        ->check(CLI::Range(1, INT32_MAX).description(""))
        ->needs(trial);
  }

  void AddRun() {
    CLI::App& command = AddCommand(
        app_, "run", "Run a model on .npy files",
        "  assay run model.onnx --input image.npy --output-dir out\n"
        "  assay run model.tflite --signature encode --input ids=ids.npy "
        "--output-dir out\n"
        "  assay run detector:2 --server 127.0.0.1:8001 --input image.npy "
        "--output-dir out",
        [this] { return RunCommand(run_, common_); });
    AddRequest(command, run_.request,
               "A file or, with --server, a stored NAME[:VERSION]");
    command
        .add_option("--output-dir", run_.output_dir,
                    "Gets output_0.npy, output_1.npy and so on")
        ->required()
        ->type_name("DIR");
    AddFormat(command);
    AddServer(command);
    AddThreads(command, "By default, all cores")->check(NotWithServer(command));
    AddFloat16(command);
    AddLimits(command);
  }

  void AddPush() {
    CLI::App& command = AddCommand(
        app_, "push", "Validate a model and store it on a server",
        "  assay push model.tflite --name detector --server 127.0.0.1:8001",
        [this] { return PushCommand(push_, common_); });
    command
        .add_option("FILE", push_.file,
                    "The model, which takes its weight files along")
        ->required()
        ->type_name("");
    command.add_option("--name", push_.name, "Gets a new version")
        ->required()
        ->type_name("NAME");
    AddFormat(command);
    AddNeededServer(command);
  }

  void AddModels() {
    const auto list = [this] { return ListCommand(models_, common_); };
    CLI::App& models =
        AddCommand(app_, "models", "List, show or delete a server's models",
                   "  assay models\n"
                   "  assay models show detector\n"
                   "  assay models delete detector:2 --server 127.0.0.1:8001",
                   list);
    AddFormat(models);
    AddNeededServer(models);
    // Lets those two flags come after a nested command too.
    models.fallthrough();
    AddCommand(models, "list", "List versions (the default)",
               "  assay models list detector", list)
        .add_option("NAME", models_.model, "Only this model")
        ->type_name("");
    AddCommand(models, "show", "Print a stored model's report",
               "  assay models show detector:2",
               [this] { return ShowCommand(models_, common_); })
        .add_option("MODEL", models_.model,
                    "NAME[:VERSION]; by default the last")
        ->required()
        ->type_name("");
    AddCommand(models, "delete", "Delete one version, or all",
               "  assay models delete detector:2",
               [this] { return DeleteCommand(models_, common_); })
        .add_option("MODEL", models_.model, "NAME[:VERSION]; by default all")
        ->required()
        ->type_name("");
  }

  void AddDevices() {
    CLI::App& command =
        AddCommand(app_, "devices", "List the devices that run models",
                   "  assay devices\n"
                   "  assay devices --server 127.0.0.1:8001",
                   [this] { return DevicesCommand(common_); });
    AddFormat(command);
    AddServer(command);
  }

  void AddExplain() {
    CLI::App& command =
        AddCommand(app_, "explain", "Explain a rule, or list them all",
                   "  assay explain op/conv2d\n"
                   "  assay explain --format markdown",
                   [this] { return ExplainCommand(explain_, common_); });
    command.add_option("RULE", explain_.rule, "An id from a report")
        ->type_name("");
    AddFormat(command, {"text", "json", "markdown"});
  }

  void AddBench() {
    CLI::App& command = AddCommand(
        app_, "bench", "Time warm runs; without --input, on seeded values",
        "  assay bench model.tflite\n"
        "  assay bench model.onnx --input image.npy --threads 4 --runs 200",
        [this] { return BenchCommand(bench_, common_); });
    AddRequest(command, bench_.request, "A file");
    AddThreads(command, "Threads that share a run")->default_str("1");
    command.add_option("--runs", bench_.runs, "Timed runs")
        ->type_name("N")
        ->capture_default_str()
        ->check(CLI::Range(1, kMostRuns).description(""));
    command.add_flag("--profile", bench_.profile,
                     "Also time each operator, in as many more runs");
    command.add_flag("--cpu-time", bench_.cpu_time,
                     "Count only the time that the calling thread has a core");
    AddFloat16(command);
    AddFormat(command);
    AddLimits(command);
  }

  void AddTune() {
    AddCommand(app_, "tune", "Measure and store tile sizes for OpenCL devices",
               "  assay tune\n"
               "  assay tune opencl:1",
               [this] { return TuneCommand(tuned_device_); })
        .add_option("DEVICE", tuned_device_, "By default, all of them")
        ->type_name("");
  }

  CLI::App app_{"Validates and runs TFLite and ONNX models.", "assay"};
  std::function<Outcome()> action_;
  CommonFlags common_;
  ServeOptions serve_;
  ValidateFlags validate_;
  RunFlags run_;
  PushFlags push_;
  ModelsFlags models_;
  ExplainFlags explain_;
  BenchFlags bench_;
  std::string tuned_device_;
};

}  // namespace
}  // namespace assay::cli

int main(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == assay::kWorkerCommand) {
    return assay::WorkerMain();
  }
  return static_cast<int>(assay::cli::CommandLine().Execute(argc, argv));
}
