// The recurrent layers of both formats against the reference.

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "tests/backends/opencl/product_test.h"

namespace assay::test {
namespace {

// Each step feeds on the rounding of the last.
constexpr double kRecurrentTolerance = 1e-4;
// That rounding can also move a hybrid layer's state to the next 8-bit step.
constexpr double kHybridTolerance = 2e-2;

using RecurrentTest = ProductTest;

TEST_F(RecurrentTest, OnnxCells) {
  struct Cell {
    const char* type;
    int64_t gates;
    std::vector<std::string> activations;
  };
  const Cell cells[] = {{"RNN", 1, {"Softsign"}},
                        {"GRU", 3, {"HardSigmoid", "Softplus"}},
                        {"LSTM", 4, {"Sigmoid", "Elu", "LeakyRelu"}}};
  const char* const directions[] = {"forward", "reverse", "bidirectional"};
  for (int turn = 0; turn < 27; ++turn) {
    const auto& [type, gates, activations] = cells[turn % 3];
    const int64_t ways = turn / 3 % 3 == 2 ? 2 : 1;
    const int64_t steps = Between(1, 4);
    const int64_t batch = Between(1, 6);
    const int64_t features = Between(1, 9);
    const int64_t units = Between(1, 7);
    const bool batch_major = Coin();
    const Extents state =
        batch_major ? Extents{batch, ways, units} : Extents{ways, batch, units};

    OnnxNode node(type, Between(1, gates == 4 ? 3 : 2));
    node.Floats(batch_major ? Extents{batch, steps, features}
                            : Extents{steps, batch, features})
        .Floats({ways, gates * units, features}, Coin())
        .Floats({ways, gates * units, units}, Coin());
    Coin() ? node.Floats({ways, 2 * gates * units}, true) : node.Skip();
    node.Skip();
    Coin() ? node.Floats(state, Coin()) : node.Skip();
    if (gates == 4) {
      node.Floats(state).Int("input_forget", Coin());
      if (Coin()) node.Floats({ways, 3 * units}, true);
    }
    if (gates == 3) node.Int("linear_before_reset", Coin());
    if (ways == 1 && Coin()) node.Texts("activations", activations);
    if (Coin()) node.Float("clip", 0.8);
    node.Int("hidden_size", units)
        .Int("layout", batch_major)
        .Text("direction", directions[turn / 3 % 3])
        .ExpectMatchesReference(OpenCl(), kRecurrentTolerance);
  }
}

// Declares the operands of one of TFLite's layers.
class Operands {
 public:
  // Adds the next operand.
  void Add(const char* role, const std::string& type, const Extents& dims,
           const std::string& quantization = "") {
    names_.push_back(absl::StrCat("t", names_.size()));
    absl::StrAppendFormat(&text_, "%s %s %s[%s]%s%s\n", role, names_.back(),
                          type, absl::StrJoin(dims, ","), quantization,
                          role == std::string("const") ? " = random" : "");
  }
  void AddWeights(bool present, const std::string& type, const Extents& dims) {
    if (!present) return Skip(1);
    Add("const", type, dims,
        type == "int8" ? absl::StrFormat(" q(0.00%d,0)", 3 + names_.size() % 5)
                       : "");
  }
  void Skip(int count) { names_.insert(names_.end(), count, "_"); }

  // `result` is what goes between the output's name and the operands.
  std::string Model(const std::string& result,
                    const std::string& options) const {
    return absl::StrFormat("%sy %s(%s) %s\noutput y", text_, result,
                           absl::StrJoin(names_, ","), options);
  }

 private:
  std::string text_;
  std::vector<std::string> names_;
};

struct Lstm {
  // From the weights of the input to the bias of the projection.
  void AddConstants(Operands& operands, const std::string& bias_type) const {
    for (const int64_t depth : {features, width()}) {
      for (int gate = 0; gate < 4; ++gate) {
        operands.AddWeights(gate > 0 || !coupled, weights, {cells, depth});
      }
    }
    for (int gate = 0; gate < 3; ++gate) {
      operands.AddWeights(peepholes && (gate > 0 || !coupled), weights,
                          {cells});
    }
    for (int gate = 0; gate < 4; ++gate) {
      operands.AddWeights(gate > 0 || !coupled, bias_type, {cells});
    }
    operands.AddWeights(projected, weights, {width(), cells});
    operands.AddWeights(projected, bias_type, {width()});
  }
  void AddStates(Operands& operands, int64_t batch) const {
    operands.Add("variable", "float32", {batch, width()});
    operands.Add("variable", "float32", {batch, cells});
  }
  int64_t width() const { return projected ? cells + 2 : cells; }

