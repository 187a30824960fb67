#include "client/cli/grammar/grammar.h"

#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <map>
#include <string_view>

#include "absl/strings/str_join.h"
#include "backends/opencl/opencl_backend.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "server/serve.h"

namespace assay::cli {
namespace {

constexpr int kMostThreads = 1024;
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
  2  usage, I/O, connection or access failure)";

}  // namespace

Grammar::Grammar() {
  app_.set_version_flag("--version", "assay " ASSAY_VERSION);
  app_.get_formatter()->column_width(32);
  app_.require_subcommand(0, 1);
  AddServeCommands(*this);
  AddValidationCommands(*this);
  AddRunCommands(*this);
  AddStoreCommands(*this);
  // Set last, since a command would inherit it.
  app_.footer(kOverview);
}

ExitStatus Grammar::Execute(int argc, char** argv) {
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
  return Conclude(Act(), common_);
}

Outcome Grammar::Act() {
  if (!common_.server.empty()) {
    ASSIGN_OR_RETURN(common_.connection, ReadCredentials(credentials_));
  } else if (credentials_ != CredentialFlags()) {
    return UsageFailure("TLS and tokens apply only with --server");
  }
  return action_();
}

absl::Status Grammar::UsageFailure(const std::string& cause) const {
  std::string command = "assay";
  for (const CLI::App* chosen : app_.get_subcommands()) {
    command += " " + chosen->get_name();
  }
  return Failure(Escape(cause) + "\nSee `" + command + " --help`.");
}

CLI::App& Grammar::AddCommand(const char* name, const char* summary,
                              const std::string& examples,
                              const Action& action) {
  return AddCommand(app_, name, summary, examples, action);
}

CLI::App& Grammar::AddCommand(CLI::App& parent, const char* name,
                              const char* summary, const std::string& examples,
                              const Action& action) {
  CLI::App& command = *parent.add_subcommand(name, summary);
  command.footer("Examples:\n" + examples);
  command.preparse_callback([this, action](size_t) { action_ = action; });
  return command;
}

void Grammar::AddFormat(CLI::App& command,
                        const std::vector<std::string>& names) {
  const auto choose = [this](const std::string& name) {
    const std::map<std::string, Format> formats = {
        {"text", Format::kText},
        {"json", Format::kJson},
        {"markdown", Format::kMarkdown},
        {"sarif", Format::kSarif},
        {"html", Format::kHtml}};
    common_.format = formats.at(name);
  };
  command
      .add_option_function<std::string>("--format", choose,
                                        "JSON is one object a line")
      ->type_name(absl::StrJoin(names, "|"))
      ->check(CLI::IsMember(names).description(""));
}

void Grammar::AddCredentials(CLI::App& command) {
  constexpr char kGroup[] = "Access to a server";
  const auto add_file = [&](const char* flag, std::string& path,
                            const char* description) {
    return command.add_option(flag, path, description)
        ->type_name("FILE")
        ->group(kGroup);
  };
  command
      .add_flag("--tls", credentials_.tls, "Use TLS; the next three imply it")
      ->group(kGroup);
  add_file("--tls-ca", credentials_.authorities,
           "Trust these authorities, not the system's");
  add_file("--tls-cert", credentials_.certificate,
           "This client's certificate, for mutual TLS");
  add_file("--tls-key", credentials_.private_key,
           "The key of that certificate");
  add_file("--token-file", credentials_.token_file,
           "Holds the token; by default it is $ASSAY_TOKEN");
}

CLI::Option* Grammar::AddServer(CLI::App& command) {
  AddCredentials(command);
  return command
      .add_option("--server", common_.server,
                  "Work on this server, not in this process")
      ->type_name("ADDR");
}

void Grammar::AddNeededServer(CLI::App& command) {
  AddServer(command)
      ->description("The server's gRPC address")
      ->default_str(ServeOptions().grpc);
  command.final_callback([this] {
    if (common_.server.empty()) common_.server = ServeOptions().grpc;
  });
}

// CLI11's excludes() would say so on every line of the help.
CLI::Validator NotWithServer(const CLI::App& command) {
  const CLI::Option* server = command.get_option_no_throw("--server");
  const auto check = [server](const std::string& /*value*/) -> std::string {
    if (server == nullptr || server->empty()) return "";
    return "it does not apply with --server";
  };
  return {check, ""};
}

void Grammar::AddLimits(CLI::App& command, bool is_serving) {
  for (const LimitInfo& limit : AllLimits()) {
    if (limit.is_for_serving && !is_serving) continue;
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

void AddFloat16(CLI::App& command) {
  command
      .add_flag_callback(
          "--opencl-float16", [] { setenv(kFloat16Variable, "1", 1); },
          "Let OpenCL layers round their weights and products to float16")
      ->check(NotWithServer(command));
}

CLI::Option* Grammar::AddThreads(CLI::App& command, const char* description) {
  return command.add_option("--threads", common_.threads, description)
      ->type_name("N")
      ->check(CLI::Range(1, kMostThreads).description(""));
}

}  // namespace assay::cli
