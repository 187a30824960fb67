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

#include "backends/reference/families.h"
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
Stream& StreamOf(KernelContext& context) {
  auto& stream = context.State<std::optional<Stream>>(
      reinterpret_cast<intptr_t>(&context.node().node()));
  if (stream) return *stream;
  const auto& options = context.attrs<RandomAttributes>();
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

absl::Status RunRandom(KernelContext& context) {
  const bool normal = context.attrs<RandomAttributes>().normal;
  const auto output = context.output().elements<float>();
  Stream& stream = StreamOf(context);
  Block block = {};
  for (size_t i = 0; i < output.size(); ++i) {
    const size_t word = i % block.size();
    if (word == 0) block = stream.NextPhilox();
    output[i] = normal ? Normal(block, word) : UniformFloat(block[word]);
  }
  return absl::OkStatus();
}

// Not normalized. A logit that is not finite has no weight.
std::vector<double> CumulativeWeights(std::span<const float> logits) {
  double largest = -INFINITY;
  for (const float logit : logits) {
    if (std::isfinite(logit)) largest = std::max<double>(largest, logit);
  }
  std::vector<double> sums;
  double sum = 0;
  for (const float logit : logits) {
    if (std::isfinite(logit)) sum += std::exp(logit - largest);
    sums.push_back(sum);
  }
  return sums;
}

absl::Status RunMultinomial(KernelContext& context) {
  const TensorView& logits = context.input(0);
  const TensorView& output = context.output();
  const int64_t classes = logits.dims[1];
  const int64_t samples = output.dims[1];
  Stream stream = StreamOf(context);
  // TensorFlow sets aside this many blocks for one run, however few it uses.
  StreamOf(context).counter += output.dims[0] * ((samples + 3) / 4 * 4) * 512;

  Block block = {};
  for (int64_t batch = 0; batch < output.dims[0]; ++batch) {
    const std::vector<double> sums = CumulativeWeights(
        logits.elements<const float>().subspan(batch * classes, classes));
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
};

}  // namespace

std::span<const KernelEntry> RandomKernels() { return kKernels; }

}  // namespace assay::reference
