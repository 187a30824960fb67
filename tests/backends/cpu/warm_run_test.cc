#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>
#include <optional>

#include "backends/cpu/cpu_backend.h"
#include "backends/reference/reference_backend.h"
#include "backends/runtime/program.h"
#include "backends/runtime/session.h"
#include "gtest/gtest.h"
#include "tests/support/onnx_graph.h"

namespace {
std::atomic<int64_t> allocations = 0;
}  // namespace

#if !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer)
void* operator new(size_t size) {
  ++allocations;
  return std::malloc(std::max<size_t>(size, 1));
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept {
  std::free(memory);
}
#endif

namespace assay {
namespace {

using test::Array;
using test::OnnxGraph;
using enum DataType;

class WarmRunTest : public testing::Test {
 protected:
  void Load(const OnnxGraph& graph) {
    const auto model = test::ModelFromBytes(graph.Serialize());
    ASSERT_TRUE(model.ok()) << model.status();
    model_ = *model;
    const auto program = Program::Compile(
        model_, {MakeCpuBackend(), MakeReferenceBackend()}, Limits());
    ASSERT_TRUE(program.ok()) << program.status();
    session_.emplace(*program);
  }

  // The session's results must be the reference's.
  test::Outcome Run(const std::vector<Array>& inputs) {
    const auto got = test::RunOn(*session_, inputs);
    const auto want = test::RunModel(model_, inputs);
    EXPECT_TRUE(got.ok() && want.ok()) << got.status();
    if (!got.ok() || !want.ok()) return {};
    EXPECT_EQ(got->outputs[0].dims, want->outputs[0].dims);
    EXPECT_EQ(got->outputs[0].values, want->outputs[0].values);
    return *got;
  }

  std::shared_ptr<const ValidatedModel> model_;
  std::optional<Session> session_;
};

// The numbers below the first extent of `x`, as a column of floats.
std::string Positions(OnnxGraph& g, const std::string& x) {
  const auto scalar = [&](double value) {
    return g.Constant({kInt64, {}, {value}});
  };
  const std::string count = g.Node("Gather", {g.Node("Shape", {x}), scalar(0)});
  const std::string range = g.Node("Range", {scalar(0), count, scalar(1)});
  return g.Node("Unsqueeze",
                {g.Node("Cast", {range}, {{"to", 1}}), g.Integers({1})});
}

TEST_F(WarmRunTest, AllocatesNothing) {
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
  GTEST_SKIP() << "the sanitizer has its own operator new";
#endif
  OnnxGraph g;
  std::string x =
      g.Input(test::RandomArray(kFloat32, {20, 24}, 1), /*is_open=*/true);
  x = g.Node("MatMul",
             {g.Node("Add", {x, Positions(g, x)}), g.Weights({24, 16})});
  x = g.Node("LayerNormalization", {g.Node("Gelu", {x}), g.Weights({16})});
  x = g.Node("Unsqueeze",
             {g.Node("Concat", {x, x}, {{"axis", 1}}), g.Integers({1})});
  x = g.Node("GRU", {x, g.Weights({1, 24, 32}), g.Weights({1, 24, 8})},
             {{"hidden_size", 8}});
  x = g.Node("Transpose", {x}, {{"perm", Extents{1, 2, 0, 3}}});
  x = g.Node("Conv", {g.Node("Attention", {x, x, x}), g.Weights({4, 1, 3, 3})});
  g.Result("Softmax", {g.Node("ReduceMean", {x, g.Integers({2})})});
  ASSERT_NO_FATAL_FAILURE(Load(g));
  const std::string bytes = test::Encode(g.inputs()[0]);
  const Request request = {
      .inputs = {
          {.dtype = kFloat32, .dims = {20, 24}, .bytes = AsBytes(bytes)}}};

  const int64_t cold = allocations;
  ASSERT_TRUE(session_->Run(request).ok());
  const int64_t warm = allocations;
  ASSERT_TRUE(session_->Run(request).ok());
  EXPECT_GT(warm, cold);
  EXPECT_EQ(allocations, warm);
}

TEST_F(WarmRunTest, ComputesWhatFollowsFromShapesOnlyWhenItPlans) {
  OnnxGraph g;
  const std::string x =
      g.Input(test::RandomArray(kFloat32, {1, 3}, 1), /*is_open=*/true);
  g.Result("Add", {x, Positions(g, x)});
  ASSERT_NO_FATAL_FAILURE(Load(g));
  // More shapes than a session keeps plans for.
  for (int i = 0; i < 60; ++i) {
    const test::Outcome outcome =
        Run({test::RandomArray(kFloat32, {i % 25, 3}, i)});
    EXPECT_EQ(outcome.on(BackendKind::kCpu).operations, 1);
    EXPECT_EQ(outcome.on(BackendKind::kReference).operations, 0);
  }
}

TEST_F(WarmRunTest, FollowsOperandsThatChangeWhileShapesDoNot) {
  OnnxGraph g;
  const std::string x = g.Random({40, 3});
  const std::string begin = g.Random({1}, kInt64);
  const std::string end = g.Random({1}, kInt64);
  g.Result("Neg", {g.Node("Slice", {g.Node("Abs", {x}), begin, end})});
  ASSERT_NO_FATAL_FAILURE(Load(g));
  for (int i = 0; i < 70; ++i) {
    const double first = i % 35;
    Run({test::RandomArray(kFloat32, {40, 3}, i),
         {kInt64, {1}, {first}},
         {kInt64, {1}, {first + 2}}});
  }
}

}  // namespace

}  // namespace assay
