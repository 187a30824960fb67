#ifndef ASSAY_CLIENT_CLI_GRAMMAR_GRAMMAR_H_
#define ASSAY_CLIENT_CLI_GRAMMAR_GRAMMAR_H_

#include <CLI/CLI.hpp>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "client/cli/commands/commands.h"
#include "client/cli/io/credentials.h"

// The command line's grammar and help. commands/ does the work.

namespace assay::cli {

class Grammar {
 public:
  using Action = std::function<Outcome()>;

  Grammar();

  ExitStatus Execute(int argc, char** argv);

  CommonFlags& common() { return common_; }
  // Somewhere for a command's flags, which lasts as long as the grammar.
  template <typename Flags>
  Flags& Keep() {
    return *static_cast<Flags*>(
        kept_.emplace_back(std::make_shared<Flags>()).get());
  }

  CLI::App& AddCommand(const char* name, const char* summary,
                       const std::string& examples, const Action& action);
  // Of nested commands, the innermost acts.
  CLI::App& AddCommand(CLI::App& parent, const char* name, const char* summary,
                       const std::string& examples, const Action& action);

  void AddFormat(CLI::App& command,
                 const std::vector<std::string>& names = {"text", "json"});
  // With the flags for TLS and tokens.
  CLI::Option* AddServer(CLI::App& command);
  // For a command that has no work without a server.
  void AddNeededServer(CLI::App& command);
  void AddLimits(CLI::App& command, bool is_serving = false);
  CLI::Option* AddThreads(CLI::App& command, const char* description);

 private:
  void AddCredentials(CLI::App& command);
  Outcome Act();
  absl::Status UsageFailure(const std::string& cause) const;

  CLI::App app_{"Validates and runs TFLite and ONNX models.", "assay"};
  Action action_;
  CommonFlags common_;
  CredentialFlags credentials_;
  std::vector<std::shared_ptr<void>> kept_;
};

// For a flag that does not apply with --server, which goes by its own.
CLI::Validator NotWithServer(const CLI::App& command);
void AddFloat16(CLI::App& command);

// One file for each.
void AddServeCommands(Grammar& grammar);
void AddValidationCommands(Grammar& grammar);
void AddRunCommands(Grammar& grammar);
void AddStoreCommands(Grammar& grammar);

}  // namespace assay::cli

#endif  // ASSAY_CLIENT_CLI_GRAMMAR_GRAMMAR_H_
