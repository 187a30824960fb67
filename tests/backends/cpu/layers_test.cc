#include <chrono>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "backends/reference/reference_backend.h"
#include "backends/runtime/program.h"
#include "tests/backends/cpu/layer_checks.h"

namespace assay::cpu {
namespace {

using absl::StrFormat;

using LayersTest = LayerChecks;

TEST_P(LayersTest, Convolution) {
  for (const Form form : kForms) {
    for (int i = 0; i < 20; ++i)
      CheckConvolution(form, RandomWindow(Channels(), Channels()));
  }
}

TEST_P(LayersTest, GroupedConvolution) {
  for (const Form form : {Form::kFloat, Form::kPerChannel, Form::kUint8,
                          Form::kHybridPerChannel}) {
    for (int i = 0; i < 8; ++i) {
      const int groups = Between(2, 5);
      Convolution c =
          RandomWindow(groups * OneOf({1, 3, 8}), groups * OneOf({1, 2, 17}));
      c.groups = groups;
      CheckConvolution(form, c);
    }
  }
}

TEST_P(LayersTest, DepthwiseConvolution) {
  for (const Form form :
       {Form::kFloat, Form::kPerChannel, Form::kPerTensor, Form::kUint8,
        Form::kHybridPerChannel, Form::kInt16}) {
    for (int i = 0; i < 20; ++i) {
      const int channels = Channels();
      Convolution c = RandomWindow(channels, channels * OneOf({1, 1, 1, 2, 9}));
      c.depthwise = true;
      CheckConvolution(form, c);
    }
  }
}

TEST_P(LayersTest, UsualDepthwiseWindows) {
  for (const Form form : {Form::kFloat, Form::kPerChannel, Form::kUint8}) {
    for (const int taps : {2, 3, 5, 7}) {
      for (int i = 0; i < 4; ++i) {
        const int channels = Channels();
        CheckConvolution(form, {.input = {Between(1, 2), Between(7, 12),
                                          Between(19, 45), channels},
                                .outputs = channels,
                                .height = taps,
                                .width = taps,
                                .stride_h = Between(1, 2),
                                .stride_w = 1 + i % 2,
                                .dilation_w = i == 2 ? 3 : 1,
                                .valid = Between(0, 3) == 0,
                                .depthwise = true});
      }
    }
  }
}

TEST_P(LayersTest, LongSumsIntoFewChannels) {
  for (int i = 0; i < 12; ++i) {
    CheckConvolution(Form::kFloat,
                     RandomWindow(OneOf({8, 33, 64, 130}), 1 + i % 4));
  }
  CheckConvolution(Form::kFloat, {.input = {1, 2, 300, 1},
                                  .outputs = 1,
                                  .height = 1,
                                  .width = 67,
                                  .stride_w = 2});
}

TEST_P(LayersTest, Winograd) {
  for (int i = 0; i < 8; ++i) {
    CheckConvolution(Form::kFloat,
                     {.input = {Between(1, 2), Between(9, 22), Between(9, 22),
                                OneOf({32, 45, 48})},
                      .outputs = OneOf({32, 45, 70}),
                      .height = i < 5 ? 3 : 5,
                      .width = i < 5 ? 3 : 5,
                      .valid = i % 2 == 0});
  }
  CheckConvolution(Form::kFloat, {.input = {2, 23, 29, 40},
                                  .outputs = 48,
                                  .dilation_h = 2,
                                  .dilation_w = 3});
  // Small patches, and threads that share the slices of a large filter.
  CheckConvolution(Form::kFloat, {.input = {3, 5, 6, 131}, .outputs = 140});
  for (const int rows : {12, 14})
    CheckConvolution(Form::kFloat,
                     {.input = {1, rows, 13, 70}, .outputs = 130});
  CheckConvolution(Form::kFloat, {.input = {1, 6, 150, 16}, .outputs = 16});
}

TEST_P(LayersTest, WinogradWithStride) {
  // Whole patches and cut ones; padding on both sides, on one, and on none.
  for (const Extents& input : {Extents{2, 11, 12, 131}, {1, 7, 50, 259}}) {
    CheckConvolution(
        Form::kFloat,
        {.input = input, .outputs = 144, .stride_h = 2, .stride_w = 2});
  }
  CheckConvolution(Form::kFloat, {.input = {1, 13, 14, 128},
                                  .outputs = 133,
                                  .stride_h = 2,
                                  .stride_w = 2,
                                  .valid = true});
  CheckConvolution(Form::kFloat, {.input = {1, 16, 24, 130},
                                  .outputs = 136,
                                  .stride_h = 2,
                                  .stride_w = 2,
                                  .dilation_h = 2,
                                  .dilation_w = 3});
}

TEST_P(LayersTest, WinogradWithOtherWindows) {
  for (const int taps : {2, 4, 5, 6, 7, 8}) {
    for (const int stride : {1, 2}) {
      for (const int dilation : {1, 1, 2}) {
        CheckConvolution(
            Form::kFloat,
            {.input = {Between(1, 2), Between(24, 27), Between(24, 35),
                       taps > 6 ? 16 : 150 / taps},
             .outputs = 65,
             .height = taps,
             .width = taps,
             .stride_h = stride,
             .stride_w = stride,
             .dilation_h = dilation,
             .dilation_w = OneOf({1, dilation}),
             .valid = Between(0, 2) == 0});
      }
    }
  }
}

TEST_P(LayersTest, Residual) {
  for (int i = 0; i < 16; ++i) {
    const std::string image =
        StrFormat("%d,%d,%d", Between(1, 2), Between(8, 17), Between(8, 17));
    const int outputs = Channels();
    const int taps = i % 2 == 0 ? 1 : 3;
    Check("float32", StrFormat(R"(input x float32[%s,40]
                       input residual float32[%s,%d]
                       const w float32[%d,%d,%d,40] = random
                       const b float32[%d] = random
                       conv float32 = CONV_2D(x, w, b) Conv2d{stride_h: 1, stride_w: 1}
                       sum float32 = ADD(conv, residual)
                       y float32 = %s(sum)
                       output y)",
                               image, image, outputs, outputs, taps, taps,
                               outputs, OneOf({"RELU", "GELU"})));
  }
}

TEST_P(LayersTest, ImagesOfManyTiles) {
  for (const Form form :
       {Form::kFloat, Form::kPerChannel, Form::kHybridPerChannel}) {
    CheckConvolution(
        form,
        {.input = {2, 45, 51, 3}, .outputs = 24, .stride_h = 2, .stride_w = 2});
    CheckConvolution(
        form,
        {.input = {1, 1, 3001, 2}, .outputs = 9, .height = 1, .width = 7});
    CheckConvolution(
        form,
        {.input = {2, 31, 33, 8}, .outputs = 48, .height = 1, .width = 1});
    CheckConvolution(
        form, {.input = {2, 21, 75, 40}, .outputs = 40, .depthwise = true});
    CheckConvolution(form, {.input = {1, 37, 141, 24},
                            .outputs = 24,
                            .stride_h = 2,
                            .stride_w = 2,
                            .depthwise = true});
  }
}

TEST_P(LayersTest, DilationsThatReachFarIntoThePadding) {
  for (int i = 0; i < 24; ++i) {
    const int groups = OneOf({1, 1, 2});
    CheckConvolution(
        Form::kFloat,
        {.input = {Between(1, 2), Between(1, 20), i == 0 ? 230 : Between(1, 20),
                   groups * OneOf({32, 37})},
         .outputs = groups * (i == 1 ? 1100 : Channels()),
         .height = OneOf({1, 3, 3, 5}),
         .width = OneOf({3, 3, 5}),
         .dilation_h = Between(7, 24),
         .dilation_w = Between(7, 24),
         .groups = groups});
  }
}

TEST_P(LayersTest, HugeDilationsAndStridesNeedLittleMemory) {
  constexpr int kHuge = 30'000;
  for (const Form form : {Form::kFloat, Form::kPerChannel}) {
    for (const bool depthwise : {false, true}) {
      CheckConvolution(form, {.input = {1, 5, 6, 4},
                              .outputs = 4,
                              .dilation_h = kHuge,
                              .dilation_w = kHuge,
                              .depthwise = depthwise});
      CheckConvolution(form, {.input = {1, 5, 6, 4},
                              .outputs = 4,
                              .stride_h = kHuge,
                              .stride_w = kHuge,
                              .depthwise = depthwise});
    }
  }
}

TEST_P(LayersTest, TransposeConvolution) {
  for (const Form form :
       {Form::kFloat, Form::kPerChannel, Form::kUint8, Form::kInt16,
        Form::kHybrid, Form::kHybridPerChannel}) {
    for (int i = 0; i < 16; ++i) {
      const bool valid = i % 2 == 0;
      const Extents weights = {Channels(), Between(1, 5), Between(1, 5),
                               OneOf({1, 3, 8, 21})};
      const Extents input = {Between(1, 2), Between(1, 9),
                             i == 0 ? 210 : Between(1, 20), weights[3]};
      Extents output = {input[0], 0, 0, weights[0]};
      int strides[3] = {};
      for (const int axis : {1, 2}) {
        const int stride = strides[axis] = Between(1, weights[axis]);
        output[axis] = (input[axis] - 1) * stride +
                       (valid ? weights[axis] : 1) + Between(0, stride - 1);
      }
      CheckLayer(
          form,
          {"TRANSPOSE_CONV",
           StrFormat("TransposeConv{padding: %d, stride_h: %d, stride_w: %d,",
                     valid, strides[1], strides[2]),
           input, weights, 0, output});
    }
  }
}

TEST_P(LayersTest, FullyConnected) {
  for (const Form form : kForms) {
    for (int i = 0; i < 10; ++i) {
      const int depth = Channels();
      CheckLayer(form,
                 {"FULLY_CONNECTED",
                  StrFormat("FullyConnected{asymmetric_inputs: %d,", i % 2),
                  {Between(1, 20), depth},
                  {Channels(), depth}});
    }
    CheckLayer(form,
               {"FULLY_CONNECTED", "FullyConnected{", {1, 67}, {600, 67}});
    // Threads and tasks split these weights.
    CheckLayer(form,
               {"FULLY_CONNECTED", "FullyConnected{", {3, 21}, {4200, 21}});
  }
}

TEST_P(LayersTest, EmptyBatch) {
  CheckConvolution(Form::kPerChannel, {.input = {0, 4, 4, 3}, .outputs = 5});
}

TEST_P(LayersTest, StopsInTheMiddleOfALongLayer) {
  const auto model = test::ModelFromText(R"(input x float32[1,2000,2000,1]
      const w float32[2,250,250,1] = random
      const b float32[2] = random
      y float32 = CONV_2D(x, w, b) Conv2d{stride_h: 1, stride_w: 1}
      output y)");
  ASSERT_TRUE(model.ok()) << model.status();
  const auto program = Program::Compile(
      *model, {MakeCpuBackend(GetParam()), MakeReferenceBackend()}, Limits());
  ASSERT_TRUE(program.ok()) << program.status();
  const std::vector<std::byte> zeros(2000 * 2000 * sizeof(float));
  const Request request = {.inputs = {{.dtype = DataType::kFloat32,
                                       .dims = {1, 2000, 2000, 1},
                                       .bytes = zeros}}};
  const Cancellation soon = {.deadline = std::chrono::steady_clock::now() +
                                         std::chrono::milliseconds(50)};
  EXPECT_EQ(Session(*program, 2).Run(request, soon).status().code(),
            absl::StatusCode::kDeadlineExceeded);
}

TEST_P(LayersTest, SumsOfExtremeProductsDoNotSaturate) {
  const auto repeat = [](const char* value, int count) {
    return absl::StrJoin(std::vector<std::string>(count, value), ",");
  };
  Check("int8", StrFormat(R"(input x int8[50,8] q(1,-128)
                             const w int8[2,8] q(1,0) = %s, %s
                             y int8 q(2048,0) = FULLY_CONNECTED(x, w, _) FullyConnected{}
                             output y)",
                          repeat("127", 8), repeat("-127", 8)));
}

