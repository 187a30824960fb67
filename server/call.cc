#include "server/call.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <random>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/engine.h"
#include "server/log.h"

namespace assay {
namespace {

struct Method {
  std::string_view name;
  // Any one of them will do.
  Scopes scopes;
  // A stopping server still takes it, and does not wait for it: a question
  // about health, or a stream whose requests are calls of their own.
  bool is_no_work = false;
};

constexpr Scopes kToLook = kInferScope | kManageScope;

// ServerLive and ServerReady are open to all, and are not handled here.
constexpr Method kMethods[] = {
    {"ModelInfer", kInferScope},
    {"ModelStreamInfer", kInferScope, true},
    {"Run", kInferScope},
    {"SystemSharedMemoryRegister", kInferScope},
    {"SystemSharedMemoryUnregister", kInferScope},
    {"SystemSharedMemoryStatus", kInferScope},
    {"CudaSharedMemoryUnregister", kInferScope},
    {"CudaSharedMemoryStatus", kInferScope},
    {"Validate", kValidateScope},
    {"ServerMetadata", kAllScopes, true},
    {"ModelReady", kToLook, true},
    {"ModelMetadata", kToLook},
    {"ModelConfig", kToLook},
    {"ModelStatistics", kToLook},
    {"RepositoryIndex", kToLook},
    {"GetModel", kToLook},
    {"ListModels", kToLook},
    {"ListDevices", kToLook},
};

// All others change what is served.
Method FindMethod(std::string_view name) {
  const Method* found = std::ranges::find(kMethods, name, &Method::name);
  return found != std::end(kMethods) ? *found : Method{name, kManageScope};
}

absl::Status AdmitAndRun(Engine& engine, const Call& call, LogScope& log,
                         CallBody body) {
  const Method method = FindMethod(call.method);
  ASSIGN_OR_RETURN(const Grant grant,
                   engine.access().Authenticate(call.authorization));
  Caller caller = call.caller;
  caller.identity = grant.name.empty() ? call.certified_name : grant.name;
  log.set_caller(caller.identity);
  RETURN_IF_ERROR(grant.Permit(method.scopes, method.name));
  if (method.is_no_work) return body(caller);
  ASSIGN_OR_RETURN(const Admission::Pass pass, engine.admission().Admit());
  return body(caller);
}

bool IsOurFault(const absl::Status& status) {
  return absl::IsInternal(status) || absl::IsDataLoss(status) ||
         absl::IsUnknown(status);
}

}  // namespace

std::string RequestIdFor(std::string_view header) {
  constexpr size_t kLongestId = 128;
  if (!header.empty() && header.size() <= kLongestId &&
      std::ranges::all_of(header, absl::ascii_isgraph)) {
    return std::string(header);
  }
  // Replicas count from far apart.
  static std::atomic<uint64_t> next = uint64_t{std::random_device()()} << 28;
  return absl::StrCat(absl::Hex(next++));
}

absl::Status HandleCall(Engine& engine, const Call& call, CallBody body) {
  constexpr size_t kLongestError = 2048;
  const Clock::time_point start = Clock::now();
  LogScope log(call.request_id, call.peer);
  absl::Status status = AdmitAndRun(engine, call, log, body);
  engine.metrics().RecordCall(call.method, status.code(), Clock::now() - start);
  if (!status.ok()) {
    Log(IsOurFault(status) ? LogLevel::kError : LogLevel::kInfo, "call_failed",
        {{"method", call.method},
         {"code", absl::StatusCodeToString(status.code())},
         {"error", std::string(status.message().substr(0, kLongestError))}});
  }
  return status;
}

absl::Status TooSlowToArrive(const Limits& limits) {
  return absl::DeadlineExceededError(
      absl::StrCat("the request took more seconds to arrive than ",
                   DescribeLimit(limits, &Limits::max_upload_seconds)));
}

}  // namespace assay
