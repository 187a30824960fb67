#ifndef ASSAY_CLIENT_CLI_COMMANDS_FLAGS_H_
#define ASSAY_CLIENT_CLI_COMMANDS_FLAGS_H_

#include <string>
#include <vector>

#include "assay/client.h"
#include "client/cli/io/console.h"
#include "validator/ir/limits.h"

namespace assay::cli {

struct CommonFlags {
  Format format = Format::kText;
  // Empty for work in this process.
  std::string server;
  client::ConnectionOptions connection;
  // The rest apply in this process.
  Limits limits;
  // 0 for the command's default.
  int threads = 0;
};

struct ValidateFlags {
  std::vector<std::string> files;
  std::vector<std::string> targets;
  // A path, or empty.
  std::string policy;
  bool check_weights = false;
  bool trial = false;
  // The rest are for the trial, and as in RequestFlags.
  std::vector<std::string> inputs;
  std::string signature;
  int trial_seconds = 0;
};

struct RequestFlags {
  std::string model;
  // Each is "[NAME=]FILE.npy".
  std::vector<std::string> inputs;
  std::string backend = "auto";
  std::string signature;
};

struct RunFlags {
  RequestFlags request;
  std::string output_dir;
};

struct BenchFlags {
  RequestFlags request;
  int runs = 50;
  bool profile = false;
  bool cpu_time = false;
  bool turns = false;
};

struct BatchFlags {
  // Without its inputs.
  RequestFlags request;
  // As for Samples::Open().
  std::vector<std::string> inputs;
  std::string outputs;
  std::string shard = "0/1";
  // 0 for what suits the devices.
  int concurrency = 0;
};

struct DiffFlags {
  std::string old_model;
  std::string new_model;
};

struct GateFlags {
  std::string mlflow;
  std::string secret_file;
  std::string listen = "127.0.0.1:8003";
  std::string alias = "validated";
  std::string policy;
  int sweep_seconds = 300;
  bool once = false;
};

struct PushFlags {
  std::string file;
  std::string name;
  bool if_compatible = false;
};

struct ModelsFlags {
  // "NAME[:VERSION]". Empty for all models.
  std::string model;
};

struct ExplainFlags {
  // Empty for all rules.
  std::string rule;
};

}  // namespace assay::cli

#endif  // ASSAY_CLIENT_CLI_COMMANDS_FLAGS_H_
