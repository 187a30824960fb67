// The forms that only ONNX has, each against the reference.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <string>
#include <string_view>

#include "tests/backends/cpu/onnx_checks.h"

namespace assay::cpu {
namespace {

using enum DataType;

class OnnxOperatorsTest : public OnnxChecks {
 protected:
  Extents BroadcastingTo(Extents dims) {
    for (int64_t& extent : dims) extent = OneOf<int64_t>({extent, 1});
    return {dims.begin() + Between(0, 1), dims.end()};
  }
  DataType AnyWidth() {
    return OneOf({kUint8, kFloat16, kFloat32, kFloat32, kInt64});
  }
};

TEST_P(OnnxOperatorsTest, Transposes) {
  for (int i = 0; i < 60; ++i) {
    Extents dims = Dims(Between(2, 5));
    dims[0] = Channels();
    Extents order(dims.size());
    std::iota(order.begin(), order.end(), 0);
    for (int64_t& axis : order)
      std::swap(axis, order[Between(0, std::ssize(order) - 1)]);
    Expect("Transpose", {g_.Random(dims, AnyWidth())}, {{"perm", order}}, 1, 0);
  }
  for (const DataType type : {kFloat32, kUint8})
    Expect("Transpose", {g_.Random({301, 203}, type)}, {}, 1, 0);
}

TEST_P(OnnxOperatorsTest, Movement) {
  for (int i = 0; i < 24; ++i) {
    const Extents dims = i == 0 ? Extents{90, 7, 301} : Dims(3);
    const DataType type = AnyWidth();
    const int axis = Between(0, 2);
    Extents other = dims;
    other[axis] = Between(1, 9);
    Extents pads(6);
    for (int64_t& amount : pads) amount = Between(0, 5);
    const auto x = [&] { return g_.Random(dims, type); };
    Expect("Concat", {x(), g_.Random(other, type), x()}, {{"axis", axis}}, 1,
           0);
    Expect("Split", {x(), g_.Integers({1, dims[axis] - 1})}, {{"axis", axis}},
           2, 0);
    Expect("Pad", {x(), g_.Integers(pads), g_.Random({}, type)},
           {{"mode", OneOf({"constant", "edge", "wrap"})}}, 1, 0);
    Expect("Slice",
           {x(), g_.Integers({-1, 0}), g_.Integers({-1000, 1000}),
            g_.Integers({axis, (axis + 1) % 3}),
            g_.Integers({-Between(1, 2), Between(1, 3)})},
           {}, 1, 0);
    Expect("Expand", {g_.Random(BroadcastingTo(dims), type), g_.Integers(dims)},
           {}, 1, 0);
    Expect("Tile", {x(), g_.Integers({2, 1, 3})}, {}, 1, 0);
    Expect("DepthToSpace", {g_.Random({2, 8, 3, Channels()}, type)},
           {{"blocksize", 2}, {"mode", OneOf({"DCR", "CRD"})}}, 1, 0);
    Expect("Gather", {x(), Spread({2, 5}, -dims[axis], dims[axis] - 1, kInt32)},
           {{"axis", axis}}, 1, 0);
    Expect("GatherND", {x(), Spread({5, 1}, 0, dims[0] - 1, kInt64)}, {}, 1, 0);
    Expect("ScatterND",
           {x(), g_.Constant({kInt64, {1, 2}, {-1, 0}}),
            g_.Random({1, dims[2]}, type)},
           {}, 1, 0);
  }
}

TEST_P(OnnxOperatorsTest, FunctionsOfOneElement) {
  for (const char* op : {"Elu",         "Selu",     "ThresholdedRelu",
                         "HardSigmoid", "Sigmoid",  "Tanh",
                         "Erf",         "Gelu",     "Softplus",
                         "Mish",        "Softsign", "Log",
                         "Sin",         "Cos",      "Atan",
                         "Reciprocal",  "Floor",    "Ceil",
                         "Round",       "Sign",     "IsNaN",
                         "IsInf"}) {
    for (const double reach : {1e-3, 1.0, 12.0, 3000.0})
      Expect(op, {Spread({3, Channels()}, -reach, reach)}, {}, 1, 2e-6);
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    Expect(op,
           {g_.Input(
               {kFloat32, {5}, {-kInfinity, 0, 2, kInfinity, std::nan("")}})});
  }
  for (const double exponent : {2.0, 3.0, 0.5, 0.3, -1.5, 7.0, 0.0}) {
    Expect("Pow", {Spread({Channels()}, 0.01, 9), Scalar(exponent)});
    Expect("Pow", {g_.Input({kFloat32, {3}, {0, 2, OneOf({-3.0, 3.0})}}),
                   Scalar(exponent)});
  }
  Expect("Pow",
         {Spread({3, 21}, -1, 9), g_.Node("Round", {Spread({21}, -3, 3)})});
  Expect("Round",
         {g_.Input({kFloat32, {6}, {-2.5, -0.5, 0.5, 1.5, 8388609, 3e9}})}, {},
         1, 0);
  Expect("Clip", {g_.Random({77}), Spread({}, -0.5, -0.4), Scalar(0.3)});
  Expect("Clip", {g_.Random({77}), "", g_.Random({})});
}

TEST_P(OnnxOperatorsTest, SignedIntegers) {
  for (const DataType type : {kInt32, kInt64}) {
    const double least = static_cast<double>(RangeOf(type).min);
    const auto column = [&] {
      return g_.Input({type, {9, 1}, {least, -14, -7, -1, 0, 1, 6, 7, 15}});
    };
    const auto divisors = [&](double last) {
      return g_.Input({type, {6}, {least, -7, -1, 1, 2, last}});
    };
    for (const char* op : {"Abs", "Neg", "Sign"})
      Expect(op, {column()}, {}, 1, 0);
    Expect("Clip", {column(), Scalar(-7, type), g_.Input({type, {}, {6}})}, {},
           1, 0);
    Expect("Clip", {column(), "", Scalar(0, type)}, {}, 1, 0);
    Expect("Div", {column(), divisors(7)}, {}, 1, 0);
    for (const int truncates : {0, 1})
      Expect("Mod", {column(), divisors(7)}, {{"fmod", truncates}}, 1, 0);
    for (const char* op : {"Div", "Mod"})
      ExpectFault(op, {column(), divisors(0)});
  }
  Check("int32", R"(input x int32[40,1]
                    const divisors int32[5] = -7,-1,1,2,300
                    y int32 = FLOOR_DIV(x, divisors)
                    output y)");
}

TEST_P(OnnxOperatorsTest, IntegerReductions) {
  for (int i = 0; i < 48; ++i) {
    Extents axes = {Between(0, 3)};
    if (i % 2 == 0) axes.push_back((axes[0] + Between(1, 3)) % 4 - 4);
    Extents dims = Dims(4);
    if (i < 6) dims[axes[0]] = 0;
    const char* op = std::array{"ReduceSum", "ReduceMax", "ReduceMin"}[i % 3];
    const DataType type = i % 3 == 0 ? OneOf({kInt32, kInt64})
                                     : OneOf({kInt8, kUint8, kInt32, kInt64});
    Expect(op, {g_.Random(dims, type), g_.Integers(axes)}, {}, 1, 0);
  }
  for (const char* op : {"REDUCE_ANY", "REDUCE_ALL"}) {
    Check("bool", absl::StrFormat(R"(input x bool[2,19,2,3]
                                     const axes int32[2] = 0,2
                                     y bool = %s(x, axes)
                                     output y)",
                                  op));
  }
}

TEST_P(OnnxOperatorsTest, Broadcasts) {
  for (int i = 0; i < 24; ++i) {
    const Extents dims = i % 6 == 0 ? Extents{3, 150, Between(2, 33)}
                         : i == 1   ? Extents{2, 9, 1500}
                                    : Dims(3);
    const DataType type = OneOf({kFloat32, kInt32, kInt64, kInt8});
    const auto any = [&](DataType dtype) {
      return g_.Random(BroadcastingTo(dims), dtype);
    };
    Expect(OneOf({"Add", "Sub", "Mul"}), {g_.Random(dims, type), any(type)}, {},
           1, 0);
    Expect("Mul", {g_.Random({dims.back()}), g_.Random(dims)}, {}, 1, 0);
    Expect(OneOf({"Equal", "Less", "LessOrEqual", "Greater", "GreaterOrEqual"}),
           {any(type), any(type)}, {}, 1, 0);
    Expect(OneOf({"And", "Or", "Xor"}), {any(kBool), any(kBool)}, {}, 1, 0);
    Expect("Where", {any(kBool), any(type), any(type)}, {}, 1, 0);
    Expect(OneOf({"Max", "Min"}), {any(type), any(type), any(type)}, {}, 1, 0);
    Expect("Sum", {any(kFloat32), any(kFloat32), any(kFloat32)});
  }
}

TEST_P(OnnxOperatorsTest, Conversions) {
  constexpr int kToFloat = 1, kToUint8 = 2, kToInt8 = 3, kToInt32 = 6,
                kToInt64 = 7, kToBool = 9, kToHalf = 10;
  for (const int to : {kToFloat, kToInt32, kToInt64, kToBool}) {
    for (const DataType from : {kBool, kInt8, kUint8, kInt32, kInt64})
      Expect("Cast", {g_.Random({Channels()}, from)}, {{"to", to}}, 1, 0);
    Expect("Cast",
           {g_.Input({kFloat32, {5}, {-1e30, -2.7, 0, 3e9, std::nan("")}})},
           {{"to", to}}, 1, 0);
  }
  for (const int to : {kToUint8, kToInt8}) {
    Expect("Cast", {Spread({99}, -300, 300)}, {{"to", to}}, 1, 0);
    Expect("Cast",
           {g_.Input({kFloat32, {4}, {-1e30, -0.7, 3e9, std::nan("")}})},
           {{"to", to}}, 1, 0);
  }
  Expect("Cast", {Spread({99}, -7e4, 7e4)}, {{"to", kToHalf}}, 1, 0);
  Expect("Cast", {g_.Random({99}, kFloat16)}, {{"to", kToFloat}}, 1, 0);
  for (const DataType type : {kInt8, kUint8, kInt16, kUint16}) {
    Expect("QuantizeLinear",
           {g_.Random({3, Channels()}), Scalar(0.005), Scalar(7, type)}, {}, 1,
           0);
    Expect("QuantizeLinear",
           {g_.Input({kFloat32, {4}, {0.25, 0.75, -1.25, 1e9}}), Scalar(0.5),
            Scalar(7, type)},
           {}, 1, 0);
    Expect("DequantizeLinear",
           {g_.Random({3, Channels()}, type), Spread({}, 0.1, 1),
            g_.Random({}, type)},
           {}, 1, 0);
    Expect("DynamicQuantizeLinear", {Spread({3, Channels()}, -1, 3)}, {}, 3, 0);
  }
}

TEST_P(OnnxOperatorsTest, Reductions) {
  for (int i = 0; i < 60; ++i) {
    Extents axes = {Between(0, 3)};
    if (i % 2 == 0) axes.push_back((axes[0] + Between(1, 3)) % 4 - 4);
    Expect(OneOf({"ReduceSum", "ReduceMean", "ReduceMax", "ReduceMin",
                  "ReduceSumSquare", "ReduceL2"}),
           {Spread(Dims(4), -1, 2), g_.Integers(axes)},
           {{"keepdims", Between(0, 1)}});
    // Rounding makes ties.
    Expect(OneOf({"ArgMax", "ArgMin"}),
           {g_.Node("Floor", {Spread(Dims(3), -9, 9)})},
           {{"axis", Between(-1, 1)}}, 1, 0);
    Expect(OneOf({"ArgMax", "ArgMin"}),
           {g_.Random(i < 9 ? Extents{70, 40, 21} : Dims(3),
                      OneOf({kInt8, kUint8}))},
           {{"axis", Between(-1, 1)}}, 1, 0);
    // Some lines are all zeros.
    Expect("LpNormalization", {g_.Node("Floor", {Spread(Dims(3), -0.5, 2)})},
           {{"axis", Between(-1, 1)}});
    Expect(OneOf({"Softmax", "LogSoftmax"}), {Spread(Dims(3), -9, 9)},
           {{"axis", Between(0, 2)}});
  }
  Expect("Softmax", {g_.Random({77, 2})});
  Expect("ReduceMean", {g_.Random({3, 0, 2}), g_.Integers({1})});
}

TEST_P(OnnxOperatorsTest, Normalizations) {
  for (int i = 0; i < 12; ++i) {
    const int64_t c = Channels() + 1;
    const int64_t plane = i == 0 ? 20000 / c * c + 1 : Channels() + 2;
    const auto x = [&](const Extents& dims) { return Spread(dims, 1, 3); };
    Expect("LayerNormalization",
           {x({5, plane}), g_.Random({plane}), g_.Weights({plane})});
    Expect("LRN", {x({2, c, OneOf({1, 5}), OneOf({1, 7})})},
           {{"size", Between(3, 6)}, {"alpha", 0.5F}});
    Expect("RMSNormalization", {x({2, 3, c}), g_.Weights({3, c})},
           {{"axis", 1}});
    Expect("InstanceNormalization",
           {x({2, 3, plane}), g_.Weights({3}), g_.Weights({3})});
    Expect("GroupNormalization",
           {x({2, 6, plane}), g_.Weights({6}), g_.Weights({6})},
           {{"num_groups", 2}});
    Expect(
        "BatchNormalization",
        {x({2, c, OneOf({1, 7, 40})}), g_.Weights({c}), g_.Weights({c}),
         g_.Weights({c}), g_.Constant({kFloat32, {c}, std::vector(c, 0.7)})});
  }
}

TEST_P(OnnxOperatorsTest, ProductsWithVectors) {
  for (int i = 0; i < 8; ++i) {
    const int64_t depth = Channels();
    Expect("MatMul", {g_.Random({2, 11, depth}), g_.Random({depth})});
    Expect("MatMul", {g_.Random({depth}), g_.Random({3, depth, Channels()})});
  }
}

TEST_P(OnnxOperatorsTest, Einsum) {
  for (int i = 0; i < 60; ++i) {
    // Of both inputs and of the output. Each letter is in two or three.
    std::array<std::string, 3> terms;
    std::array<Extents, 3> dims;
    for (const char letter : std::string_view("abcde").substr(i % 4)) {
      const int64_t extent = OneOf({1, 2, 3, 5, letter == 'e' ? 35 : 9});
      const int left_out = Between(0, 3);
      for (int tensor = 0; tensor < 3; ++tensor) {
        if (tensor == left_out) continue;
        const int at = Between(0, std::ssize(terms[tensor]));
        const bool broadcasts = left_out == 3 && tensor == i % 5;
        terms[tensor].insert(at, 1, letter);
        dims[tensor].insert(dims[tensor].begin() + at, broadcasts ? 1 : extent);
      }
    }
    Expect("Einsum", {g_.Random(dims[0]), g_.Random(dims[1])},
           {{"equation", terms[0] + "," + terms[1] + "->" + terms[2]}});
  }
  Expect("Einsum", {g_.Random({2, 1, 4, 5}), g_.Weights({3, 6, 5})},
         {{"equation", "...ik,...jk->...ij"}});
  Expect("Einsum", {g_.Random({0, 3}), g_.Random({2, 0})},
         {{"equation", "ki,jk->ji"}});
}

TEST_P(OnnxOperatorsTest, ConvolutionWithAComputedFilter) {
  for (int i = 0; i < 16; ++i) {
    const int64_t taps = OneOf({1, 3, 5});
    const int groups = OneOf({1, 1, 3, 17});
    const int64_t channels = i % 3 == 0 ? 1 : Channels();
    const int64_t outputs = groups * (i % 3 == 0 ? 1 : OneOf({1, 4, 19}));
    Expect("Conv",
           {g_.Random({2, groups * channels, 9, 7}),
            g_.Random({outputs, channels, taps, taps}),
            i % 2 == 0 ? "" : g_.Random({outputs})},
           {{"pads", Extents{1, 0, 2, 1}}, {"group", groups}});
  }
}

TEST_P(OnnxOperatorsTest, DepthwiseTransposedConvolution) {
  for (int i = 0; i < 32; ++i) {
    const int channels = Channels() + 1;
    Extents input = {Between(1, 2), channels};
    Extents filter = {channels, 1};
    Extents strides;
    Extents beyond;
    Extents pads;
    for (int axis = i % 3 == 0 ? 1 : 0; axis < 2; ++axis) {
      input.push_back(i == 1 ? 40 : Between(3, 9));
      filter.push_back(Between(1, 8));
      strides.push_back(Between(1, 4));
      beyond.push_back(Between(0, strides.back() - 1));
      pads.insert(pads.end(), {Between(0, 1), Between(0, 1)});
    }
    const std::string y = g_.Node("ConvTranspose",
                                  {g_.Random(input), g_.Weights(filter),
                                   i % 2 == 0 ? "" : g_.Weights({channels})},
                                  {{"group", channels},
                                   {"strides", strides},
                                   {"pads", pads},
                                   {"output_padding", beyond}});
    Expect(OneOf({"Relu", "HardSwish", "Neg"}), {y});
  }
}

TEST_P(OnnxOperatorsTest, IntegerProductsOfComputedMatrices) {
  for (int i = 0; i < 32; ++i) {
    const int64_t depth = i < 2 ? 0 : Channels();
    const DataType a_type = OneOf({kInt8, kUint8});
    const DataType b_type = OneOf({kInt8, kUint8});
    const std::string a =
        g_.Random({2, OneOf({1, 3}), Between(1, 30), depth}, a_type);
    const std::string b = g_.Random({OneOf({1, 3}), depth, Channels()}, b_type);
    const auto zero_point = [&](DataType type) {
      return i % 3 == 0 ? Scalar(Between(0, 127), type) : g_.Random({}, type);
    };
    if (i % 2 == 0) {
      Expect("MatMulInteger",
             {a, b, i % 8 == 0 ? "" : zero_point(a_type),
              i % 4 == 0 ? "" : zero_point(b_type)},
             {}, 1, 0);
    } else {
      Expect("QLinearMatMul",
             {a, Scalar(0.02), zero_point(a_type), b, Scalar(0.3),
              zero_point(b_type), Scalar(OneOf({0.004, 3.0, 9.0})),
              Scalar(Between(1, 127), OneOf({kInt8, kUint8}))},
             {}, 1, 0);
    }
  }
}

TEST_P(OnnxOperatorsTest, DilatedConvolutionLeavesOutThePadding) {
  // An infinite weight would make NaN of any padding that it met.
  test::Array filter = test::RandomArray(kFloat32, {20, 32, 3, 3}, 1);
  filter.values[0] = std::numeric_limits<double>::infinity();
  Expect("Conv", {g_.Random({1, 32, 9, 14}), g_.Constant(filter)},
         {{"dilations", Extents{12, 12}}, {"pads", Extents{12, 12, 12, 12}}});
  // With a fused function, and large enough to be cut into bands of rows.
  std::string x = g_.Node("Abs", {g_.Random({1, 32, 700, 48})});
  x = g_.Node("Conv",
              {g_.Node("Conv", {x, g_.Weights({32, 32, 1, 1})}),
               g_.Weights({32, 32, 3, 3})},
              {{"dilations", Extents{2, 50}}, {"pads", Extents{2, 50, 2, 50}}});
  Expect("HardSwish", {x});
}

TEST_P(OnnxOperatorsTest, RunningSums) {
  for (int i = 0; i < 24; ++i) {
    const Extents dims = Dims(3);
    const int axis = Between(0, 2);
    const DataType type = OneOf({kFloat32, kInt32, kInt64});
    Expect("CumSum", {g_.Random(dims, type), Scalar(axis - i % 2 * 3, kInt64)},
           {{"exclusive", Between(0, 1)}, {"reverse", Between(0, 1)}}, 1, 0);
  }
}

TEST_P(OnnxOperatorsTest, Attention) {
  for (int i = 0; i < 32; ++i) {
    const int64_t queries = i == 0 ? 400 : Channels();
    const int64_t keys = Channels();
    const int64_t size = Between(1, 20);
    const int64_t past = i % 4 == 1 ? Between(1, 9) : 0;
    const bool is_flat = i % 2 == 0;
    const auto heads = [&](int64_t count, int64_t length, int64_t width) {
      return g_.Random(is_flat ? Extents{2, length, count * width}
                               : Extents{2, count, length, width});
    };
    OnnxGraph::Names inputs = {
        heads(4, queries, size), heads(2, keys, size), heads(2, keys, 17),
        i % 3 == 0
            ? ""
            : g_.Random({OneOf({1, 2}), OneOf({1, 4}), queries, past + keys},
                        OneOf({kBool, kFloat32}))};
    if (past > 0)
      inputs.insert(inputs.end(), {heads(2, past, size), heads(2, past, 17)});
    OnnxGraph::Attributes attributes = {{"is_causal", Between(0, 1)}};
    if (is_flat) attributes.insert({{"q_num_heads", 4}, {"kv_num_heads", 2}});
    Expect("Attention", inputs, attributes, past > 0 ? 3 : 1);
  }
}

TEST_P(OnnxOperatorsTest, Resize) {
  for (int i = 0; i < 40; ++i) {
    const Extents dims = Dims(4);
    Extents sizes = dims;
    for (int64_t& size : sizes) size = OneOf<int64_t>({size, Between(1, 20)});
    const bool is_linear = i % 2 == 0;
    Expect("Resize",
           {g_.Random(dims, is_linear ? kFloat32 : OneOf({kFloat32, kUint8})),
            "", "", g_.Integers(sizes)},
           {{"mode", is_linear ? "linear" : "nearest"},
            {"coordinate_transformation_mode",
             OneOf({"half_pixel", "align_corners", "asymmetric"})}},
           1, is_linear ? kFloatTolerance : 0);
  }
}

TEST_P(OnnxOperatorsTest, RecurrentLayers) {
  for (int i = 0; i < 36; ++i) {
    const auto [op, gates] =
        OneOf({std::pair("RNN", 1), std::pair("GRU", 3), std::pair("LSTM", 4)});
    const int units = Between(1, 35);
    const int64_t depth = Channels();
    const int64_t batch = Between(1, 9);
    const int64_t steps = Between(1, 14);
    const int64_t directions = Between(1, 2);
    const int batch_major = Between(0, 1);
    OnnxGraph::Attributes attributes = {
        {"hidden_size", units},
        {"layout", batch_major},
        {"direction",
         directions == 2 ? "bidirectional" : OneOf({"forward", "reverse"})}};
    if (gates == 3) attributes["linear_before_reset"] = Between(0, 1);
    OnnxGraph::Names inputs = {
        g_.Random(batch_major == 1 ? Extents{batch, steps, depth}
                                   : Extents{steps, batch, depth}),
        g_.Weights({directions, gates * units, depth}),
        g_.Weights({directions, gates * units, units}),
        i % 4 == 0 ? "" : g_.Weights({directions, 2 * gates * units}),
        i % 3 == 0 ? Spread({batch}, 0, steps + 0.9, kInt32) : ""};
    const int states = gates == 4 ? 2 : 1;
    for (int state = 0; state < states && i % 5 != 0; ++state)
      inputs.push_back(g_.Random(batch_major == 1
                                     ? Extents{batch, directions, units}
                                     : Extents{directions, batch, units}));
    Expect(op, inputs, attributes, 1 + states);
  }
}

TEST_P(OnnxOperatorsTest, ShortTimeFourierTransforms) {
  for (const int64_t length : {2, 4, 64, 512}) {
    Expect("STFT",
           {g_.Random({2, length + Between(0, 200), 1}),
            Scalar(Between(1, 9), kInt64), g_.Random({length})},
           {{"onesided", Between(0, 1)}});
  }
}

INSTANTIATE_TEST_SUITE_P(Cpu, OnnxOperatorsTest,
                         testing::ValuesIn(SupportedTargets()), NameOfTarget);

}  // namespace

}  // namespace assay::cpu
