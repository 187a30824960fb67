#include "server/oip/descriptions.h"

#include <chrono>
#include <cstdint>
#include <numeric>
#include <string>

#include "absl/strings/str_cat.h"
#include "server/oip/tensors.h"
#include "validator/ir/graph.h"

namespace assay::oip {
namespace {

using Extents = google::protobuf::RepeatedField<int64_t>;

// The protocol has no word for an unknown rank, and [] would be a scalar.
Extents ShapeOf(const v1::TensorInfo& tensor) {
  Extents shape = tensor.shape();
  if (tensor.unknown_rank()) shape.Add(-1);
  return shape;
}

// The protocol has a name for ONNX, and none for TFLite.
std::string PlatformOf(const v1::Report& report) {
  return report.format() == kOnnxFormat ? "onnx_onnxv1" : report.format();
}

void Describe(const v1::TensorInfo& tensor,
              inference::ModelMetadataResponse::TensorMetadata& out) {
  out.set_name(tensor.name());
  out.set_datatype(DatatypeOf(tensor.dtype()));
  *out.mutable_shape() = ShapeOf(tensor);
}

template <typename Port>
void Configure(const v1::TensorInfo& tensor, bool has_rows, Port& out) {
  const std::string datatype = DatatypeOf(tensor.dtype());
  inference::DataType type = inference::TYPE_INVALID;
  inference::DataType_Parse(
      "TYPE_" + (datatype == "BYTES" ? "STRING" : datatype), &type);
  out.set_name(tensor.name());
  out.set_data_type(type);
  *out.mutable_dims() = ShapeOf(tensor);
  if (has_rows && !out.dims().empty())
    out.mutable_dims()->erase(out.dims().begin());
}

}  // namespace

inference::ModelMetadataResponse MetadataOf(const v1::ModelInfo& model,
                                            const v1::Report& report) {
  inference::ModelMetadataResponse metadata;
  metadata.set_name(model.name());
  metadata.set_platform(PlatformOf(report));
  for (const v1::TensorInfo& input : report.inputs())
    Describe(input, *metadata.add_inputs());
  for (const v1::TensorInfo& output : report.outputs())
    Describe(output, *metadata.add_outputs());
  return metadata;
}

inference::ModelConfig ConfigOf(const v1::ModelInfo& model,
                                const v1::Report& report,
                                const Limits& limits) {
  inference::ModelConfig config;
  config.set_name(model.name());
  config.set_platform(PlatformOf(report));
  config.set_backend("assay");
  config.mutable_model_transaction_policy();
  const bool has_rows = report.batching().batchable();
  if (has_rows) {
    config.set_max_batch_size(static_cast<int32_t>(limits.max_batch_rows));
    config.mutable_dynamic_batching();
  }
  if (report.stateful()) {
    config.mutable_sequence_batching()->set_max_sequence_idle_microseconds(
        limits.max_sequence_idle_seconds * 1'000'000);
  }
  for (const v1::TensorInfo& input : report.inputs())
    Configure(input, has_rows, *config.add_input());
  for (const v1::TensorInfo& output : report.outputs())
    Configure(output, has_rows, *config.add_output());
  return config;
}

inference::ModelStatistics ToMessage(const v1::ModelInfo& model,
                                     const ModelStatistics& statistics) {
  inference::ModelStatistics message;
  message.set_name(model.name());
  message.set_version(absl::StrCat(model.version()));
  message.set_last_inference(
      std::chrono::duration_cast<std::chrono::milliseconds>(
          statistics.last_inference.time_since_epoch())
          .count());
  message.set_inference_count(statistics.rows);
  message.set_execution_count(statistics.executions);
  const auto set = [](inference::StatisticDuration* out, int64_t count,
                      std::chrono::nanoseconds time) {
    out->set_count(count);
    out->set_ns(time.count());
  };
  inference::InferStatistics& times = *message.mutable_inference_stats();
  const RunTimes& stages = statistics.stages;
  set(times.mutable_success(), statistics.successes, statistics.success_time);
  set(times.mutable_fail(),
      std::accumulate(statistics.failures.begin(), statistics.failures.end(),
                      int64_t{0}),
      statistics.failure_time);
  set(times.mutable_queue(), statistics.successes, stages.queue + stages.load);
  set(times.mutable_compute_input(), statistics.successes, stages.input);
  set(times.mutable_compute_infer(), statistics.successes, stages.compute);
  set(times.mutable_compute_output(), statistics.successes, stages.output);
  times.mutable_cache_hit();
  times.mutable_cache_miss();
  return message;
}

}  // namespace assay::oip
