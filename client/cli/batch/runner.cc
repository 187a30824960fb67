#include "client/cli/batch/runner.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <optional>
#include <thread>
#include <utility>

#include "absl/strings/match.h"
#include "backends/catalog.h"
#include "backends/pool/pool.h"
#include "backends/pool/refusal.h"
#include "backends/pool/single_task.h"
#include "backends/pool/wire.h"
#include "base/bytes.h"
#include "base/digest.h"
#include "base/model_folder.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "client/cli/commands/common.h"
#include "client/cli/engine/remote.h"
#include "client/cli/io/files.h"
#include "server/store/manifest.h"

namespace assay::cli {
namespace {

using Tensors = std::vector<client::Tensor>;

// With the server's pool come its ways: all devices are used, samples are
// joined, and one that crashes a worker fails alone.
class PoolRunner : public Runner {
 public:
  absl::Status Load(const RequestFlags& flags, const Limits& limits) {
    RETURN_IF_ERROR(FindFiles(flags.model, limits));
    // The user's own model and drivers, as for `assay run`.
    Launcher launcher = {limits, {.is_on = false}};
    launcher.limits.max_queued_requests = INT32_MAX;
    launcher.limits.max_worker_bytes = INT64_MAX;
    // Bad samples may come in a row.
    launcher.limits.max_worker_deaths = 64;
    const bool may_use_opencl =
        flags.backend == "auto" || flags.backend == "opencl";
    ASSIGN_OR_RETURN(const std::vector<DeviceInfo> devices,
                     may_use_opencl ? DiscoverDevices(launcher)
                                    : std::vector{PlainCpuDevice()});
    ASSIGN_OR_RETURN(const BackendKind backend,
                     ChooseBackend(flags.backend, devices));
    constexpr int kEachOpenClDevice = 64;
    concurrency_ =
        backend == BackendKind::kOpenCl
            ? kEachOpenClDevice *
                  static_cast<int>(DevicesFor(backend, devices).size())
            : 4 * CpuSlots();
    pool_.emplace(devices, launcher);
    ASSIGN_OR_RETURN(report_, pool_->Validate(source_, {}, {}));
    if (!report_.valid()) return RefuseInvalidModel(report_);
    return pool_->Load(source_, flags.backend, {});
  }

 private:
  absl::Status FindFiles(const std::string& path, const Limits& limits) {
    ASSIGN_OR_RETURN(const ModelFiles files, OpenModel(path, limits));
    v1::Manifest manifest;
    for (const ModelFile& file : files) {
      ASSIGN_OR_RETURN(
          const Path real,
          paths_.empty() ? Path(path) : ModelFolder(path).Resolve(file.name));
      ASSIGN_OR_RETURN(const UniqueFd opened, OpenToRead(real));
      v1::StoredFile& stored = *manifest.add_files();
      stored.set_name(file.name);
      ASSIGN_OR_RETURN(*stored.mutable_digest(),
                       DigestOf(Body::OfFile(
                           opened.get(), std::ssize(file.contents.bytes()))));
      paths_.emplace_back(file.name, real);
    }
    digest_ = DigestOfFiles(manifest);
    return absl::OkStatus();
  }

  absl::StatusOr<std::vector<OpenFile>> OpenFiles() const {
    std::vector<OpenFile> files;
    for (const auto& [name, path] : paths_) {
      ASSIGN_OR_RETURN(UniqueFd opened, OpenToRead(path));
      files.push_back({name, std::move(opened)});
    }
    return files;
  }

  absl::StatusOr<Tensors> RunAsItIs(const client::RunRequest& sample) override {
    Request request = {.signature = sample.signature};
    for (const client::Tensor& input : sample.inputs)
      request.inputs.push_back({input.name, *ParseTypeName(input.dtype),
                                input.shape, AsBytes(input.data)});
    ASSIGN_OR_RETURN(RunOutput output,
                     pool_->Run(source_, {sample.backend}, request, {}));
    Tensors tensors;
    for (const v1::TensorHeader& header : output.summary.outputs()) {
      tensors.push_back({header.name(),
                         header.dtype(),
                         {header.shape().begin(), header.shape().end()},
                         std::move(output.data[tensors.size()])});
    }
    return tensors;
  }

  std::vector<std::pair<std::string, Path>> paths_;
  const ModelSource source_ = {"model", [this] { return OpenFiles(); }};
  std::optional<Pool> pool_;
};

class ServerRunner : public Runner {
 public:
  explicit ServerRunner(client::Client client) : client_(std::move(client)) {}

