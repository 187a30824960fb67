#include "tests/support/run_model.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

#include "backends/reference/reference_backend.h"
#include "backends/runtime/program.h"
#include "base/half.h"
#include "tests/support/model_text.h"
#include "validator/ir/elements.h"
#include "validator/validate.h"

namespace assay::test {
namespace {

template <typename T>
void Append(std::string& bytes, T value, size_t size = sizeof(T)) {
  bytes.append(reinterpret_cast<const char*>(&value), size);
}

Array Decode(const TensorData& tensor) {
  Array array = {.dtype = tensor.dtype, .dims = tensor.dims};
  for (int64_t i = 0; i < Product(tensor.dims); ++i)
    array.values.push_back(LoadNumber(tensor.dtype, tensor.bytes.data(), i));
  return array;
}

}  // namespace

void ExpectClose(const Array& got, const Array& want, double tolerance) {
  ASSERT_EQ(got.dims, want.dims);
  if (kFloatTypes.contains(want.dtype)) {
    double largest = 0;
    for (const double value : want.values)
      largest =
          std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
    tolerance *= largest;
  }
  for (size_t i = 0; i < want.values.size(); ++i) {
    if (got.values[i] == want.values[i] ||
        (std::isnan(got.values[i]) && std::isnan(want.values[i])))
      continue;
    ASSERT_NEAR(got.values[i], want.values[i], tolerance) << "element " << i;
  }
}

std::string Encode(const Array& array) {
  std::string bytes;
  const int bits = BitWidth(array.dtype);
  for (size_t i = 0; i < array.values.size(); ++i) {
    const double value = array.values[i];
    if (array.dtype == DataType::kFloat32) {
      Append(bytes, static_cast<float>(value));
    } else if (array.dtype == DataType::kFloat64) {
      Append(bytes, value);
    } else if (array.dtype == DataType::kFloat16) {
      Append(bytes, static_cast<Float16>(static_cast<float>(value)));
    } else if (array.dtype == DataType::kBfloat16) {
      Append(bytes, Bfloat16(static_cast<float>(value)));
    } else if (bits >= 8) {
      Append(bytes, static_cast<int64_t>(value), bits / 8);
    } else {
      if (i * bits % 8 == 0) bytes.push_back(0);
      bytes.back() |= (static_cast<int>(value) & ((1 << bits) - 1))
                      << (i * bits % 8);
    }
  }
  return bytes;
}

Array RandomArray(DataType dtype, const Extents& dims, uint32_t seed) {
  std::mt19937 random(seed);
  IntegerRange range =
      dtype == DataType::kBool ? IntegerRange{0, 1} : RangeOf(dtype);
  if (BitWidth(dtype) >= 32)
    range = {std::max<int64_t>(range.min, -1000), 1000};
  Array array = {.dtype = dtype,
                 .dims = dims,
                 .values = std::vector<double>(Product(dims))};
  for (double& value : array.values) {
    value = kFloatTypes.contains(dtype)
                ? std::uniform_real_distribution<float>(-1, 1)(random)
                : static_cast<double>(std::uniform_int_distribution(
                      range.min, range.max)(random));
  }
  return array;
}

absl::StatusOr<std::shared_ptr<const ValidatedModel>> ModelFromText(
    const std::string& text) {
  return ModelFromBytes(TfliteFromText(text));
}

absl::StatusOr<std::shared_ptr<const ValidatedModel>> ModelFromBytes(
    const std::string& file) {
  Validation validation = Validate({{.contents = Blob::Copy(AsBytes(file))}});
  if (validation.model != nullptr) return std::move(validation.model);
  const v1::Finding& error = validation.report.findings(0);
  return absl::InvalidArgumentError(error.rule() + ": " + error.message());
}

std::vector<Array> RandomInputs(const ValidatedModel& model, uint32_t seed) {
  const Subgraph& main = model.graph().subgraphs[0];
  std::vector<Array> inputs;
  inputs.reserve(main.inputs.size());
  for (const TensorId id : main.inputs)
    inputs.push_back(RandomArray(main.tensors[id].dtype,
                                 main.tensors[id].stated_extents, seed++));
  return inputs;
}

absl::StatusOr<Outcome> RunOn(Session& session,
                              const std::vector<Array>& inputs) {
  std::vector<std::string> bytes(inputs.size());
  Request request;
  for (size_t i = 0; i < inputs.size(); ++i) {
    bytes[i] = Encode(inputs[i]);
    request.inputs.push_back({.dtype = inputs[i].dtype,
                              .dims = inputs[i].dims,
                              .bytes = AsBytes(bytes[i])});
  }
  ASSIGN_OR_RETURN(const RunResult result, session.Run(request));
  Outcome outcome = {.placement = result.placement};
  for (const TensorData& output : result.outputs)
    outcome.outputs.push_back(Decode(output));
  return outcome;
}

absl::StatusOr<Outcome> RunModel(std::shared_ptr<const ValidatedModel> model,
                                 const std::vector<Array>& inputs,
                                 BackendChain preferred, int threads) {
  preferred.push_back(MakeReferenceBackend());
  ASSIGN_OR_RETURN(
      auto program,
      Program::Compile(std::move(model), std::move(preferred), Limits()));
  Session session(std::move(program), threads);
  return RunOn(session, inputs);
}

void ExpectMatchesReference(const std::string& text,
                            std::shared_ptr<const Backend> backend,
                            double tolerance, int threads) {
  SCOPED_TRACE(text);
  const auto model = ModelFromText(text);
  ASSERT_TRUE(model.ok()) << model.status();
  ExpectMatchesReference(*model, RandomInputs(**model), std::move(backend),
                         tolerance, threads);
}

void ExpectMatchesReference(const std::shared_ptr<const ValidatedModel>& model,
                            const std::vector<Array>& inputs,
                            std::shared_ptr<const Backend> backend,
                            double tolerance, int threads) {
  const absl::StatusOr<Outcome> want = RunModel(model, inputs);
  ASSERT_TRUE(want.ok()) << want.status();
  const absl::StatusOr<Outcome> got =
      RunModel(model, inputs, {std::move(backend)}, threads);
  ASSERT_TRUE(got.ok()) << got.status();
  EXPECT_EQ(got->on(BackendKind::kReference).operations, 0)
      << "the backend declined an operator";
  for (size_t i = 0; i < want->outputs.size(); ++i)
    ExpectClose(got->outputs[i], want->outputs[i], tolerance);
}

}  // namespace assay::test
