// Convolutions, matrix products and attention against the reference, on random
// shapes. kernels_test.cc has TFLite's quantized layers.

#include <string>

#include "absl/strings/str_format.h"
#include "tests/backends/opencl/product_test.h"

namespace assay::test {
namespace {

using enum DataType;

constexpr int kCases = 18;

class ConvolutionTest : public ProductTest {
 protected:
  struct Geometry {
    int64_t groups;
    int64_t channels;
    Extents input;
    Extents filter;
    Extents strides;
    Extents dilations;
    Extents pads;
  };

  // In turn depthwise, with few channels in a group, and with many.
  Geometry Draw(int turn, bool transposed = false) {
    const int64_t groups = turn % 3 == 0 ? Between(2, 11) : Between(1, 3);
    const int64_t inputs = turn % 3 == 0 ? 1 : Between(1, 13);
    const int64_t outputs = turn % 3 == 0   ? 1
                            : turn % 3 == 1 ? Between(1, 8)
                                            : Between(9, 21);
    Geometry g = {groups,
                  groups * outputs,
                  {Between(1, 2), groups * inputs},
                  transposed ? Extents{groups * inputs, outputs}
                             : Extents{groups * outputs, inputs}};
    const int64_t rank = Between(1, 3);
    g.pads.resize(2 * rank);
    for (int64_t axis = 0; axis < rank; ++axis) {
      g.filter.push_back(Between(1, 5 - rank));
      g.strides.push_back(Between(1, rank == 3 ? 2 : 3));
      g.dilations.push_back(Between(1, 2));
      const int64_t span = (g.filter.back() - 1) * g.dilations.back();
      g.input.push_back(span + Between(1, 9 / rank));
      g.pads[axis] = Between(0, transposed ? span / 2 : 2);
      g.pads[rank + axis] = Between(0, transposed ? span / 2 : 2);
    }
    return g;
  }

  static void Check(OnnxNode& node, const Geometry& g, double tolerance) {
    node.Int("group", g.groups)
        .Ints("strides", g.strides)
        .Ints("dilations", g.dilations)
        .Ints("pads", g.pads)
        .ExpectMatchesReference(OpenCl(), tolerance);
  }

  DataType ByteType() { return Coin() ? kInt8 : kUint8; }
};

Array Scales(const Extents& dims, double least) {
  Array scales = {kFloat32, dims};
  for (int64_t i = 0; i < Product(dims); ++i) {
    scales.values.push_back(least * (1 + i % 5));
  }
  return scales;
}

TEST_F(ConvolutionTest, Floats) {
  for (int turn = 0; turn < kCases; ++turn) {
    const Geometry g = Draw(turn);
    OnnxNode node("Conv");
    node.Floats(g.input).Floats(g.filter, Coin());
    if (Coin()) node.Floats({g.channels}, Coin());
    Check(node, g, kFloatTolerance);
  }
}

TEST_F(ConvolutionTest, Transposed) {
  for (int turn = 0; turn < kCases; ++turn) {
    const Geometry g = Draw(turn, /*transposed=*/true);
    Extents extra;
    for (const int64_t stride : g.strides)
      extra.push_back(Between(0, stride - 1));
    OnnxNode node("ConvTranspose");
    node.Floats(g.input).Floats(g.filter, Coin()).Floats({g.channels}, true);
    Check(node.Ints("output_padding", extra), g, kFloatTolerance);
  }
}

TEST_F(ConvolutionTest, IntegerSums) {
  for (int turn = 0; turn < kCases / 2; ++turn) {
    const Geometry g = Draw(turn);
    const DataType input = ByteType();
    const DataType weights = ByteType();
    OnnxNode node("ConvInteger");
    node.Add(input, g.input).Add(weights, g.filter, Coin());
    node.Add(input, {}, Coin());
    node.Add(weights, Coin() ? Extents{g.channels} : Extents{}, Coin());
    Check(node, g, 0);
  }
}

TEST_F(ConvolutionTest, ScaledIntegers) {
  for (int turn = 0; turn < kCases / 2; ++turn) {
    const Geometry g = Draw(turn);
    const DataType input = ByteType();
    const DataType weights = ByteType();
    const Extents each = Coin() ? Extents{g.channels} : Extents{};
    OnnxNode node("QLinearConv");
    node.Add(input, g.input).Add(Scales({}, 0.02), true).Add(input, {}, true);
    node.Add(weights, g.filter, true).Add(Scales(each, 0.003), true);
    node.Add(weights, each, true);
    node.Add(Scales({}, 0.2), true).Add(input, {}, true);
    Check(node.Add(kInt32, {g.channels}, true), g, 0);
  }
}

TEST_F(ConvolutionTest, TransposedInTflite) {
  for (const char* options : {"stride_h: 2, stride_w: 3",
                              "stride_h: 2, stride_w: 3, activation: 1"}) {
    ExpectMatchesReference(absl::StrFormat(R"(
      input x int8[2,3,4,5] q(0.02,-7)
      const w int8[11,3,2,5] q(0.01,0) = random
      const b int32[11] q(0.0002,0) = random
      const shape int32[4] = 2, 6, 12, 11
      y int8 q(0.05,3) = TRANSPOSE_CONV(shape, w, x, b) TransposeConv{%s}
      output y)",
                                           options),
                           OpenCl(), 0);
  }
}

TEST_F(ConvolutionTest, ResidualAndFunction) {
  for (const char* function :
       {"GELU(sum)", "GELU(sum) Gelu{approximate: true}", "HARD_SWISH(sum)",
        "LOGISTIC(sum)", "TANH(sum)", "ELU(sum)", "RELU_0_TO_1(sum)",
        "RELU6(sum)", "LEAKY_RELU(sum) LeakyRelu{alpha: 0.2}"}) {
    ExpectMatchesReference(absl::StrFormat(R"(
      input x float32[1,5,4,3]
      input residual float32[1,5,4,13]
      const w float32[13,2,1,3] = random
      const b float32[13] = random
      conv float32 = CONV_2D(x, w, b) Conv2d{stride_h: 1, stride_w: 1}
      sum float32 = ADD(conv, residual)
      y float32 = %s
      output y)",
                                           function),
                           OpenCl(), kFloatTolerance);
  }
}

