#include <array>
#include <cmath>
#include <limits>
#include <string>
#include <utility>

#include "tests/backends/cpu/target_test.h"

namespace assay::cpu {
namespace {

using absl::StrFormat;

constexpr const char* kTypes[] = {"float32", "int8", "uint8"};

class OperatorsTest : public TargetTest {
 protected:
  std::pair<std::string, std::string> BroadcastShapes(int kind) {
    const int channels = Channels();
    const std::string whole = StrFormat("2,3,5,%d", channels);
    const std::pair<std::string, std::string> shapes[] = {
        {whole, whole},
        {whole, StrFormat("%d", channels)},
        {"1", whole},
        {whole, "2,3,5,1"},
        {StrFormat("2,1,1,%d", channels), whole},
        {StrFormat("2,1,5,%d", channels), "3,1,1"},
        {"50001", "50001"},
        {"7,131,67", "7,1,67"}};
    return shapes[kind];
  }
  static constexpr int kBroadcastKinds = 8;

  void CheckUnary(const std::string& type, const std::string& from,
                  const std::string& to, const std::string& op,
                  const std::string& options = "") {
    for (const int count : {1, 7, 64, 1001}) {
      Check(type, StrFormat("input x %s\ny %s = %s(x) %s\noutput y",
                            absl::StrReplaceAll(
                                from, {{"[]", StrFormat("[3,%d]", count)}}),
                            to, op, options));
    }
  }
};

TEST_P(OperatorsTest, Pooling) {
  for (const char* type : kTypes) {
    for (int i = 0; i < 30; ++i) {
      const std::string scale = Scale(type, 0.05);
      const int height = Between(1, 6);
      const int width = Between(1, 6);
      Check(type, StrFormat(R"(input x %s[2,%d,%d,%d] %s
          y %s %s = %s(x) Pool{padding: %d, stride_h: %d, stride_w: %d, window_h: %d, window_w: %d, activation: %d}
          output y)",
                            type, height + Between(0, 9), width + Between(0, 9),
                            Channels(), scale, type, scale,
                            i % 2 == 0 ? "MAX_POOL_2D" : "AVERAGE_POOL_2D",
                            Between(0, 1), Between(1, 3), Between(1, 3), height,
                            width, OneOf({0, 0, 3})));
    }
  }
}

TEST_P(OperatorsTest, FloatArithmetic) {
  for (const char* op :
       {"ADD(a, b) Add{activation: 1}", "SUB(a, b)", "MUL(a, b)",
        "DIV(a, b) Div{activation: 3}", "MAXIMUM(a, b)", "MINIMUM(a, b)",
        "SQUARED_DIFFERENCE(a, b)"}) {
    for (int kind = 0; kind < kBroadcastKinds; ++kind) {
      const auto [a, b] = BroadcastShapes(kind);
      Check("float32", StrFormat("input a float32[%s]\ninput b float32[%s]\ny "
                                 "float32 = %s\noutput y",
                                 a, b, op));
    }
  }
  Check("float32",
        "input a float32[1,4,5,9]\nconst b float32[1,1,9] = random\ny float32 "
        "= PRELU(a, b)\noutput y");
}

TEST_P(OperatorsTest, QuantizedArithmetic) {
  for (const char* type : {"int8", "uint8"}) {
    for (const char* op : {"ADD(a, b)", "ADD(b, a) Add{activation: 1}",
                           "SUB(a, b)", "SUB(b, a)", "MUL(a, b)"}) {
      const auto check = [&](const std::string& a, const char* lifetime,
                             const std::string& b, const char* value) {
        Check(
            type,
            StrFormat(
                "input a %s[%s] %s\n%s b %s[%s] %s %s\ny %s %s = %s\noutput y",
                type, a, Scale(type, 0.02), lifetime, type, b,
                Scale(type, OneOf({0.02, 0.001})), value, type,
                Scale(type, 0.04), op));
      };
      for (int kind = 0; kind < kBroadcastKinds; ++kind) {
        const auto [a, b] = BroadcastShapes(kind);
        check(a, "input", b, "");
      }
      check("3,701", "const", "1", "= random");
    }
  }
}

TEST_P(OperatorsTest, OtherQuantizedArithmetic) {
  for (int kind = 0; kind < kBroadcastKinds; ++kind) {
    const auto [a, b] = BroadcastShapes(kind);
    Check("int16",
          StrFormat("input a int16[%s] q(0.001,0)\ninput b int16[%s] "
                    "q(0.0003,0)\ny int16 q(0.0011,0) = %s(a, b)\noutput y",
                    a, b, std::array{"ADD", "SUB", "MUL"}[kind % 3]));
    Check(
        "int8",
        StrFormat("input a int8[%s] q(0.02,3)\ninput b int8[%s] q(0.03,-9)\ny "
                  "int8 q(0.1,-128) = SQUARED_DIFFERENCE(a, b)\noutput y",
                  a, b));
  }
  for (const char* type : {"int8", "uint8"}) {
    Check(type, StrFormat("input a %s[1,4,5,19] %s\nconst b %s[1,1,19] %s = "
                          "random\ny %s %s = PRELU(a, b)\noutput y",
                          type, Scale(type, 0.02), type, Scale(type, 0.004),
                          type, Scale(type, 0.02)));
  }
}

TEST_P(OperatorsTest, QuantizedSumsThatFallOnHalves) {
  Check("int8", R"(input a int8[5000] q(0.5,1)
                   input b int8[5000] q(0.25,-2)
                   y int8 q(1,3) = ADD(a, b)
                   output y)");
}

// The kernels estimate in float, and recompute what falls near a half.
TEST_P(OperatorsTest, QuantizedArithmeticIsExactForEachPairOfBytes) {
  test::Array a = {DataType::kInt8, {256, 256}};
  test::Array b = a;
  for (int i = 0; i < 256 * 256; ++i) {
    a.values.push_back((i >> 8) - 128);
    b.values.push_back(i % 256 - 128);
  }
  for (int i = 0; i < 36; ++i) {
    const auto scale = [&](double about) {
      return i < 9 ? StrFormat("q(%g,%d)", OneOf({0.5, 0.25, 0.125}), i - 4)
                   : Scale("int8", about * OneOf({1., 1., 0.05, 20.}));
    };
    const std::string text = StrFormat(
        "input a int8[256,256] %s\ninput b int8[256,256] %s\n"
        "y int8 %s = %s(a, b)\noutput y",
        scale(0.02), scale(0.02), scale(0.04),
        std::array{"ADD", "SUB", "MUL"}[i % 3]);
    SCOPED_TRACE(text);
    const auto model = test::ModelFromText(text);
    ASSERT_TRUE(model.ok()) << model.status();
    test::ExpectMatchesReference(*model, {a, b}, MakeCpuBackend(GetParam()), 0);
  }
}

TEST_P(OperatorsTest, FloatFunctions) {
  for (const char* op :
       {"RELU", "RELU6", "RELU_N1_TO_1", "RELU_0_TO_1", "HARD_SWISH",
        "LOGISTIC", "TANH", "EXP", "ABS", "NEG", "SQUARE"}) {
    CheckUnary("float32", "float32[]", "float32", op);
  }
  CheckUnary("float32", "float32[]", "float32", "LEAKY_RELU",
             "LeakyRelu{alpha: 0.2}");
  CheckUnary("float32", "float32[]", "float32", "GELU",
             "Gelu{approximate: true}");
}

TEST_P(OperatorsTest, FloatFunctionsOfExtremeValues) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const test::Array input = {DataType::kFloat32,
                             {11},
                             {-kInfinity, -1e30, -200, -20, 0, 1e-6, 20, 88,
                              200, kInfinity, std::nan("")}};
  for (const char* op :
       {"RELU", "RELU6", "LOGISTIC", "TANH", "EXP", "SQRT", "RSQRT"}) {
    SCOPED_TRACE(op);
    const auto model = test::ModelFromText(
        StrFormat("input x float32[11]\ny float32 = %s(x)\noutput y", op));
    ASSERT_TRUE(model.ok()) << model.status();
    const auto want = test::RunModel(*model, {input});
    const auto got =
        test::RunModel(*model, {input}, {MakeCpuBackend(GetParam())});
    ASSERT_TRUE(want.ok() && got.ok());
    for (size_t i = 0; i < input.values.size(); ++i) {
      const double a = got->outputs[0].values[i];
      const double b = want->outputs[0].values[i];
      EXPECT_TRUE(std::isfinite(b)
                      ? std::abs(a - b) <= kFloatTolerance * std::abs(b)
                      : a == b || (std::isnan(a) && std::isnan(b)))
          << input.values[i] << " gives " << a << ", not " << b;
    }
  }
}

