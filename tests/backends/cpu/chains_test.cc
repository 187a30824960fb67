// Chains of operators on large tensors, which run slice by slice.

#include <string>

#include "tests/backends/cpu/onnx_checks.h"

namespace assay::cpu {
namespace {

using absl::StrFormat;

class ChainsTest : public OnnxChecks {
 protected:
  // Bands start at 2 MiB for each thread.
  void CheckAlone(const std::string& text, double tolerance) {
    test::ExpectMatchesReference(
        text, test::Guarded(MakeCpuBackend(GetParam())), tolerance);
  }
};

// `a` and `z` leave the chain, and `x` enters it twice.
TEST_P(ChainsTest, BatchOfLargeImagesGoesThroughAChainOneByOne) {
  Check("float32", R"(input x float32[3,40,48,8]
      input s float32[3,1,1,16]
      input t float32[1,40,1,8]
      const w float32[16,1,1,8] = random
      const v float32[8,1,1,16] = random
      const b float32[16] = random
      const c float32[8] = random
      a float32 = CONV_2D(x, w, b) Conv2d{stride_h: 1, stride_w: 1}
      p float32 = MAX_POOL_2D(a) Pool{stride_h: 1, stride_w: 1, window_h: 2, window_w: 2}
      m float32 = MUL(p, s)
      d float32 = CONV_2D(m, v, c) Conv2d{stride_h: 1, stride_w: 1}
      y float32 = ADD(d, x)
      z float32 = SUB(t, y)
      output a
      output z)");
}

// The residual spans three layers, and `p` leaves the chain in its middle.
TEST_P(ChainsTest, LargeImageGoesThroughAChainInBands) {
  for (const int batch : {1, 2}) {
    CheckAlone(StrFormat(R"(input x float32[%d,%d,250,2]
        input t float32[1,1,250,9]
        const w float32[9,3,3,2] = random
        const k float32[1,5,3,9] = random
        const b float32[9] = random
        a float32 = CONV_2D(x, w, b) Conv2d{stride_h: 1, stride_w: 1}
        d float32 = DEPTHWISE_CONV_2D(a, k, b) Depthwise{stride_h: 1, stride_w: 1, dilation_h: 2, multiplier: 1}
        m float32 = MUL(d, t)
        p float32 = AVERAGE_POOL_2D(m) Pool{stride_h: 1, stride_w: 1, window_h: 4, window_w: 1}
        s float32 = SUB(p, a)
        y float32 = MAX_POOL_2D(s) Pool{padding: %d, stride_h: %d, stride_w: 2, window_h: 2, window_w: 2}
        %s
        output y)",
                         batch, Between(240, 260), batch - 1, 1 + batch,
                         batch == 2 ? "output p" : ""),
               kFloatTolerance);
  }
}

TEST_P(ChainsTest, BandsOfBytesArePaddedWithTheirZeroPoint) {
  CheckAlone(R"(input x int8[1,371,360,1] q(1,9)
      const w int8[17,2,1,1] q(0.01,0) = random
      const k int8[1,3,3,17] q(0.01,0) = random
      const b int32[17] q(0.01,0) = random
      a int8 q(1,-20) = CONV_2D(x, w, b) Conv2d{stride_h: 1, stride_w: 1}
      y int8 q(2,5) = DEPTHWISE_CONV_2D(a, k, b) Depthwise{stride_h: 2, stride_w: 2, multiplier: 1}
      output y)",
             0);
}

TEST_P(ChainsTest, BandsKeepStatedPaddingAndOverhangs) {
  for (const int counts_padding : {0, 1}) {
    const std::string image = g_.Node(
        "Conv", {g_.Random({1, 1, 402, 400}), g_.Weights({11, 1, 3, 1})},
        {{"pads", Extents{2, 0, 1, 0}}});
    Expect("AveragePool", {image},
           {{"kernel_shape", Extents{5, 1}},
            {"strides", Extents{3, 2}},
            {"pads", Extents{2, 0, 1, 0}},
            {"ceil_mode", 1},
            {"count_include_pad", counts_padding}});
  }
}

INSTANTIATE_TEST_SUITE_P(Cpu, ChainsTest, testing::ValuesIn(SupportedTargets()),
                         NameOfTarget);

}  // namespace
}  // namespace assay::cpu
