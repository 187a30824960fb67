#ifndef ASSAY_TESTS_BACKENDS_CPU_ONNX_CHECKS_H_
#define ASSAY_TESTS_BACKENDS_CPU_ONNX_CHECKS_H_

#include <cmath>
#include <string>
#include <utility>

#include "tests/backends/cpu/target_test.h"
#include "tests/support/onnx_graph.h"

namespace assay::cpu {

class OnnxChecks : public TargetTest {
 protected:
  using OnnxGraph = test::OnnxGraph;

  // Adds a node to the graph that `g_` has been given operands for, checks the
  // graph, and starts a new one.
  void Expect(const std::string& type, const OnnxGraph::Names& inputs,
              const OnnxGraph::Attributes& attributes = {}, int outputs = 1,
              double tolerance = kFloatTolerance) {
    g_.Result(type, inputs, attributes, outputs);
    const OnnxGraph graph = std::exchange(g_, {});
    SCOPED_TRACE(graph.description());
    const auto model = test::ModelFromBytes(graph.Serialize());
    ASSERT_TRUE(model.ok()) << model.status();
    test::ExpectMatchesReference(*model, graph.inputs(),
                                 test::Guarded(MakeCpuBackend(GetParam())),
                                 tolerance, OneOf({1, 2, 3}));
  }

  // The same, for a graph that the backend must refuse in the reference's
  // words.
  void ExpectFault(const std::string& type, const OnnxGraph::Names& inputs,
                   const OnnxGraph::Attributes& attributes = {}) {
    g_.Result(type, inputs, attributes);
    const OnnxGraph graph = std::exchange(g_, {});
    const auto model = test::ModelFromBytes(graph.Serialize()).value();
    const absl::Status fault =
        test::RunModel(model, graph.inputs(), {MakeCpuBackend(GetParam())})
            .status();
    EXPECT_EQ(fault.code(), absl::StatusCode::kInvalidArgument) << fault;
    EXPECT_EQ(fault, test::RunModel(model, graph.inputs()).status());
  }

  std::string Scalar(double value, DataType dtype = DataType::kFloat32) {
    return g_.Constant({dtype, {}, {value}});
  }

  // One axis is long.
  Extents Dims(int rank) {
    Extents dims(rank);
    for (int64_t& extent : dims) extent = Between(1, 6);
    dims[Between(0, rank - 1)] = Channels();
    return dims;
  }
  std::string Spread(const Extents& dims, double least, double most,
                     DataType dtype = DataType::kFloat32) {
    test::Array array =
        test::RandomArray(DataType::kFloat32, dims, Between(1, 1000));
    array.dtype = dtype;
    for (double& value : array.values)
      value = std::lerp(least, most, (value + 1) / 2);
    return g_.Input(array);
  }

  OnnxGraph g_;
};

}  // namespace assay::cpu

#endif  // ASSAY_TESTS_BACKENDS_CPU_ONNX_CHECKS_H_