TEST_P(OperatorsTest, QuantizedFunctions) {
  CheckUnary("int8", "int8[] q(0.05,3)", "int8 q(0.00390625,-128)", "LOGISTIC");
  CheckUnary("uint8", "uint8[] q(0.05,100)", "uint8 q(0.03,20)", "HARD_SWISH");
}

TEST_P(OperatorsTest, Conversions) {
  for (const std::string type : {"int8", "uint8"}) {
    CheckUnary(type, "float32[]", type + " " + Scale(type, 0.006), "QUANTIZE");
    CheckUnary(type, "int8[] q(0.02,5)", type + " " + Scale(type, 0.03),
               "QUANTIZE");
    CheckUnary(type, type + "[] " + Scale(type, 0.1), "float32", "DEQUANTIZE");
    Check(type, StrFormat(R"(input x float32[99]
                             const gain float32[] = 600
                             wide float32 = MUL(x, gain)
                             y %s = CAST(wide)
                             output y)",
                          type));
  }
}

TEST_P(OperatorsTest, Softmax) {
  CheckUnary("float32", "float32[]", "float32", "SOFTMAX", "Softmax{beta: 7}");
  for (const char* options : {"Softmax{beta: 1}", "Softmax{beta: 0.1}"}) {
    CheckUnary("int8", "int8[] q(0.1,3)", "int8 q(0.00390625,-128)", "SOFTMAX",
               options);
    CheckUnary("uint8", "uint8[] q(0.3,90)", "uint8 q(0.00390625,0)", "SOFTMAX",
               options);
  }
}

