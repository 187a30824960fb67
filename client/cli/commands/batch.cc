#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "backends/pool/tune_process.h"
#include "base/json_writer.h"
#include "base/paths.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "client/cli/batch/runner.h"
#include "client/cli/batch/samples.h"
#include "client/cli/batch/side_by_side.h"
#include "client/cli/batch/tally.h"
#include "client/cli/commands/commands.h"
#include "client/cli/commands/common.h"
#include "client/cli/numpy/npz.h"
#include "remote/s3_url.h"
#include "validator/report/fault.h"

namespace assay::cli {
namespace {

constexpr char kOriginFile[] = "batch.json";

absl::StatusOr<Shard> ParseShard(const std::string& text) {
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(text, absl::MaxSplits('/', 1));
  Shard shard;
  if (absl::SimpleAtoi(parts.first, &shard.index) &&
      absl::SimpleAtoi(parts.second, &shard.count) && shard.index >= 0 &&
      shard.index < shard.count && shard.count <= INT32_MAX)
    return shard;
  return Failure(absl::StrCat(
      "--shard takes I/N, where I is from 0 to N - 1, not ", Quote(text)));
}

// Or the outputs would be taken for samples.
absl::Status CheckApart(const BatchFlags& flags) {
  const auto real = [](const std::string& place) {
    std::error_code ignored;
    return (IsS3Url(place)
                ? Path(place)
                : std::filesystem::weakly_canonical(
                      std::filesystem::absolute(place, ignored), ignored)) /
           "x";
  };
  if (!IsUnder(real(flags.outputs), real(flags.inputs[0]).parent_path()))
    return absl::OkStatus();
  return Failure("--outputs must not be inside --inputs");
}

// An output that is there counts as done, so all must come from one batch.
absl::Status ClaimOutputs(const Folder& outputs, const std::string& origin) {
  ASSIGN_OR_RETURN(const bool is_claimed, outputs.Has(kOriginFile));
  // Another shard may be writing the same, and spoil this write.
  if (!is_claimed) {
    const absl::Status written = outputs.Write(kOriginFile, origin);
    if (!outputs.Has(kOriginFile).value_or(false)) RETURN_IF_ERROR(written);
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const int64_t size, outputs.SizeOf(kOriginFile));
  ASSIGN_OR_RETURN(
      const std::string found,
      outputs.Read(kOriginFile, 0, std::min(size, std::ssize(origin) + 1)));
  if (found == origin) return absl::OkStatus();
  return Failure(
      absl::StrCat("--outputs holds the results of another model, signature or "
                   "array, as its ",
                   kOriginFile, " says; choose another folder"));
}

class Batch {
 public:
  Batch(const Samples& samples, Runner& runner, const Folder& outputs,
        Tally& tally)
      : samples_(samples), runner_(runner), outputs_(outputs), tally_(tally) {}

  // Fails only for what would fail every other sample too.
  absl::Status Process(const std::string& name) {
    // The whole name, since "a.npy" and "a.npz" may both be there.
    const std::string output = name + ".out.npz";
    const std::string record = name + ".error.txt";
    const absl::StatusOr<bool> is_done = outputs_.Has(output);
    if (!is_done.ok()) return AsFailure(is_done.status());
    if (*is_done) {
      tally_.CountSkipped();
      return absl::OkStatus();
    }
    absl::StatusOr<std::vector<client::Tensor>> tensors = samples_.Read(name);
    if (absl::IsUnavailable(tensors.status()))
      return AsFailure(tensors.status());
    if (tensors.ok()) {
      tensors = runner_.Run(*std::move(tensors));
      if (!tensors.ok() && !LiesWithSample(tensors.status()))
        return tensors.status();
    }
    const absl::StatusOr<std::string> file =
        tensors.ok() ? FormatNpz(*std::move(tensors)) : tensors.status();
    if (!file.ok()) {
      const absl::Status cause = Flatten(file.status());
      tally_.CountFailed(name, cause);
      return OrFailure(
          outputs_.Write(record, absl::StrCat(cause.message(), "\n")));
    }
    RETURN_IF_ERROR(OrFailure(outputs_.Remove(record)));
    RETURN_IF_ERROR(OrFailure(outputs_.Write(output, *file)));
    tally_.CountWritten();
    return absl::OkStatus();
  }

 private:
  static bool LiesWithSample(const absl::Status& status) {
    return absl::IsInvalidArgument(status) ||
           absl::IsResourceExhausted(status) ||
           absl::IsDeadlineExceeded(status) || absl::IsInternal(status);
  }

  const Samples& samples_;
  Runner& runner_;
  const Folder& outputs_;
  Tally& tally_;
};

void PrintSummary(const v1::BatchSummary& summary, const BatchFlags& flags) {
  Print(absl::StrFormat(
      "%s: %d written, %d there already, %d failed, in %.1f s\n",
      CountOf(summary.samples(), "sample"), summary.written(),
      summary.skipped(), summary.failed(), summary.seconds()));
  if (summary.failed() > 0)
    PrintNote(absl::StrCat("each failure has its .error.txt in \"",
                           Escape(flags.outputs), "\""));
}

}  // namespace

Outcome BatchCommand(const BatchFlags& flags, const CommonFlags& common) {
  TuneProcess();
  ASSIGN_OR_RETURN(const Shard shard, ParseShard(flags.shard));
  RETURN_IF_ERROR(CheckApart(flags));
  const auto opened = Samples::Open(flags.inputs, shard, common.limits);
  RETURN_IF_ERROR(OrFailure(opened.status()));
  const Samples& samples = **opened;
  const auto outputs = Folder::Open(flags.outputs);
  RETURN_IF_ERROR(OrFailure(outputs.status()));
  int64_t count = 0;
  RETURN_IF_ERROR(OrFailure(samples.List([&](const std::string& /*name*/) {
    ++count;
    return absl::OkStatus();
  })));

  ASSIGN_OR_RETURN(const auto runner, Runner::Open(flags.request, common));
  RETURN_IF_ERROR(OrFailure(ClaimOutputs(
      **outputs, JsonObject({{"model", JsonString(runner->digest())},
                             {"signature", JsonString(flags.request.signature)},
                             {"inputs", JsonString(samples.Identity())}}) +
                     "\n")));
  Tally tally(count);
  Batch batch(samples, *runner, **outputs, tally);
  const absl::Status status = RunSideBySide(
      flags.concurrency > 0 ? flags.concurrency : runner->concurrency(),
      std::bind_front(&Samples::List, &samples),
      std::bind_front(&Batch::Process, &batch));
  v1::BatchSummary summary = tally.Finish();
  RETURN_IF_ERROR(status);
  summary.set_peak_memory_bytes(PeakMemoryBytes());
  common.format == Format::kJson ? PrintJson(summary)
                                 : PrintSummary(summary, flags);
  return summary.failed() == 0 ? ExitStatus::kSuccess : ExitStatus::kRefused;
}

}  // namespace assay::cli
