#include "client/cli/grammar/grammar.h"

namespace assay::cli {
namespace {

void AddPush(Grammar& grammar) {
  auto& flags = grammar.Keep<PushFlags>();
  CLI::App& command = grammar.AddCommand(
      "push", "Validate a model and store it on a server",
      "  assay push model.tflite --name detector --server 127.0.0.1:8001",
      [&] { return PushCommand(flags, grammar.common()); });
  command
      .add_option("FILE", flags.file,
                  "The model, which takes its weight files along")
      ->required()
      ->type_name("");
  command.add_option("--name", flags.name, "Gets a new version")
      ->required()
      ->type_name("NAME");
  command.add_flag("--if-compatible", flags.if_compatible,
                   "Only if no client of the last version would break");
  grammar.AddFormat(command);
  grammar.AddNeededServer(command);
}

void AddModels(Grammar& grammar) {
  auto& flags = grammar.Keep<ModelsFlags>();
  const auto list = [&] { return ListCommand(flags, grammar.common()); };
  CLI::App& models = grammar.AddCommand(
      "models", "List, show or delete a server's models",
      "  assay models\n"
      "  assay models show detector\n"
      "  assay models delete detector:2 --server 127.0.0.1:8001",
      list);
  grammar.AddFormat(models);
  grammar.AddNeededServer(models);
  // Lets those flags come after a nested command too.
  models.fallthrough();
  grammar
      .AddCommand(models, "list", "List versions (the default)",
                  "  assay models list detector", list)
      .add_option("NAME", flags.model, "Only this model")
      ->type_name("");
  grammar
      .AddCommand(models, "show", "Print a stored model's report",
                  "  assay models show detector:2",
                  [&] { return ShowCommand(flags, grammar.common()); })
      .add_option("MODEL", flags.model, "NAME[:VERSION]; by default the last")
      ->required()
      ->type_name("");
  grammar
      .AddCommand(models, "delete", "Delete one version, or all",
                  "  assay models delete detector:2",
                  [&] { return DeleteCommand(flags, grammar.common()); })
      .add_option("MODEL", flags.model, "NAME[:VERSION]; by default all")
      ->required()
      ->type_name("");
}

}  // namespace

void AddStoreCommands(Grammar& grammar) {
  AddPush(grammar);
  AddModels(grammar);
}

}  // namespace assay::cli
