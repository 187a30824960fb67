#ifndef ASSAY_TESTS_BACKENDS_CPU_LAYER_CHECKS_H_
#define ASSAY_TESTS_BACKENDS_CPU_LAYER_CHECKS_H_

#include <cmath>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "tests/backends/cpu/target_test.h"

namespace assay::cpu {

enum class Form {
  kFloat,
  kPerChannel,
  kPerTensor,
  kUint8,
  kHybrid,
  kHybridPerChannel,
  kInt16,
};
inline constexpr Form kForms[] = {
    Form::kFloat,  Form::kPerChannel,       Form::kPerTensor, Form::kUint8,
    Form::kHybrid, Form::kHybridPerChannel, Form::kInt16};

struct Layer {
  const char* op;
  std::string options;
  Extents input;
  Extents weights;
  int output_axis = 0;
  // Of a transposed convolution.
  Extents output;
};

struct Convolution {
  Extents input;
  int outputs;
  int height = 3;
  int width = 3;
  int stride_h = 1;
  int stride_w = 1;
  int dilation_h = 1;
  int dilation_w = 1;
  bool valid = false;
  int groups = 1;
  bool depthwise = false;
};

class LayerChecks : public TargetTest {
 protected:
  virtual std::string WeightValues(Form /*form*/, int64_t /*count*/,
                                   int /*zero_point*/) {
    return "random";
  }

  void CheckLayer(Form form, const Layer& layer) {
    const bool hybrid =
        form == Form::kHybrid || form == Form::kHybridPerChannel;
    const bool real = hybrid || form == Form::kFloat;
    const std::string type = real                   ? "float32"
                             : form == Form::kUint8 ? "uint8"
                             : form == Form::kInt16 ? "int16"
                                                    : "int8";
    const int64_t outputs = layer.weights[layer.output_axis];
    const bool per_channel = form == Form::kPerChannel ||
                             form == Form::kHybridPerChannel ||
                             form == Form::kInt16;
    std::vector<double> scales(per_channel ? outputs : 1);
    for (double& scale : scales) scale = Between(20, 100) / 1e4;
    const std::string listed = absl::StrJoin(scales, "|");
    const int zero_point = form == Form::kUint8 ? OneOf({128, 0, 97, 255}) : 0;
    const std::string output_shape =
        layer.output.empty()
            ? ""
            : absl::StrFormat("const shape int32[4] = %s\n",
                              absl::StrJoin(layer.output, ","));
    // Wide enough that few results saturate.
    const double output_scale =
        0.7 * std::sqrt(Product(layer.weights) / outputs);
    // Rounding errors go with the size of the sums, which ReLU6 would hide.
    const bool has_large_sums =
        form == Form::kFloat && Product(layer.weights) / outputs > 400;
    const bool wide = form == Form::kInt16;
    const double scale = output_scale * OneOf({1., 1., 1., 0.002});
    Check(
        type,
        output_shape +
            absl::StrFormat(
                R"(input x %s[%s] %s
                             const w %s[%s] %s = %s
                             const b %s[%d] %s = random
                             y %s %s = %s(%s) %s activation: %d}
                             output y)",
                type, absl::StrJoin(layer.input, ","),
                real ? ""
                     : absl::StrFormat("q(1,%d)", wide ? 0 : Between(0, 127)),
                hybrid || wide ? "int8" : type,
                absl::StrJoin(layer.weights, ","),
                form == Form::kFloat
                    ? ""
                    : absl::StrFormat("q(%s,%d,%d)", listed, zero_point,
                                      layer.output_axis),
                WeightValues(form, Product(layer.weights), zero_point),
                real   ? "float32"
                : wide ? "int64"
                       : "int32",
                outputs, real ? "" : absl::StrFormat("q(%s,0,0)", listed), type,
                wide ? absl::StrFormat("q(%g,0)", scale) : Scale(type, scale),
                layer.op, layer.output.empty() ? "x, w, b" : "shape, w, x, b",
                layer.options, OneOf({0, 0, 1, 1, has_large_sums ? 1 : 3})));
  }

  void CheckConvolution(Form form, const Convolution& c) {
    const std::string window = absl::StrFormat(
        "padding: %d, stride_h: %d, stride_w: %d, dilation_h: %d, dilation_w: "
        "%d,",
        c.valid, c.stride_h, c.stride_w, c.dilation_h, c.dilation_w);
    if (c.depthwise) {
      CheckLayer(form, {"DEPTHWISE_CONV_2D",
                        absl::StrFormat("Depthwise{%s multiplier: %d,", window,
                                        c.outputs / c.input[3]),
                        c.input,
                        {1, c.height, c.width, c.outputs},
                        3});
    } else {
      CheckLayer(form, {"CONV_2D",
                        "Conv2d{" + window,
                        c.input,
                        {c.outputs, c.height, c.width, c.input[3] / c.groups}});
    }
  }

  Convolution RandomWindow(int inputs, int outputs) {
    Convolution c = {.outputs = outputs,
                     .height = OneOf({1, 1, 2, 3, 3, 5}),
                     .width = OneOf({1, 1, 2, 3, 3, 5}),
                     .stride_h = OneOf({1, 1, 2, 3}),
                     .stride_w = OneOf({1, 1, 2, 4}),
                     .dilation_h = OneOf({1, 1, 2, 7}),
                     .dilation_w = OneOf({1, 1, 2, 6}),
                     .valid = Between(0, 1) == 1};
    const auto extent = [&](int taps, int dilation) {
      return Between(1, 13) + (c.valid ? (taps - 1) * dilation : 0);
    };
    c.input = {Between(1, 2), extent(c.height, c.dilation_h),
               extent(c.width, c.dilation_w), inputs};
    return c;
  }
};

}  // namespace assay::cpu

#endif  // ASSAY_TESTS_BACKENDS_CPU_LAYER_CHECKS_H_
