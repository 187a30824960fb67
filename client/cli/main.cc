#include <string_view>

#include "backends/pool/worker_main.h"
#include "client/cli/grammar/grammar.h"

int main(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == assay::kWorkerCommand) {
    return assay::WorkerMain();
  }
  return static_cast<int>(assay::cli::Grammar().Execute(argc, argv));
}