TEST_P(OperatorsTest, UnitLength) {
  CheckUnary("float32", "float32[]", "float32", "L2_NORMALIZATION");
}

TEST_P(OperatorsTest, SumsAndMeans) {
  for (const char* type : kTypes) {
    for (const char* axes : {"1, 2", "-1, 3", "0, 1", "2, 2", "3, 2"}) {
      for (const auto& [op, scale] :
           {std::pair("MEAN", 0.01), std::pair("SUM", 0.5)}) {
        Check(type,
              StrFormat(R"(input x %s[2,%d,%d,%d] %s
                                 const axes int32[2] = %s
                                 y %s %s = %s(x, axes) Reduce{keep_dims: true}
                                 output y)",
                        type, Between(1, 7), Between(1, 7), Channels(),
                        Scale(type, 0.02), axes, type, Scale(type, scale), op));
      }
    }
  }
}

TEST_P(OperatorsTest, Resize) {
  for (const char* type : kTypes) {
    for (int i = 0; i < 18; ++i) {
      const std::string scale = Scale(type, 0.05);
      Check(
          type,
          StrFormat(
              R"(input x %s[2,%d,%d,%d] %s
          const size int32[2] = %d, %d
          y %s %s = %s{%s}
          output y)",
              type, Between(1, 7), Between(1, 23), i % 4 == 0 ? 3 : Channels(),
              scale, Between(1, 12), Between(1, 30), type, scale,
              i % 2 == 0 ? "RESIZE_BILINEAR(x, size) ResizeBilinear"
                         : "RESIZE_NEAREST_NEIGHBOR(x, size) ResizeNearest",
              OneOf({"", "align_corners: true", "half_pixel: true"})));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Cpu, OperatorsTest,
                         testing::ValuesIn(SupportedTargets()), NameOfTarget);

}  // namespace
}  // namespace assay::cpu
