// Operators that pick elements, boxes or regions, each against the reference.

#include <cmath>
#include <limits>
#include <string>

#include "tests/backends/cpu/onnx_checks.h"

namespace assay::cpu {
namespace {

using enum DataType;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

class SelectionTest : public OnnxChecks {
 protected:
  // Whole numbers up to `most` in size, so that many tie, and some odd values.
  std::string Ties(const Extents& dims, int most) {
    test::Array array = test::RandomArray(kFloat32, dims, Between(1, 1000));
    for (double& value : array.values) {
      value = Between(0, 30) == 0 ? OneOf({kNan, kInfinity, -kInfinity, -0.0})
                                  : std::round(value * most);
    }
    return g_.Input(array);
  }
};

TEST_P(SelectionTest, GathersAndScattersElements) {
  for (int i = 0; i < 48; ++i) {
    const Extents dims = Dims(3);
    const int axis = Between(0, 2);
    const DataType type = OneOf({kFloat32, kInt32, kInt64});
    Extents picks = dims;
    for (int64_t& extent : picks) extent = OneOf<int64_t>({extent, extent, 1});
    picks[axis] = i < 2 ? 0 : Between(1, 9);
    const std::string data = g_.Random(dims, type);
    const std::string indices =
        Spread(picks, -dims[axis], dims[axis] - 1, OneOf({kInt32, kInt64}));
    if (i % 2 == 0) {
      Expect("GatherElements", {data, indices}, {{"axis", axis}}, 1, 0);
    } else {
      Expect("ScatterElements", {data, indices, g_.Random(picks, type)},
             {{"axis", axis},
              {"reduction", type == kFloat32 && i % 4 == 1 ? "add" : "none"}},
             1, 0);
    }
  }
}

TEST_P(SelectionTest, AddsSlices) {
  for (int i = 0; i < 8; ++i) {
    const int64_t width = Channels();
    Expect("ScatterND",
           {g_.Random({5, width}), Spread({20, 1}, -5, 4, kInt64),
            g_.Random({20, width})},
           {{"reduction", "add"}}, 1, 0);
  }
}

TEST_P(SelectionTest, SamplesAGrid) {
  for (int i = 0; i < 32; ++i) {
    const Extents grid = {2, Between(1, 30), Between(1, 30), 2};
    Expect("GridSample",
           {g_.Random({2, Between(1, 5), Between(1, 9), Between(1, 9)}),
            i % 4 == 0 ? Ties(grid, 2) : Spread(grid, -1.6, 1.6)},
           {{"padding_mode", OneOf({"zeros", "border"})},
            {"align_corners", Between(0, 1)}});
  }
}

TEST_P(SelectionTest, RefusesAnElementOutOfRange) {
  const test::Array indices = {kInt64, {2, 2}, {0, 1, -4, 3}};
  ExpectFault("GatherElements", {g_.Random({2, 3}), g_.Input(indices)},
              {{"axis", 1}});
  ExpectFault("ScatterElements",
              {g_.Random({2, 3}), g_.Input(indices), g_.Random({2, 2})},
              {{"axis", 1}});
}

TEST_P(SelectionTest, TopK) {
  for (int i = 0; i < 60; ++i) {
    Extents dims = {Between(1, 5), Between(1, 3), Between(1, 3)};
    const int axis = OneOf({0, 1, 2, 2, 2});
    const int length = OneOf({1, 7, 16, 33, 100, 1000, 4099});
    dims[axis] = length;
    const int k = OneOf({1, Between(1, 1 + length / 8), Between(1, length)});
    Expect("TopK",
           {i % 3 == 0 ? g_.Random(dims, OneOf({kFloat32, kInt8, kUint8}))
                       : Ties(dims, OneOf({2, 50})),
            g_.Integers({k})},
           {{"axis", axis - i % 2 * 3}, {"largest", Between(0, 1)}}, 2, 0);
  }
}

TEST_P(SelectionTest, NonZero) {
  for (int i = 0; i < 24; ++i) {
    const Extents dims = i == 0 ? Extents() : Dims(Between(1, 4));
    const DataType type = OneOf({kBool, kInt32, kInt64});
    Expect("NonZero",
           {i % 2 == 0 ? Ties(dims, 1)
                       : Spread(dims, 0, OneOf({0.5, 1.3, 1.9}), type)},
           {}, 1, 0);
  }
  Check("int64", R"(input x bool[3,17,5]
                    y int64 = WHERE(x)
                    output y)");
}

TEST_P(SelectionTest, SuppressesTheSameBoxes) {
  for (int i = 0; i < 40; ++i) {
    const int64_t batch = Between(1, 2);
    const int64_t count = OneOf({1, 15, 17, 70, 400});
    const Extents boxes = {batch, count, 4};
    const Extents scores = {batch, Between(1, 3), count};
    // On a coarse grid, many overlaps equal the threshold.
    Expect("NonMaxSuppression",
           {i % 2 == 0 ? Ties(boxes, 4) : Spread(boxes, -2, 9),
            i % 3 == 0 ? Ties(scores, 5) : g_.Random(scores),
            Scalar(OneOf({0, 5, 1000, 1000}), kInt64),
            Scalar(OneOf({0.0, 0.25, 1 / 3.0, 0.5, 0.5, 0.7, 1.0})),
            i % 4 == 0 ? "" : Scalar(-0.5)},
           {{"center_point_box", Between(0, 1)}}, 1, 0);
  }
}

TEST_P(SelectionTest, AveragesRegions) {
  for (int i = 0; i < 32; ++i) {
    const int64_t regions = Between(1, 5);
    Expect("RoiAlign",
           {g_.Random({2, Channels(), Between(1, 24), Between(1, 24)}),
            Spread({regions, 4}, -6, 40), Spread({regions}, 0, 1.9, kInt64)},
           {{"output_height", Between(1, 7)},
            {"output_width", Between(1, 7)},
            {"sampling_ratio", OneOf({0, 0, 1, 2, 5})},
            {"spatial_scale", OneOf({0.25F, 1.0F})},
            {"coordinate_transformation_mode",
             OneOf({"half_pixel", "output_half_pixel"})}});
  }
  ExpectFault("RoiAlign", {g_.Random({2, 3, 4, 4}), g_.Random({1, 4}),
                           g_.Input({kInt64, {1}, {2}})});
}

TEST_P(SelectionTest, PoolsWithIndices) {
  for (int i = 0; i < 48; ++i) {
    const int rank = Between(1, 3);
    Extents dims = {Between(1, 2), Between(1, 3)};
    Extents taps(rank);
    Extents strides(rank);
    Extents dilations(rank);
    Extents pads(2 * taps.size());
    for (int axis = 0; axis < rank; ++axis) {
      taps[axis] = Between(1, 3);
      strides[axis] = Between(1, 3);
      dilations[axis] = OneOf({1, 1, 2});
      pads[axis] = Between(0, taps[axis] - 1);
      pads[rank + axis] = Between(0, taps[axis] - 1);
      dims.push_back(rank == 1 ? Between(5, 900) : Between(5, 20));
    }
    Expect("MaxPool", {Ties(dims, OneOf({1, 100}))},
           {{"kernel_shape", taps},
            {"strides", strides},
            {"dilations", dilations},
            {"pads", pads},
            {"ceil_mode", Between(0, 1)}},
           2, 0);
  }
}

INSTANTIATE_TEST_SUITE_P(Cpu, SelectionTest,
                         testing::ValuesIn(SupportedTargets()), NameOfTarget);

}  // namespace
}  // namespace assay::cpu
