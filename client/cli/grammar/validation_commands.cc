#include "backends/trial/trial_report.h"
#include "client/cli/grammar/grammar.h"

namespace assay::cli {
namespace {

void AddTrial(CLI::App& command, ValidateFlags& flags) {
  CLI::Option* trial =
      command.add_flag("--trial", flags.trial,
                       "Run on each backend, and compare with the reference");
  command
      .add_option("--input", flags.inputs,
                  "Repeatable; other inputs are seeded")
      ->type_name("[NAME=]FILE.npy")
      ->needs(trial);
  command
      .add_option("--signature", flags.signature,
                  "Call this signature, not the main graph")
      ->type_name("NAME")
      ->needs(trial);
  command
      .add_option("--trial-seconds", flags.trial_seconds, "For each backend")
      ->type_name("N")
      ->default_val(kDefaultTrialSeconds)
      ->check(CLI::Range(1, INT32_MAX).description(""))
      ->needs(trial);
}

void AddValidate(Grammar& grammar) {
  auto& flags = grammar.Keep<ValidateFlags>();
  CLI::App& command = grammar.AddCommand(
      "validate", "Say what is wrong with models",
      "  assay validate model.tflite\n"
      "  assay validate model.tflite --target nnapi:4 --target "
      "tflite:2.9\n"
      "  assay validate model.onnx --target onnx:17\n"
      "  assay validate model.onnx --trial --input ids=ids.npy\n"
      "  assay validate models/*.tflite --format json",
      [&] { return ValidateCommand(flags, grammar.common()); });
  command.add_option("FILE", flags.files, "TFLite or ONNX models")
      ->required()
      ->type_name("");
  command
      .add_option("--target", flags.targets,
                  "nnapi[:LEVEL], armnn, tflite[:VERSION] or onnx[:OPSET]; "
                  "repeatable")
      ->type_name("TARGET")
      ->allow_extra_args(false);
  command.add_flag("--check-weights", flags.check_weights,
                   "Read all weights, and warn of NaN and infinity");
  command
      .add_option("--policy", flags.policy,
                  "What models must meet, beyond being valid")
      ->type_name("FILE");
  AddTrial(command, flags);
  grammar.AddFormat(command, {"text", "json", "sarif", "html"});
  grammar.AddServer(command);
  grammar.AddLimits(command);
}

void AddDiff(Grammar& grammar) {
  auto& flags = grammar.Keep<DiffFlags>();
  CLI::App& command = grammar.AddCommand(
      "diff", "Say whether a new version would break the old one's clients",
      "  assay diff old.onnx new.onnx\n"
      "  assay diff detector:2 new.onnx --server 127.0.0.1:8001",
      [&] { return DiffCommand(flags, grammar.common()); });
  command
      .add_option("OLD", flags.old_model,
                  "A file or, with --server, a stored NAME[:VERSION]")
      ->required()
      ->type_name("");
  command.add_option("NEW", flags.new_model, "Likewise")
      ->required()
      ->type_name("");
  grammar.AddFormat(command);
  grammar.AddServer(command);
  grammar.AddLimits(command);
}

void AddExplain(Grammar& grammar) {
  auto& flags = grammar.Keep<ExplainFlags>();
  CLI::App& command = grammar.AddCommand(
      "explain", "Explain a rule, or list them all",
      "  assay explain op/conv2d\n"
      "  assay explain --format markdown",
      [&] { return ExplainCommand(flags, grammar.common()); });
  command.add_option("RULE", flags.rule, "An id from a report")->type_name("");
  grammar.AddFormat(command, {"text", "json", "markdown"});
}

}  // namespace

void AddValidationCommands(Grammar& grammar) {
  AddValidate(grammar);
  AddDiff(grammar);
  AddExplain(grammar);
}

}  // namespace assay::cli