  absl::Status Load(const std::string& model) {
    if (MeansFile(model))
      return Failure(
          "with --server, MODEL is a stored NAME[:VERSION]; push the file "
          "first");
    ASSIGN_OR_RETURN(model_, ParseModelRef(model));
    ASSIGN_OR_RETURN(const v1::GetModelResponse found,
                     client_.GetModel(model_));
    // A push in mid-batch must not mix two versions' outputs.
    model_.set_version(found.model().version());
    digest_ = found.model().digest();
    report_ = found.report();
    concurrency_ = 16;
    return absl::OkStatus();
  }

 private:
  // These limits are on all callers together, so they say nothing of a sample.
  static bool IsBusy(const absl::Status& status) {
    return absl::IsResourceExhausted(status) &&
           std::ranges::any_of(
               std::array{"--max-queued-requests", "--max-pending-bytes",
                          "--max-workers", "--max-loaded-bytes"},
               [&](const char* flag) {
                 return absl::StrContains(status.message(), flag);
               });
  }

  absl::StatusOr<Tensors> RunAsItIs(
      const client::RunRequest& request) override {
    using std::chrono::milliseconds;
    const Clock::time_point end = SecondsFromNow(60);
    for (milliseconds pause(5);;
         pause = std::min(2 * pause, milliseconds(1000))) {
      absl::StatusOr<client::RunResult> result = client_.Run(model_, request);
      if (result.ok()) return std::move(result->outputs);
      if (!IsBusy(result.status()) || Clock::now() > end)
        return result.status();
      std::this_thread::sleep_for(pause);
    }
  }

  const client::Client client_;
  v1::ModelRef model_;
};

void FitRank(const v1::TensorInfo& input, std::vector<int64_t>& shape) {
  if (input.unknown_rank()) return;
  if (std::ssize(shape) == input.shape_size() + 1 && shape[0] == 1) {
    shape.erase(shape.begin());
  } else if (std::ssize(shape) + 1 == input.shape_size() &&
             std::abs(input.shape(0)) == 1) {
    shape.insert(shape.begin(), 1);
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<Runner>> Runner::Open(
    const RequestFlags& flags, const CommonFlags& common) {
  std::unique_ptr<Runner> runner;
  if (common.server.empty()) {
    auto local = std::make_unique<PoolRunner>();
    RETURN_IF_ERROR(local->Load(flags, common.limits));
    runner = std::move(local);
  } else {
    auto remote = std::make_unique<ServerRunner>(Connect(common));
    RETURN_IF_ERROR(remote->Load(flags.model));
    runner = std::move(remote);
  }
  RETURN_IF_ERROR(runner->Prepare(flags));
  return runner;
}

absl::Status Runner::Prepare(const RequestFlags& flags) {
  settings_ = {.backend = flags.backend, .signature = ToUtf8(flags.signature)};
  const auto signature = std::ranges::find(
      report_.signatures(), settings_.signature, &v1::Signature::name);
  if (!flags.signature.empty() && signature == report_.signatures().end())
    return absl::InvalidArgumentError("the model has no signature " +
                                      Quote(flags.signature));
  const auto& inputs =
      flags.signature.empty() ? report_.inputs() : signature->inputs();
  inputs_.assign(inputs.begin(), inputs.end());
  return absl::OkStatus();
}

absl::StatusOr<Tensors> Runner::Run(Tensors sample) {
  const auto input_of = [&](const client::Tensor& tensor) {
    return std::ranges::find(inputs_, tensor.name, &v1::TensorInfo::name);
  };
  const auto is_unknown = [&](const client::Tensor& tensor) {
    return !tensor.name.empty() && input_of(tensor) == inputs_.end();
  };
  if (sample.size() == 1 && inputs_.size() == 1) sample[0].name.clear();
  if (sample.size() - std::ranges::count_if(sample, is_unknown) ==
      inputs_.size())
    std::erase_if(sample, is_unknown);
  auto free = inputs_.begin();
  for (client::Tensor& tensor : sample) {
    for (; tensor.name.empty() && free != inputs_.end(); ++free) {
      if (std::ranges::count(sample, free->name(), &client::Tensor::name) == 0)
        tensor.name = free->name();
    }
    if (const auto input = input_of(tensor); input != inputs_.end())
      FitRank(*input, tensor.shape);
  }
  client::RunRequest request = settings_;
  request.inputs = std::move(sample);
  return RunAsItIs(request);
}

}  // namespace assay::cli
