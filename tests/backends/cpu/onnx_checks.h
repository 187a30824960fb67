#ifndef ASSAY_TESTS_BACKENDS_CPU_ONNX_CHECKS_H_
#define ASSAY_TESTS_BACKENDS_CPU_ONNX_CHECKS_H_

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

  std::string Scalar(double value, DataType dtype = DataType::kFloat32) {
    return g_.Constant({dtype, {}, {value}});
  }

  OnnxGraph g_;
};

}  // namespace assay::cpu

#endif  // ASSAY_TESTS_BACKENDS_CPU_ONNX_CHECKS_H_
