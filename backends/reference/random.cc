#include "validator/ir/attributes/random.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>
#include <optional>
#include <random>
#include <vector>

#include "backends/reference/copy.h"
#include "backends/reference/families.h"
#include "backends/reference/store_number.h"
#include "backends/reference/wide_values.h"

namespace assay::reference {
namespace {

// Philox-4x32-10 and Threefry-2x32-20 are the counter-based generators of
// Salmon and others, "Parallel random numbers: as easy as 1, 2, 3".

using Block = std::array<uint32_t, 4>;

uint32_t Low(uint64_t value) { return static_cast<uint32_t>(value); }
uint32_t High(uint64_t value) { return static_cast<uint32_t>(value >> 32); }

struct Stream {
  uint64_t key = 0;
  uint64_t counter = 0;
  uint64_t upper_counter = 0;

  Block NextPhilox() {
    Block x = {Low(counter), High(counter), Low(upper_counter),
               High(upper_counter)};
    ++counter;
    for (uint32_t round = 0; round < 10; ++round) {
      const uint64_t first = uint64_t{0xD2511F53} * x[0];
      const uint64_t second = uint64_t{0xCD9E8D57} * x[2];
      x = {High(second) ^ x[1] ^ (Low(key) + round * 0x9E3779B9U), Low(second),
           High(first) ^ x[3] ^ (High(key) + round * 0xBB67AE85U), Low(first)};
    }
    return x;
  }

  // Fills the first two words.
  Block NextThreefry() {
    constexpr int kRotations[] = {13, 15, 26, 6, 17, 29, 16, 24};
    const uint32_t keys[] = {Low(key), High(key),
                             Low(key) ^ High(key) ^ 0x1BD11BDAU};
    Block x = {Low(counter) + keys[0], High(counter) + keys[1]};
    ++counter;
    for (uint32_t round = 1; round <= 20; ++round) {
      x[0] += x[1];
      x[1] = std::rotl(x[1], kRotations[(round - 1) % 8]) ^ x[0];
      if (round % 4 != 0) continue;
      x[0] += keys[round / 4 % 3];
      x[1] += keys[(round / 4 + 1) % 3] + round / 4;
    }
    return x;
  }
};

// Goes on where it stopped when a loop runs the node again.
Stream& StreamOf(KernelContext& context, const RandomAttributes& options) {
  auto& stream = context.State<std::optional<Stream>>(
      reinterpret_cast<intptr_t>(&context.node().node()));
  if (stream) return *stream;
  stream = {.key = static_cast<uint64_t>(options.seed),
            .upper_counter = static_cast<uint64_t>(options.seed2)};
  if (options.seed == 0 && options.seed2 == 0) {
    std::random_device device;
    std::uniform_int_distribution<uint64_t> any;
    stream = {.key = any(device), .upper_counter = any(device)};
  }
  return *stream;
}

// Both are in [0, 1), from as many low bits as the type has in its fraction.
float UniformFloat(uint32_t bits) {
  return static_cast<float>(bits & 0x7FFFFFU) * 0x1p-23F;
}
double UniformDouble(uint32_t high, uint32_t low) {
  return static_cast<double>(uint64_t{high & 0xFFFFFU} << 32 | low) * 0x1p-52;
}

// The Box-Muller transform: each pair of words gives a sine and a cosine.
float Normal(const Block& block, size_t index) {
  const size_t pair = index - index % 2;
  const float radius =
      std::sqrt(-2 * std::log(std::max(UniformFloat(block[pair]), 1e-7F)));
  const auto angle =
      static_cast<float>(2 * std::numbers::pi * UniformFloat(block[pair + 1]));
  return radius * (index == pair ? std::sin(angle) : std::cos(angle));
}

// A stream's numbers, one for each word.
class Draws {
 public:
  explicit Draws(Stream& stream) : stream_(stream) {}

  // Standard normal, or uniform in [0, 1).
  float Next(bool normal = false) {
    const size_t word = drawn_++ % block_.size();
    if (word == 0) block_ = stream_.NextPhilox();
    return normal ? Normal(block_, word) : UniformFloat(block_[word]);
  }

