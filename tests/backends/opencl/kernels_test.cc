// Each kernel against the reference, on shapes that end in the middle of a
// vector, a block of pixels or a work-group. They are small enough for
// Oclgrind.

#include <gtest/gtest.h>

#include <cmath>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "tests/backends/opencl/device_test.h"
#include "tests/support/run_model.h"

namespace assay::test {
namespace {

constexpr double kFloatTolerance = 1e-5;

// How tensors of one element type are declared.
struct Element {
  bool quantized() const { return std::string(type) != "float32"; }
  // `offset` moves the zero point from the middle of the type.
  std::string Scale(double scale, int offset) const {
    return quantized() ? absl::StrFormat("q(%.9g,%d)", scale, middle + offset)
                       : "";
  }

  const char* type;
  int middle;
};
constexpr Element kFloat = {"float32", 0};
constexpr Element kInt8 = {"int8", 0};
constexpr Element kUint8 = {"uint8", 128};

class KernelTest : public DeviceTest {
 protected:
  // The graph's output is `y`, and its integers must be exact.
  static void Check(const std::string& text, const Element& output) {
    // A float tensor's empty scale leaves a space too many.
    ExpectMatchesReference(
        absl::StrReplaceAll(text, {{"  =", " ="}}) + "\noutput y", OpenCl(),
        output.quantized() ? 0 : kFloatTolerance);
  }

