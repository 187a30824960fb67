#ifndef ASSAY_VALIDATOR_FORMATS_TFLITE_FLEX_OPTIONS_H_
#define ASSAY_VALIDATOR_FORMATS_TFLITE_FLEX_OPTIONS_H_

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/bytes.h"

namespace assay::tflite {

// A custom operator's options: a FlexBuffers map.
//
// The library's verifier passes buffers that its reader then overruns (a key
// without a terminator, a map with more keys than values), so this class checks
// each read itself. A look-up takes logarithmic time, however many operators
// share one buffer.
//
// Every failure is a fault under tflite/options. A getter fails on a value of
// another kind, and on a missing key unless it is given a value for that case.
class FlexOptions {
 public:
  // `bytes` outlives the result.
  static absl::StatusOr<FlexOptions> Parse(ByteSpan bytes);

  // Integers, floats and bools convert to each other, as they do in LiteRT.
  absl::StatusOr<int32_t> Integer(std::string_view key,
                                  std::optional<int32_t> absent = {}) const;
  absl::StatusOr<float> Float(std::string_view key,
                              std::optional<float> absent = {}) const;
  absl::StatusOr<std::string_view> String(
      std::string_view key, std::optional<std::string_view> absent = {}) const;
  // A list of at most 64 integers, each within int32.
  absl::StatusOr<std::vector<int64_t>> Integers(std::string_view key) const;

 private:
  // Where a value, or the offset to it, is stored.
  struct Slot {
    uint64_t position = 0;
    uint64_t width = 1;
    // The FlexBuffers type, and the width of what an offset points at.
    int type = 0;
    uint64_t target_width = 1;
  };

  explicit FlexOptions(ByteSpan bytes) : bytes_(bytes) {}

  absl::StatusOr<ByteSpan> Read(uint64_t position, uint64_t size) const;
  absl::StatusOr<uint64_t> ReadUnsigned(uint64_t position,
                                        uint64_t width) const;
  // Where the offset in `slot` points.
  absl::StatusOr<uint64_t> Follow(const Slot& slot) const;
  // Element `index` of `count` that each have their own type.
  absl::StatusOr<Slot> Element(uint64_t start, uint64_t width, uint64_t count,
                               uint64_t index) const;
  // Of the null type if the key is missing.
  absl::StatusOr<Slot> Find(std::string_view key, bool required) const;
  absl::StatusOr<double> Number(std::string_view key, Slot slot) const;
  absl::StatusOr<int32_t> Int32(std::string_view key, const Slot& slot) const;

  ByteSpan bytes_;
  uint64_t count_ = 0;
  uint64_t keys_ = 0;
  uint64_t key_width_ = 1;
  uint64_t values_ = 0;
  uint64_t value_width_ = 1;
};

}  // namespace assay::tflite

#endif  // ASSAY_VALIDATOR_FORMATS_TFLITE_FLEX_OPTIONS_H_