  std::string weights;
  int64_t features;
  int64_t cells;
  bool coupled = false;
  bool peepholes = false;
  bool projected = false;
};

TEST_F(RecurrentTest, TfliteLstmOnFloats) {
  for (int turn = 0; turn < 12; ++turn) {
    const bool hybrid = turn % 3 == 0;
    const Lstm lstm = {hybrid ? "int8" : "float32",
                       Between(1, 9),
                       Between(1, 7),
                       Coin(),
                       Coin(),
                       Coin()};
    const int64_t batch = Between(1, 5);
    const bool time_major = Coin();
    Operands operands;
    operands.Add("input", "float32",
                 time_major ? Extents{3, batch, lstm.features}
                            : Extents{batch, 3, lstm.features});
    lstm.AddConstants(operands, "float32");
    lstm.AddStates(operands, batch);
    ExpectMatchesReference(
        operands.Model(
            "float32 = UNIDIRECTIONAL_SEQUENCE_LSTM",
            absl::StrFormat("SequenceLstm{activation: 4, time_major: %d, "
                            "cell_clip: %g, projection_clip: %g}",
                            time_major, turn % 2 * 0.4, turn / 2 % 2 * 0.9)),
        OpenCl(), hybrid ? kHybridTolerance : kRecurrentTolerance);
  }
}

TEST_F(RecurrentTest, TfliteLstmInBothDirections) {
  const Lstm forward = {"float32", 5, 3};
  const Lstm backward = {"float32", 5, 6, true, true, true};
  Operands operands;
  operands.Add("input", "float32", {4, 2, 5});
  for (const Lstm& lstm : {forward, backward})
    lstm.AddConstants(operands, "float32");
  for (const Lstm& lstm : {forward, backward}) lstm.AddStates(operands, 2);
  operands.Skip(9);
  ExpectMatchesReference(
      operands.Model("float32 = BIDIRECTIONAL_SEQUENCE_LSTM",
                     "BidirectionalLstm{activation: 4, merge_outputs: true}"),
      OpenCl(), kRecurrentTolerance);
}

TEST_F(RecurrentTest, TfliteLstmOnIntegers) {
  for (const bool coupled : {false, true}) {
    const Lstm lstm = {"int8", 7, 11, coupled};
    Operands operands;
    operands.Add("input", "int8", {3, 5, 7}, " q(0.02,-5)");
    lstm.AddConstants(operands, "int32");
    operands.Add("variable", "int8", {3, 11}, " q(0.007,2)");
    operands.Add("variable", "int16", {3, 11}, " q(0.00048828125,0)");
    std::string text;
    for (int i = 0; i < 5; ++i) {
      absl::StrAppendFormat(&text, "intermediate i%d int8[0] q(0.007,2)\n", i);
    }
    text += operands.Model(
        "int8 q(0.007,2) = UNIDIRECTIONAL_SEQUENCE_LSTM",
        absl::StrFormat("SequenceLstm{activation: 4, cell_clip: %d}", coupled));
    ExpectMatchesReference(text, OpenCl(), 0);
  }
}

TEST_F(RecurrentTest, TheHostSeesTheStateThatTheDeviceLeaves) {
  ExpectMatchesReference(R"(
    input x float32[2,3,5]
    const w float32[7,5] = random
    const r float32[7,7] = random
    const b float32[7] = random
    variable state float32[2,7]
    first float32 = UNIDIRECTIONAL_SEQUENCE_RNN(x, w, r, b, state) SequenceRnn{activation: 4}
    again float32 = UNIDIRECTIONAL_SEQUENCE_RNN(x, w, r, b, state) SequenceRnn{activation: 3}
    output first, again, state)",
                         OpenCl(), kRecurrentTolerance);
}

}  // namespace
}  // namespace assay::test