TEST_P(LayersTest, ConvolutionOfOpenChannels) {
  const auto model = test::ModelFromText(R"(input x float32[1,4,4,-1]
      const w float32[6,1,1,2] = random
      const b float32[6] = random
      y float32 = CONV_2D(x, w, b) Conv2d{stride_h: 1, stride_w: 1}
      output y)");
  ASSERT_TRUE(model.ok()) << model.status();
  for (const int channels : {2, 6}) {
    const test::Array input =
        test::RandomArray(DataType::kFloat32, {1, 4, 4, channels}, 1);
    const auto want = test::RunModel(*model, {input});
    const auto got =
        test::RunModel(*model, {input}, {MakeCpuBackend(GetParam())});
    ASSERT_TRUE(want.ok() && got.ok()) << got.status();
    EXPECT_EQ(got->on(BackendKind::kCpu).operations, 1);
    for (size_t i = 0; i < want->outputs[0].values.size(); ++i) {
      EXPECT_NEAR(got->outputs[0].values[i], want->outputs[0].values[i], 1e-5);
    }
  }
}

TEST_P(LayersTest, MatMul) {
  for (int i = 0; i < 24; ++i) {
    const int rows = Between(1, 70);
    const int depth = Channels();
    const int columns = Channels();
    const bool transpose_a = i % 4 == 3;
    const bool transpose_b = i % 2 == 1;
    const bool constant = i % 3 == 0;
    Check("float32",
          StrFormat(R"(input a float32[%s%d,%d]
                                  %s b float32[%s%d,%d] %s
                                  y float32 = BATCH_MATMUL(a, b) BatchMatMul{transpose_a: %d, transpose_b: %d}
                                  output y)",
                    OneOf({"", "2,1,", "2,3,"}), transpose_a ? depth : rows,
                    transpose_a ? rows : depth, constant ? "const" : "input",
                    OneOf({"", "3,"}), transpose_b ? columns : depth,
                    transpose_b ? depth : columns, constant ? "= random" : "",
                    transpose_a, transpose_b));
  }
  Check("int8", R"(input a int8[2,5,19] q(0.5,3)
                   const b int8[19,21] q(0.01,0) = random
                   y int8 q(2,-7) = BATCH_MATMUL(a, b) BatchMatMul{}
                   output y)");
}

TEST_P(LayersTest, MatMulOfTwoQuantizedInputs) {
  for (int i = 0; i < 24; ++i) {
    const int rows = Between(1, 30);
    const int depth = i == 0 ? 0 : Channels();
    const int columns = Channels();
    const bool transpose_a = i % 4 >= 2;
    const bool transpose_b = i % 2 == 1;
    Check("int8",
          StrFormat(R"(input a int8[%s%d,%d] %s
                       input b int8[%s%d,%d] %s
                       y int8 %s = BATCH_MATMUL(a, b) BatchMatMul{transpose_a: %d, transpose_b: %d}
                       output y)",
                    OneOf({"", "2,1,", "2,3,"}), transpose_a ? depth : rows,
                    transpose_a ? rows : depth, Scale("int8", 0.1),
                    OneOf({"", "3,"}), transpose_b ? columns : depth,
                    transpose_b ? depth : columns, Scale("int8", 0.1),
                    Scale("int8", 2 + depth / 2.), transpose_a, transpose_b));
  }
}

INSTANTIATE_TEST_SUITE_P(Cpu, LayersTest, testing::ValuesIn(SupportedTargets()),
                         NameOfTarget);

}  // namespace
}  // namespace assay::cpu