 private:
  Stream& stream_;
  Block block_ = {};
  size_t drawn_ = 0;
};

absl::Status RunRandom(KernelContext& context) {
  const auto& options = context.attrs<RandomAttributes>();
  Draws draws(StreamOf(context, options));
  for (float& number : context.output().elements<float>())
    number = draws.Next(options.normal);
  return absl::OkStatus();
}

absl::Status RunNoise(KernelContext& context) {
  const auto& noise = context.attrs<NoiseAttributes>();
  const TensorView& output = context.output();
  Draws draws(StreamOf(context, noise.stream));
  const auto number = [&](int64_t i) -> double {
    switch (noise.distribution) {
      case NoiseAttributes::kUniform:
        return std::lerp(double{noise.low}, noise.high, draws.Next());
      case NoiseAttributes::kNormal:
        return noise.mean + noise.deviation * draws.Next(/*normal=*/true);
      case NoiseAttributes::kBernoulli:
        return draws.Next() < Load<double>(context.input(0), i) ? 1 : 0;
    }
  };
  for (int64_t i = 0, count = output.count(); i < count; ++i)
    StoreNumber(output, i, number(i));
  return absl::OkStatus();
}

// The share of the elements to drop.
absl::StatusOr<double> DropoutRatio(const Operands& operands) {
  if (!operands.has_input(dropout::kTraining) ||
      Load<int64_t>(operands.input(dropout::kTraining), 0) == 0) {
    return 0;
  }
  if (!operands.has_input(dropout::kRatio)) return 0.5;
  const auto ratio = Load<double>(operands.input(dropout::kRatio), 0);
  if (dropout::IsRatio(ratio)) return ratio;
  return DataError("the ratio is %g but must be in [0, 1)", ratio);
}

absl::Status RunDropout(KernelContext& context) {
  ASSIGN_OR_RETURN(const double ratio, DropoutRatio(context));
  const TensorView& data = context.input(dropout::kData);
  const int64_t count = data.count();
  const bool has_mask = context.output_count() > 1;
  if (ratio == 0) {
    CopyRun(data, 0, context.output(), 0, count);
    for (int64_t i = 0; has_mask && i < count; ++i)
      StoreNumber(context.output(1), i, 1);
    return absl::OkStatus();
  }
  Draws draws(StreamOf(context, context.attrs<RandomAttributes>()));
  for (int64_t i = 0; i < count; ++i) {
    const double kept = draws.Next() >= ratio ? 1 : 0;
    Store(context.output(), i, Load<double>(data, i) * kept / (1 - ratio));
    if (has_mask) StoreNumber(context.output(1), i, kept);
  }
  return absl::OkStatus();
}

absl::Status SupportsDropout(const NodeView& node) {
  if (node.has_input(dropout::kTraining) &&
      kMinifloatTypes.contains(node.output().dtype))
    return Decline("it does not train on 8-bit floats");
  return absl::OkStatus();
}

// Not normalized. A logit that is not finite has no weight.
std::vector<double> CumulativeWeights(const TensorView& logits, int64_t batch) {
  std::vector<double> row(logits.dims[1]);
  double largest = -INFINITY;
  for (size_t i = 0; i < row.size(); ++i) {
    row[i] = Load<double>(logits, batch * row.size() + i);
    if (std::isfinite(row[i])) largest = std::max(largest, row[i]);
  }
  double sum = 0;
  for (double& element : row) {
    if (std::isfinite(element)) sum += std::exp(element - largest);
    element = sum;
  }
  return row;
}

absl::Status RunMultinomial(KernelContext& context) {
  const TensorView& logits = context.input(0);
  const TensorView& output = context.output();
  const int64_t samples = output.dims[1];
  Stream& kept = StreamOf(context, context.attrs<RandomAttributes>());
  Stream stream = kept;
  // TensorFlow sets aside this many blocks for one run, however few it uses.
  kept.counter += output.dims[0] * ((samples + 3) / 4 * 4) * 512;

  Block block = {};
  for (int64_t batch = 0; batch < output.dims[0]; ++batch) {
    const std::vector<double> sums = CumulativeWeights(logits, batch);
    for (int64_t i = batch * samples; i < (batch + 1) * samples; ++i) {
      const int64_t word = i % 2 * 2;
      if (word == 0) block = stream.NextPhilox();
      const double point =
          UniformDouble(block[word], block[word + 1]) * sums.back();
      const int64_t drawn =
          std::ranges::upper_bound(sums, point) - sums.begin();
      StoreInteger(output, i, drawn);
    }
  }
  return absl::OkStatus();
}

absl::Status RunRandomBits(KernelContext& context) {
  const bool philox = context.attrs<RandomBitsAttributes>().algorithm ==
                      RandomBitsAttributes::kPhilox;
  const auto state = context.input(0).elements<const uint64_t>();
  Stream stream = {state[0], state[1], state.size() == 3 ? state[2] : state[0]};
  const TensorView& output = context.output(1);
  const size_t step = philox ? sizeof(Block) : sizeof(Block) / 2;
  for (size_t done = 0, size = output.byte_size(); done < size; done += step) {
    const Block block = philox ? stream.NextPhilox() : stream.NextThreefry();
    std::memcpy(output.data + done, block.data(), std::min(step, size - done));
  }
  auto* next_state = context.output(0).as<uint64_t>();
  std::ranges::copy(state, next_state);
  next_state[1] = stream.counter;
  return absl::OkStatus();
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kRandom, RunRandom},
    {OpKind::kMultinomial, RunMultinomial},
    {OpKind::kRandomBits, RunRandomBits},
    {OpKind::kNoise, RunNoise},
    {OpKind::kDropout, RunDropout, SupportsDropout},
};

}  // namespace

std::span<const KernelEntry> RandomKernels() { return kKernels; }

}  // namespace assay::reference
