#ifndef ASSAY_TESTS_SUPPORT_RUN_MODEL_H_
#define ASSAY_TESTS_SUPPORT_RUN_MODEL_H_

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "backends/backend.h"
#include "backends/runtime/session.h"
#include "validator/validated_model.h"

namespace assay::test {

// A tensor of any numeric type, as doubles.
struct Array {
  DataType dtype;
  Extents dims;
  std::vector<double> values;
};

struct Outcome {
  std::vector<Array> outputs;
  std::array<Work, kBackendKindCount> placement;

  const Work& on(BackendKind backend) const {
    return placement[static_cast<size_t>(backend)];
  }
};

// `array` in the bytes of its type.
std::string Encode(const Array& array);
// With values as `random` gives them in TfliteFromText().
Array RandomArray(DataType dtype, const Extents& dims, uint32_t seed);

// Validates TfliteFromText(text). Fails with the first error.
absl::StatusOr<std::shared_ptr<const ValidatedModel>> ModelFromText(
    const std::string& text);

absl::StatusOr<std::shared_ptr<const ValidatedModel>> ModelFromBytes(
    const std::string& file);

// Random values for each of the main graph's inputs, on the shapes that the
// file states.
std::vector<Array> RandomInputs(const ValidatedModel& model, uint32_t seed = 1);

absl::StatusOr<Outcome> RunOn(Session& session,
                              const std::vector<Array>& inputs);

// Runs on `preferred`, with the reference added at the end of the chain.
absl::StatusOr<Outcome> RunModel(std::shared_ptr<const ValidatedModel> model,
                                 const std::vector<Array>& inputs,
                                 BackendChain preferred = {}, int threads = 1);

// For floats, `tolerance` is relative to the largest of `want`.
void ExpectClose(const Array& got, const Array& want, double tolerance);

// Runs `text` on random inputs, and expects that `backend` does all of the work
// itself and that each element is within `tolerance` of the reference's. For
// float outputs that is relative to the largest of them.
void ExpectMatchesReference(const std::string& text,
                            std::shared_ptr<const Backend> backend,
                            double tolerance, int threads = 1);
void ExpectMatchesReference(const std::shared_ptr<const ValidatedModel>& model,
                            const std::vector<Array>& inputs,
                            std::shared_ptr<const Backend> backend,
                            double tolerance, int threads = 1);

}  // namespace assay::test

#endif  // ASSAY_TESTS_SUPPORT_RUN_MODEL_H_