  // In `text`, $T is the type, and $A, $B and $Y are three quantizations.
  static void CheckAs(const Element& element, const std::string& text) {
    Check(absl::StrReplaceAll(text, {{"$T", element.type},
                                     {"$A", element.Scale(0.047, -9)},
                                     {"$B", element.Scale(0.031, 20)},
                                     {"$Y", element.Scale(0.083, 5)}}),
          element);
  }
  static void CheckEachType(const std::string& text) {
    for (const Element& element : {kFloat, kInt8, kUint8})
      CheckAs(element, text);
  }
};

struct LayerForm {
  const char* name;
  Element activations;
  Element weights;
  bool per_channel;
};

struct LayerShape {
  std::string input;
  Extents weights;
  std::string options;
  bool has_bias = true;
};

class LayerTest : public KernelTest,
                  public testing::WithParamInterface<LayerForm> {
 protected:
  static void CheckLayer(const std::string& op, int channel_axis,
                         const LayerShape& shape) {
    constexpr double kInputScale = 0.02;
    const Element& activations = GetParam().activations;
    const int64_t channels = shape.weights[channel_axis];
    // Spreads the sums over the output's range, and lets a few saturate.
    const double output_scale =
        0.015 * std::sqrt(Product(shape.weights) / channels);
    std::string text = absl::StrFormat(
        "input x %s[%s] %s\nconst w %s[%s] %s = random\n", activations.type,
        shape.input, activations.Scale(kInputScale, -7),
        GetParam().weights.type, absl::StrJoin(shape.weights, ","),
        WeightScales(channels, channel_axis));
    if (shape.has_bias) {
      absl::StrAppendFormat(&text, "const b %s[%d] %s = random\n",
                            activations.quantized() ? "int32" : "float32",
                            channels, BiasScales(channels, kInputScale));
    }
    absl::StrAppendFormat(&text, "y %s %s = %s(x, w, %s) %s", activations.type,
                          activations.Scale(output_scale, 11), op,
                          shape.has_bias ? "b" : "_", shape.options);
    Check(text, activations);
  }

 private:
  static std::string Scales(int64_t channels, double factor) {
    std::vector<double> scales(GetParam().per_channel ? channels : 1);
    for (size_t i = 0; i < scales.size(); ++i) {
      scales[i] = factor * (0.006 + 0.001 * (i % 7));
    }
    return absl::StrJoin(scales, "|");
  }
  static std::string WeightScales(int64_t channels, int axis) {
    const Element& weights = GetParam().weights;
    if (!weights.quantized()) return "";
    return absl::StrFormat("q(%s,%d,%d)", Scales(channels, 1),
                           weights.middle == 0 ? 0 : weights.middle + 3, axis);
  }
  static std::string BiasScales(int64_t channels, double input_scale) {
    if (!GetParam().activations.quantized()) return "";
    return absl::StrFormat("q(%s,0,0)", Scales(channels, input_scale));
  }
};

TEST_P(LayerTest, Convolution) {
  std::vector<LayerShape> shapes = {
      {"1,7,5,3", {5, 3, 3, 3}, "stride_h: 2, stride_w: 2"},
      {"2,5,7,8", {12, 1, 1, 8}, "stride_h: 1, stride_w: 1, activation: 1"},
      {"3,4,3,4", {7, 2, 3, 4}, "stride_h: 1, stride_w: 2, padding: 1"},
      {"1,9,8,5",
       {2, 3, 2, 5},
       "stride_h: 2, stride_w: 1, dilation_h: 2, dilation_w: 3, activation: 3"},
      // Nearly all of the window is padding.
      {"1,1,2,1",
       {2, 3, 5, 1},
       "stride_h: 2147483647, stride_w: 1, dilation_h: 1000000000"},
  };
  // Groups of whole vectors, and of broken ones. A hybrid layer with a single
  // scale cannot have groups.
  const bool hybrid =
      GetParam().weights.quantized() && !GetParam().activations.quantized();
  if (!hybrid || GetParam().per_channel) {
    shapes.push_back({"1,3,5,8", {8, 3, 3, 4}, "stride_h: 1, stride_w: 1"});
    shapes.push_back({"2,3,3,6", {15, 2, 2, 2}, "stride_h: 1, stride_w: 1"});
  }
  for (LayerShape shape : shapes) {
    shape.options = absl::StrCat("Conv2d{", shape.options, "}");
    CheckLayer("CONV_2D", 0, shape);
  }
}

TEST_P(LayerTest, DepthwiseConvolution) {
  const LayerShape shapes[] = {
      {"1,6,7,8", {1, 3, 3, 8}, "multiplier: 1, stride_h: 1, stride_w: 1"},
      {"2,5,5,7",
       {1, 3, 2, 7},
       "multiplier: 1, stride_h: 2, stride_w: 3, activation: 3"},
      {"1,7,6,3",
       {1, 2, 3, 9},
       "multiplier: 3, stride_h: 1, stride_w: 1, dilation_h: 3, dilation_w: 2"},
      {"3,4,3,1",
       {1, 4, 3, 10},
       "multiplier: 10, stride_h: 1, stride_w: 1, padding: 1"},
  };
  for (LayerShape shape : shapes) {
    shape.options = absl::StrCat("Depthwise{", shape.options, "}");
    CheckLayer("DEPTHWISE_CONV_2D", 3, shape);
  }
}

TEST_P(LayerTest, FullyConnected) {
  const LayerShape shapes[] = {
      {"1,301", {37, 301}, "FullyConnected{}"},
      {"3,2,5", {2, 5}, "FullyConnected{keep_rank: true}", /*has_bias=*/false},
      {"15,12", {9, 12}, "FullyConnected{asymmetric_inputs: true}"},
      {"17,12", {9, 12}, "FullyConnected{activation: 1}"},
      {"2,9,7", {6, 7}, "FullyConnected{asymmetric_inputs: true}"},
  };
  for (const LayerShape& shape : shapes)
    CheckLayer("FULLY_CONNECTED", 0, shape);
}

INSTANTIATE_TEST_SUITE_P(
    OpenCl, LayerTest,
    testing::Values(LayerForm{"Float", kFloat, kFloat, false},
                    LayerForm{"Int8", kInt8, kInt8, false},
                    LayerForm{"Int8PerChannel", kInt8, kInt8, true},
                    LayerForm{"Uint8", kUint8, kUint8, false},
                    LayerForm{"Hybrid", kFloat, kInt8, false},
                    LayerForm{"HybridPerChannel", kFloat, kInt8, true}),
    [](const auto& info) { return info.param.name; });

TEST_F(KernelTest, HybridRowOfZerosGivesTheBias) {
  CheckAs(kFloat, R"(
    input x float32[2,6]
    const keep float32[2,1] = 0, 1
    const w int8[3,6] q(0.01,0) = random
    const b float32[3] = random
    rows float32 = MUL(x, keep)
    y float32 = FULLY_CONNECTED(rows, w, b) FullyConnected{})");
}

TEST_F(KernelTest, Pooling) {
  const std::pair<const char*, const char*> cases[] = {
      {"2,7,5,6", "window_h: 3, window_w: 2, stride_h: 2, stride_w: 1"},
      {"1,5,9,8",
       "window_h: 5, window_w: 4, stride_h: 1, stride_w: 3, padding: 1, "
       "activation: 3"},
      {"1,3,2,1",
       "window_h: 2000000000, window_w: 7, stride_h: 1, stride_w: 1"},
  };
  for (const char* op : {"AVERAGE_POOL_2D", "MAX_POOL_2D"}) {
    for (const auto& [shape, options] : cases) {
      CheckEachType(absl::StrFormat(
          "input x $T[%s] $A\ny $T $A = %s(x) Pool{%s}", shape, op, options));
    }
  }
}

constexpr std::pair<const char*, const char*> kBroadcasts[] = {
    {"2,3,5,9", "2,3,5,9"}, {"3,7,8", "8"}, {"", "5,3"},
    {"5,1", "1,7"},         {"1", "1,1"},   {"2,1,3,1,2,3", "3,1,2,1,3"},
};

TEST_F(KernelTest, AddSubtractAndMultiplyBroadcast) {
  for (const char* call : {"ADD(a, b) Add{activation: 1}", "SUB(a, b) Sub{}",
                           "MUL(a, b) Mul{activation: 3}"}) {
    for (const auto& [a, b] : kBroadcasts) {
      CheckEachType(absl::StrFormat(
          "input a $T[%s] $A\ninput b $T[%s] $B\ny $T $Y = %s", a, b, call));
    }
  }
}

TEST_F(KernelTest, ConstantOperandOnEitherSide) {
  for (const char* operands : {"x, c", "c, x"}) {
    CheckEachType(absl::StrFormat(
        "input x $T[3,2,5] $A\nconst c $T[2,1] $B = random\ny $T $Y = SUB(%s)",
        operands));
  }
}

TEST_F(KernelTest, ScaledSquaresAndSixteenBits) {
  CheckAs(kInt8,
          "input a $T[3,7] $A\ninput b $T[7] $B\ny $T $Y = "
          "SQUARED_DIFFERENCE(a, b)");
  for (const char* op : {"ADD", "MUL"}) {
    CheckAs(kInt8,
            absl::StrFormat(
                "input a int16[3,7] q(0.003,0)\ninput b int16[7] q(0.0001,0)\n"
                "y int16 q(0.005,0) = %s(a, b)",
                op));
  }
}

TEST_F(KernelTest, PlainIntegerPairs) {
  for (const char* op : {"FLOOR_DIV", "RIGHT_SHIFT", "MINIMUM"}) {
    CheckAs(kInt8, absl::StrFormat("input a int32[7,5]\nconst b int32[5] = -1, "
                                   "3, -7, 40, 2\ny int32 = %s(a, b)",
                                   op));
  }
  CheckAs(kInt8, "input a int32[7]\ny bool = NOT_EQUAL(a, a)");
}

TEST_F(KernelTest, OtherFloatPairs) {
  for (const char* op : {"DIV", "SQUARED_DIFFERENCE", "PRELU", "MAXIMUM",
                         "MINIMUM", "FLOOR_MOD"}) {
    CheckAs(kFloat, absl::StrFormat("input a $T[2,3,7]\ninput b $T[7]\n"
                                    "y $T = %s(a, b)",
                                    op));
  }
  CheckAs(kFloat, "input a $T[3,7]\ninput b $T[3,7]\ny $T = ATAN2(a, b)");
}

TEST_F(KernelTest, SoftmaxOnBothSidesOfTheLongRow) {
  for (const Element& element : {kFloat, kInt8, kUint8}) {
    for (const char* shape : {"3,1", "67,7", "2,8", "2,3,29", "2,511", "2,512",
                              "3,515", "2,1001", "1,4099"}) {
      // The small scale makes a sum of many terms, and the large one cuts off
      // the farthest.
      for (const double scale : {0.004, 0.3}) {
        Check(absl::StrFormat(
                  "input x %s[%s] %s\ny %s %s = SOFTMAX(x) Softmax{beta: 1.5}",
                  element.type, shape, element.Scale(scale, 3), element.type,
                  element.Scale(1.0 / 256, -128)),
              element);
      }
    }
  }
}

TEST_F(KernelTest, SoftmaxOfLargeNegativeValues) {
  for (const int length : {13, 517}) {
    CheckAs(kFloat, absl::StrFormat(R"(
      input x float32[2,%d]
      const far float32[] = 500
      low float32 = SUB(x, far)
      y float32 = SOFTMAX(low) Softmax{beta: 1})",
                                    length));
  }
}

TEST_F(KernelTest, Activations) {
  for (const char* call :
       {"RELU(x)", "RELU6(x)", "RELU_N1_TO_1(x)", "RELU_0_TO_1(x)",
        "HARD_SWISH(x)", "LEAKY_RELU(x) LeakyRelu{alpha: 0.2}", "LOGISTIC(x)",
        "TANH(x)", "RSQRT(x)", "SQUARE(x)"}) {
    CheckAs(kFloat, absl::StrCat("input small $T[3,89]\nconst gain $T[] = 8\n"
                                 "x $T = MUL(small, gain)\ny $T = ",
                                 call));
  }
  for (const Element& element : {kInt8, kUint8}) {
    CheckAs(element, "input x $T[3,89] $A\ny $T $Y = HARD_SWISH(x)");
    CheckAs(element,
            absl::StrFormat("input x $T[3,89] $A\ny $T %s = LOGISTIC(x)",
                            element.Scale(1.0 / 256, -128)));
  }
}

TEST_F(KernelTest, QuantizeFloats) {
  for (const Element& element : {kInt8, kUint8}) {
    CheckAs(element,
            absl::StrFormat("input x float32[5,53]\ny $T %s = QUANTIZE(x)",
                            element.Scale(0.007, -20)));
  }
}

TEST_F(KernelTest, RequantizeAndDequantize) {
  for (const Element& element : {kInt8, kUint8}) {
    CheckAs(element, "input x int8[5,53] q(0.1,-3)\ny $T $Y = QUANTIZE(x)");
    CheckAs(element, "input x $T[5,53] $A\ny float32 = DEQUANTIZE(x)");
  }
}

TEST_F(KernelTest, Concatenation) {
  CheckEachType(R"(
    input a $T[2,3,5] $A
    input b $T[2,3,1] $A
    const c $T[2,3,8] $A = random
    y $T $A = CONCATENATION(a, b, c) Concat{axis: -1})");
  CheckEachType(R"(
    input a $T[3,2,3] $A
    input empty $T[3,0,3] $A
    y $T $A = CONCATENATION(a, empty, a) Concat{axis: 1})");
}

TEST_F(KernelTest, Pad) {
  CheckEachType(R"(
    input x $T[2,3,4,5] $A
    const amounts int32[4,2] = 0, 1, 2, 1, 1, 0, 0, 0
    y $T $A = PAD(x, amounts))");
  CheckEachType(R"(
    input x $T[3,1] $A
    input value $T[1] $A
    const amounts int64[2,2] = 1, 0, 2, 3
    y $T $A = PADV2(x, amounts, value))");
}

TEST_F(KernelTest, L2Pool) {
  CheckAs(kFloat,
          "input x $T[2,5,3,7]\ny $T = L2_POOL_2D(x) Pool{window_h: 3, "
          "window_w: 2, stride_h: 2, stride_w: 1}");
}

TEST_F(KernelTest, Movement) {
  for (const char* call :
       {"MIRROR_PAD(x, amounts) MirrorPad{mode: 1}", "SLICE(x, begins, sizes)",
        "STRIDED_SLICE(x, begins, sizes, sizes) StridedSlice{end_mask: 15}",
        "REVERSE_V2(x, axis)", "PACK(x, x) Pack{count: 2, axis: 4}",
        "GATHER(x, picks) Gather{axis: 2, batch_dims: 1}",
        "SELECT(rows, x, other)", "SPACE_TO_BATCH_ND(x, blocks, margins)",
        "BATCH_TO_SPACE_ND(x, blocks, margins)"}) {
    CheckAs(kInt8, absl::StrCat(R"(
      input x $T[6,3,4,5] $A
      const other $T[6,3,4,5] $A = random
      const rows bool[6] = 1, 0, 0, 1, 1, 0
      const amounts int32[4,2] = 0, 0, 3, 1, 0, 2, 1, 5
      const begins int32[4] = 1, 0, 2, 1
      const sizes int32[4] = 2, -1, 1, 3
      const axis int32[1] = -1
      const picks int32[6,1] = 3, 0, 1, 1, 2, 3
      const blocks int32[2] = 2, 3
      const margins int32[2,2] = 1, 0, 2, 3
      y $T $A = )",
                                call));
  }
}

