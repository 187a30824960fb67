// The ways of multiplying bytes that depend on the weights' values.

#include <algorithm>
#include <array>
#include <bit>
#include <random>
#include <string>
#include <vector>

#include "backends/cpu/byte_words.h"
#include "tests/backends/cpu/layer_checks.h"
#include "tests/backends/cpu/onnx_checks.h"

namespace assay::cpu {
namespace {

using enum DataType;

constexpr Form kByteForms[] = {Form::kPerChannel, Form::kUint8, Form::kHybrid,
                               Form::kHybridPerChannel};

// As training leaves them: most are near the zero point, and a few are at the
// ends of the range.
std::vector<double> TrainedWeights(int64_t count, int zero_point, int least,
                                   int most) {
  std::mt19937 random(count);
  std::vector<double> values(count);
  for (double& value : values) {
    const int near = zero_point + static_cast<int>(random() % 101) - 50;
    const int far = random() % 2 == 0 ? least : most;
    value = random() % 200 == 0 ? far : std::clamp(near, least, most);
  }
  return values;
}

class TrainedLayersTest : public LayerChecks {
  std::string WeightValues(Form form, int64_t count, int zero_point) override {
    return absl::StrJoin(form == Form::kUint8
                             ? TrainedWeights(count, zero_point, 0, 255)
                             : TrainedWeights(count, 0, -127, 127),
                         ",");
  }
};

TEST_P(TrainedLayersTest, Convolution) {
  for (const Form form : kByteForms) {
    for (int i = 0; i < 12; ++i) {
      const int groups = i % 4 == 0 && form != Form::kHybrid ? 3 : 1;
      Convolution c = RandomWindow(groups * (2 + Channels() / 2 / groups),
                                   groups * (1 + Channels() / 2));
      c.groups = groups;
      CheckConvolution(form, c);
    }
  }
}

TEST_P(TrainedLayersTest, OnePixel) {
  for (const Form form : kByteForms) {
    CheckConvolution(form,
                     {.input = {1, 3, 3, 11}, .outputs = 300, .valid = true});
  }
}

TEST_P(TrainedLayersTest, TransposeConvolution) {
  for (const Form form : {Form::kPerChannel, Form::kUint8}) {
    CheckLayer(form, {"TRANSPOSE_CONV",
                      "TransposeConv{stride_h: 2, stride_w: 2,",
                      {1, 5, 7, 21},
                      {19, 3, 3, 21},
                      0,
                      {1, 10, 14, 19}});
  }
}

TEST_P(TrainedLayersTest, Winograd) {
  for (const Form form : kByteForms) {
    for (int i = 0; i < 6; ++i) {
      CheckConvolution(form, {.input = {Between(1, 2), Between(14, 21),
                                        Between(14, 21), OneOf({15, 16, 33})},
                              .outputs = OneOf({23, 32, 35}),
                              .dilation_h = OneOf({1, 1, 2}),
                              .valid = i % 2 == 0});
    }
  }
  // Threads share the filter, or there are several tiles.
  CheckConvolution(Form::kPerChannel, {.input = {1, 8, 7, 70}, .outputs = 75});
  CheckConvolution(Form::kPerChannel, {.input = {1, 40, 45, 24}, .outputs = 8});
}

class IntegerSumsTest : public OnnxChecks {
 protected:
  // Each channel of the input has the same image of 8 by 8 pixels, and each
  // pair of channels the same 3x3 filter.
  void ExpectExact(int64_t channels, const std::vector<double>& image,
                   double weight, double weight_zero_point) {
    test::Array input = {kUint8, {1, channels, 8, 8}};
    for (int64_t c = 0; c < channels; ++c)
      input.values.insert(input.values.end(), image.begin(), image.end());
    const test::Array weights = {
        kInt8, {32, channels, 3, 3}, std::vector(32 * channels * 9, weight)};
    Expect("ConvInteger",
           {g_.Input(input), g_.Constant(weights), Scalar(0, kUint8),
            Scalar(weight_zero_point, kInt8)},
           {{"pads", Extents{1, 1, 1, 1}}}, 1, 0);
  }
};

TEST_P(IntegerSumsTest, PatchesAreExactOnBothSidesOfTheirLimits) {
  const std::vector<double> full(64, 255);
  // 115 channels of 127 are the most whose sums fit.
  for (const int channels : {115, 116}) ExpectExact(channels, full, 127, 0);
  for (const int channels : {114, 115}) ExpectExact(channels, full, -128, 0);
  // 227 is the largest weight whose points fit.
  std::vector<double> stripes(64);
  for (int i = 0; i < 64; ++i) stripes[i] = (i / 8 + i % 8) % 3 == 0 ? 255 : 0;
  for (const int zero_point : {-100, -101})
    ExpectExact(32, stripes, 127, zero_point);
}

TEST_P(IntegerSumsTest, ZeroPointMayComeWithTheRequest) {
  for (const int64_t taps : {1, 3}) {
    for (const DataType type : {kInt8, kUint8}) {
      const Extents dims = {27, 20, taps, taps};
      Expect("ConvInteger",
             {g_.Random({2, 20, 13, 14}, type),
              g_.Constant(
                  {kInt8, dims, TrainedWeights(Product(dims), 7, -128, 127)}),
              g_.Random({}, type), Scalar(7, kInt8)},
             {{"pads", Extents{1, 2, 0, 1}}}, 1, 0);
    }
  }
}

TEST(ByteWordsTest, ExactPartsAddUpAndNeverSaturate) {
  std::mt19937 random(5);
  for (const int most : {70, 90, 128, 255}) {
    std::vector<WeightLanes> whole(400);
    for (WeightLanes& lanes : whole) {
      for (int16_t& weight : lanes)
        weight = static_cast<int16_t>(random() % (2 * most + 1) - most);
    }
    std::vector<WeightLanes> run = whole;
    std::vector<Spill> parts;
    TakeOutSpills(run, 0, parts);
    for (int32_t k = 0; k < std::ssize(run); k += kWordBytes)
      parts.push_back({0, k, AsQuads(&run[k])});
    std::vector<WeightLanes> sum(whole.size());
    for (const Spill& part : parts) {
      for (int i = 0; i < kSpillColumns; ++i) {
        const auto quad = std::bit_cast<std::array<int8_t, 4>>(part.weights[i]);
        for (int k = 0; k < 4; ++k) {
          ASSERT_LE(255 * std::abs(quad[k] + quad[k ^ 1]), INT16_MAX);
          sum.at(part.first_byte + k)[i] += quad[k];
        }
      }
    }
    EXPECT_EQ(sum, whole);
  }
}

TEST(ByteWordsTest, Avx2TakesQuadsUnlessManyWeightsSpill) {
  std::vector<int8_t> values(8 * 48, 64);
  const Weights weights = {.dtype = kInt8,
                           .data = reinterpret_cast<std::byte*>(values.data()),
                           .outputs = 8,
                           .channels = 48,
                           .output_stride = 48};
  // Each three pairs in a row take one spill.
  std::fill_n(values.begin(), 24, 65);
  EXPECT_EQ(FastestWord(weights, Target::kAvx2), Word::kQuad);
  values.back() = 65;
  EXPECT_EQ(FastestWord(weights, Target::kAvx2), Word::kPair);
}

INSTANTIATE_TEST_SUITE_P(Cpu, TrainedLayersTest,
                         testing::ValuesIn(SupportedTargets()), NameOfTarget);
INSTANTIATE_TEST_SUITE_P(Cpu, IntegerSumsTest,
                         testing::ValuesIn(SupportedTargets()), NameOfTarget);

}  // namespace
}  // namespace assay::cpu