TEST_F(ProductTest, StacksOfMatricesBroadcast) {
  const std::pair<Extents, Extents> batches[] = {
      {{}, {}},   {{3}, {}},           {{}, {2}},
      {{2}, {2}}, {{2, 1, 2}, {3, 1}}, {{2, 1, 2, 1}, {1, 2, 1, 2}}};
  for (int turn = 0; turn < kCases; ++turn) {
    auto [a, b] = batches[turn % std::size(batches)];
    const int64_t depth = Between(1, 40);
    a.insert(a.end(), {Between(1, 12), depth});
    b.insert(b.end(), {depth, Between(1, 20)});
    OnnxNode("MatMul").Floats(a).Floats(b, Coin()).ExpectMatchesReference(
        OpenCl(), kFloatTolerance);
    OnnxNode("MatMulInteger")
        .Add(kUint8, a)
        .Add(kInt8, b, Coin())
        .Add(kUint8, {}, Coin())
        .Add(kInt8, b.size() == 2 ? Extents{b[1]} : Extents{}, Coin())
        .ExpectMatchesReference(OpenCl(), 0);
  }
}

TEST_F(ProductTest, VectorsAndNoDepth) {
  const std::pair<Extents, Extents> shapes[] = {{{301}, {301, 7}},
                                                {{2, 3, 131}, {131}},
                                                {{5}, {2, 5, 3}},
                                                {{2, 7, 0}, {0, 11}}};
  for (const auto& [a, b] : shapes) {
    for (const bool constant : {false, true}) {
      OnnxNode("MatMul")
          .Floats(a)
          .Floats(b, constant)
          .ExpectMatchesReference(OpenCl(), kFloatTolerance);
    }
  }
}

TEST_F(ProductTest, Gemm) {
  for (int turn = 0; turn < kCases; ++turn) {
    const int64_t rows = Between(1, 25);
    const int64_t columns = Between(1, 23);
    const int64_t depth = Between(1, turn % 3 == 0 ? 150 : 20);
    const bool transpose_a = Coin();
    const bool transpose_b = Coin();
    const Extents addends[] = {{}, {columns}, {rows, 1}, {rows, columns}};
    OnnxNode("Gemm")
        .Floats(transpose_a ? Extents{depth, rows} : Extents{rows, depth})
        .Floats(transpose_b ? Extents{columns, depth} : Extents{depth, columns},
                Coin())
        .Floats(addends[turn % 4], Coin())
        .Int("transA", transpose_a)
        .Int("transB", transpose_b)
        .Float("alpha", 0.5)
        .Float("beta", turn % 5 == 0 ? 0 : -2)
        .ExpectMatchesReference(OpenCl(), kFloatTolerance);
  }
}

TEST_F(ProductTest, QuantizedAndHybridStacksInTflite) {
  for (const char* text : {R"(
      input a int8[2,17,9] q(0.02,-3)
      input b int8[2,19,9] q(0.01,5)
      y int8 q(0.05,2) = BATCH_MATMUL(a, b) BatchMatMul{transpose_b: true}
      output y)",
                           R"(
      input a float32[2,1,25,9]
      const b int8[2,9,11] q(0.01,0) = random
      y float32 = BATCH_MATMUL(a, b) BatchMatMul{asymmetric_inputs: true}
      output y)"}) {
    ExpectMatchesReference(text, OpenCl(), kFloatTolerance);
  }
}

TEST_F(ProductTest, Attention) {
  for (int turn = 0; turn < kCases; ++turn) {
    const int64_t samples = Between(1, 2);
    const int64_t key_heads = Between(1, 2);
    const int64_t heads = key_heads * Between(1, 2);
    const int64_t queries = turn == 1 ? 21 : Between(1, 9);
    const int64_t keys = turn == 1 ? 71 : Between(1, 13);
    const int64_t past = turn % 4 == 3 ? Between(1, 5) : 0;
    const int64_t size = Between(1, 11);
    const int64_t value_size = turn == 1 ? 13 : Between(1, 13);
    const bool flat = Coin();
    const auto shape = [&](int64_t count, int64_t length, int64_t width) {
      return flat ? Extents{samples, length, count * width}
                  : Extents{samples, count, length, width};
    };
    OnnxNode node("Attention", past > 0 ? 3 : 1);
    node.Floats(shape(heads, queries, size))
        .Floats(shape(key_heads, keys, size))
        .Floats(shape(key_heads, keys, value_size));
    if (turn % 3 == 0) {
      node.Skip();
    } else {
      node.Add(turn % 3 == 1 ? kBool : kFloat32,
               Coin() ? Extents{queries, past + keys}
                      : Extents{samples, heads, queries, past + keys},
               Coin());
    }
    if (past > 0) {
      node.Floats({samples, key_heads, past, size})
          .Floats({samples, key_heads, past, value_size});
    }
    if (flat) node.Int("q_num_heads", heads).Int("kv_num_heads", key_heads);
    if (Coin()) node.Float("softcap", 1.5).Float("scale", 0.7);
    node.Int("is_causal", Coin())
        .ExpectMatchesReference(OpenCl(), kFloatTolerance);
  }
}

}  // namespace
}  // namespace assay::test