TEST_F(KernelTest, Resize) {
  for (const char* call :
       {"RESIZE_BILINEAR(x, size) ResizeBilinear{half_pixel: true}",
        "RESIZE_BILINEAR(x, size) ResizeBilinear{align_corners: true}",
        "RESIZE_NEAREST_NEIGHBOR(x, size) ResizeNearest{half_pixel: true}"}) {
    CheckEachType(absl::StrCat(
        "input x $T[2,3,7,5] $A\nconst size int32[2] = 7, 3\ny $T $A = ",
        call));
  }
}

TEST_F(KernelTest, SumsAndMeans) {
  for (const char* op : {"MEAN", "SUM"}) {
    for (const char* axes :
         {"[2] = 1, 2", "[1] = -1", "[3] = 0, 2, 0", "[4] = 0, 1, 2, 3"}) {
      CheckEachType(
          absl::StrFormat("input x $T[2,3,5,7] $A\nconst axes int32%s\n"
                          "y $T $B = %s(x, axes) Reduce{}",
                          axes, op));
    }
  }
}

TEST_F(KernelTest, EmptyInputWithAnOutput) {
  CheckAs(kInt8, R"(
    input x $T[0,3] $A
    const amounts int32[2,2] = 1, 1, 0, 0
    y $T $A = PAD(x, amounts))");
  CheckAs(kInt8, R"(
    input x $T[0,3] $A
    const axes int32[1] = 0
    y $T $B = SUM(x, axes) Reduce{})");
}

}  // namespace
}  // namespace assay::test
