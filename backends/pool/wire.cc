#include "backends/pool/wire.h"

#include <optional>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "base/saturating.h"
#include "base/status_macros.h"
#include "base/text.h"

namespace assay {
namespace {

v1::DeviceCapabilities ToMessage(const DeviceCapabilities& capabilities) {
  v1::DeviceCapabilities message;
  message.set_version(capabilities.version);
  message.set_clock_mhz(capabilities.clock_mhz);
  message.set_max_allocation_bytes(capabilities.max_allocation_bytes);
  message.set_local_memory_bytes(capabilities.local_memory_bytes);
  message.set_max_group_size(capabilities.max_group_size);
  message.mutable_extensions()->Add(capabilities.extensions.begin(),
                                    capabilities.extensions.end());
  return message;
}

DeviceCapabilities ToCapabilities(const v1::DeviceCapabilities& message) {
  return {
      .version = message.version(),
      .clock_mhz = message.clock_mhz(),
      .max_allocation_bytes = message.max_allocation_bytes(),
      .local_memory_bytes = message.local_memory_bytes(),
      .max_group_size = message.max_group_size(),
      .extensions = {message.extensions().begin(), message.extensions().end()}};
}

}  // namespace

v1::TensorHeader ToHeader(const TensorData& tensor) {
  v1::TensorHeader header;
  header.set_name(ToUtf8(tensor.name));
  header.set_dtype(TypeName(tensor.dtype));
  header.mutable_shape()->Add(tensor.dims.begin(), tensor.dims.end());
  header.set_size_bytes(static_cast<int64_t>(tensor.bytes.size()));
  return header;
}

absl::StatusOr<int64_t> TotalBytes(const TensorHeaders& headers) {
  int64_t total = 0;
  for (const v1::TensorHeader& header : headers) {
    if (header.size_bytes() < 0) {
      return absl::InvalidArgumentError(
          absl::StrFormat("tensor %s has a size of %d bytes",
                          Quote(header.name()), header.size_bytes()));
    }
    total = SaturatingAdd(total, header.size_bytes());
  }
  return total;
}

absl::StatusOr<std::vector<TensorData>> ToTensors(const TensorHeaders& headers,
                                                  ByteSpan data) {
  ASSIGN_OR_RETURN(const int64_t total, TotalBytes(headers));
  if (std::cmp_not_equal(total, data.size())) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "the tensors' sizes add up to %d bytes but %d came with them", total,
        data.size()));
  }
  std::vector<TensorData> tensors;
  tensors.reserve(headers.size());
  for (const v1::TensorHeader& header : headers) {
    const std::optional<DataType> dtype = ParseTypeName(header.dtype());
    if (!dtype) {
      return absl::InvalidArgumentError(
          absl::StrFormat("tensor %s has the unknown type %s",
                          Quote(header.name()), Quote(header.dtype())));
    }
    tensors.push_back({.name = header.name(),
                       .dtype = *dtype,
                       .dims = {header.shape().begin(), header.shape().end()},
                       .bytes = data.first(header.size_bytes())});
    data = data.subspan(header.size_bytes());
  }
  return tensors;
}

absl::StatusOr<Request> ToRequest(const v1::RunOptions& options,
                                  ByteSpan input_data) {
  Request request;
  request.signature = options.signature();
  ASSIGN_OR_RETURN(request.inputs, ToTensors(options.inputs(), input_data));
  request.outputs = {options.outputs().begin(), options.outputs().end()};
  return request;
}

absl::StatusOr<Request> ToRequest(const v1::TrialOptions& options,
                                  ByteSpan input_data) {
  Request request = {.signature = options.signature()};
  ASSIGN_OR_RETURN(request.inputs, ToTensors(options.inputs(), input_data));
  return request;
}

v1::RunSummary Summarize(const RunResult& result) {
  v1::RunSummary summary;
  for (const TensorData& output : result.outputs) {
    *summary.add_outputs() = ToHeader(output);
  }
  for (size_t kind = kBackendKindCount; kind-- > 0;) {
    const Work& work = result.placement[kind];
    if (work.operations == 0 && work.macs == 0) continue;
    v1::Placement& placement = *summary.add_placement();
    placement.set_backend(BackendName(static_cast<BackendKind>(kind)));
    placement.set_operations(work.operations);
    placement.set_macs(work.macs);
  }
  return summary;
}

v1::Device ToMessage(const DeviceInfo& device) {
  v1::Device message;
  message.set_id(device.id);
  message.set_backend(BackendName(device.backend));
  message.set_name(ToUtf8(device.name));
  message.set_kind(device.kind);
  message.set_compute_units(device.compute_units);
  message.set_memory_bytes(device.memory_bytes);
  message.set_details(ToUtf8(device.details));
  message.set_problem(ToUtf8(device.problem));
  if (device.backend == BackendKind::kOpenCl)
    *message.mutable_capabilities() = ToMessage(device.capabilities);
  return message;
}

absl::StatusOr<DeviceInfo> ToDeviceInfo(const v1::Device& device) {
  DeviceInfo info = {.id = device.id(),
                     .name = device.name(),
                     .kind = device.kind(),
                     .compute_units = device.compute_units(),
                     .memory_bytes = device.memory_bytes(),
                     .details = device.details(),
                     .capabilities = ToCapabilities(device.capabilities()),
                     .problem = device.problem()};
  absl::string_view id = device.id();
  if (id == BackendName(BackendKind::kCpu)) return info;
  info.backend = BackendKind::kOpenCl;
  if (absl::ConsumePrefix(&id, absl::StrCat(BackendName(info.backend), ":")) &&
      absl::SimpleAtoi(id, &info.index)) {
    return info;
  }
  return absl::InvalidArgumentError(
      absl::StrCat(Quote(device.id()), " is not a device's id"));
}

absl::StatusOr<ValidateOptions> ToValidateOptions(
    const v1::ValidateOptions& options, const Limits& limits) {
  if (options.trial().seconds() < 0) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "a trial cannot take %d seconds", options.trial().seconds()));
  }
  ValidateOptions converted = {.limits = limits,
                               .check_weights = options.check_weights(),
                               .outline_graphs = options.outline_graphs()};
  for (const std::string& target : options.targets()) {
    ASSIGN_OR_RETURN(converted.targets.emplace_back(), ParseTarget(target));
  }
  return converted;
}

}  // namespace assay
