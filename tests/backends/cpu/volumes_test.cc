// Windows over three axes.

#include <string>

#include "tests/backends/cpu/onnx_checks.h"

namespace assay::cpu {
namespace {

using enum DataType;

class VolumesTest : public OnnxChecks {
 protected:
  Extents Three(int least, int most) {
    return {Between(least, most), Between(least, most), Between(least, most)};
  }
  static Extents Joined(Extents first, const Extents& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
  }
  // Each is smaller than the window.
  Extents Pads(const Extents& window) {
    Extents pads = Joined(window, window);
    for (int64_t& pad : pads) pad = Between(0, static_cast<int>(pad) - 1);
    return pads;
  }
};

TEST_P(VolumesTest, Convolution) {
  for (int i = 0; i < 48; ++i) {
    const int groups = OneOf({1, 1, 2, 9});
    const int64_t channels = groups == 9 ? 1 : OneOf({1, 3, 8});
    const int64_t outputs = groups * (groups == 9 ? 1 : OneOf({1, 5, 17}));
    const Extents window = Three(1, 3);
    const Extents input =
        Joined({Between(1, 2), groups * channels}, Three(5, 8));
    const Extents filter = Joined({outputs, channels}, window);
    const OnnxGraph::Attributes attributes = {
        {"group", groups},
        {"strides", Three(1, 2)},
        {"dilations", Three(1, 2)},
        {"pads", i % 3 == 0 ? Extents(6) : Pads(Extents(3, 4))}};
    if (i % 2 == 0) {
      Expect("Conv",
             {g_.Random(input), g_.Weights(filter), g_.Weights({outputs})},
             attributes);
    } else {
      Expect("ConvInteger",
             {g_.Random(input, kUint8),
              g_.Constant(test::RandomArray(kInt8, filter, i)),
              Scalar(77, kUint8)},
             attributes, 1, 0);
    }
  }
}

TEST_P(VolumesTest, Winograd) {
  for (const int64_t depth : {1, 2, 3}) {
    Expect(
        "Conv",
        {g_.Random({2, 27, 3, 11, 12}), g_.Weights({35, 27, depth, 3, 3}),
         g_.Weights({35})},
        {{"strides", Extents{Between(1, 2), 1, 1}}, {"pads", Extents(6, 1)}});
  }
}

TEST_P(VolumesTest, TransposedConvolution) {
  for (int i = 0; i < 20; ++i) {
    const Extents window = Three(1, 4);
    Extents strides = window;
    for (int64_t& stride : strides)
      stride = Between(1, static_cast<int>(stride));
    const int groups = OneOf({1, 1, 2});
    const int64_t outputs = OneOf({1, 3, 17});
    Expect("ConvTranspose",
           {g_.Random(Joined({Between(1, 2), 6}, Three(4, 6))),
            g_.Weights(Joined({6, outputs}, window)),
            g_.Weights({groups * outputs})},
           {{"group", groups}, {"strides", strides}, {"pads", Pads(window)}});
  }
}

TEST_P(VolumesTest, Pools) {
  for (int i = 0; i < 30; ++i) {
    const Extents window = Three(1, 3);
    OnnxGraph::Attributes attributes = {{"kernel_shape", window},
                                        {"strides", Three(1, 3)},
                                        {"pads", Pads(window)},
                                        {"ceil_mode", Between(0, 1)}};
    if (i % 2 == 0) attributes["count_include_pad"] = Between(0, 1);
    Expect(i % 2 == 0 ? "AveragePool" : "MaxPool",
           {g_.Random(Joined({2, Channels()}, Three(3, 9)),
                      i % 4 == 1 ? kUint8 : kFloat32)},
           attributes);
  }
}

TEST_P(VolumesTest, TfliteLayers) {
  Check("float32", R"(input x float32[2,5,6,7,3]
      const w float32[3,2,3,3,9] = random
      const v float32[3,3,2,4,9] = random
      const b float32[9] = random
      const shape int32[5] = 2,6,6,8,4
      a float32 = CONV_3D(x, w, b) Conv3d{stride_d: 2, stride_h: 1, stride_w: 2, activation: 1}
      y float32 = CONV_3D_TRANSPOSE(shape, v, a) Conv3d{stride_d: 2, stride_h: 1, stride_w: 2}
      output y)");
}

INSTANTIATE_TEST_SUITE_P(Cpu, VolumesTest,
                         testing::ValuesIn(SupportedTargets()), NameOfTarget);

}  // namespace
}  // namespace assay::cpu
