#include "validator/targets/tflite_releases.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include "absl/strings/str_split.h"
#include "validator/formats/tflite/builtins.h"
#include "validator/targets/operator_table.h"

namespace assay {
namespace {

// The table knows all that came before this release.
constexpr Version kTableEnd = {2, 22};

struct History {
  const char* operators;
  // The first release of version 1, of version 2 and so on.
  const char* releases;
};

constexpr History kHistories[] = {
    // Layers.
    {"CONV_2D", "1.5 1.14 1.14 2.3 2.4 2.9 2.11 2.15"},
    {"DEPTHWISE_CONV_2D", "1.5 1.12 1.14 2.2 2.3 2.3 2.11"},
    {"TRANSPOSE_CONV", "1.9 2.2 2.3 2.13 2.15"},
    {"FULLY_CONNECTED",
     "1.5 1.10 1.14 1.14 2.0 2.1 2.3 2.3 2.3 2.11 2.15 2.17 2.18 2.21"},
    {"BATCH_MATMUL", "2.3 2.3 2.4 2.5"},
    {"AVERAGE_POOL_2D MAX_POOL_2D SOFTMAX", "1.5 1.14 2.3"},
    {"LOG_SOFTMAX", "1.14 1.14"},
    {"L2_NORMALIZATION", "1.5 1.14"},
    {"RESIZE_BILINEAR", "1.7 1.14 2.2 2.5"},
    {"RESIZE_NEAREST_NEIGHBOR", "1.13.1 1.14 2.3 2.4"},
    // Recurrent layers.
    {"LSTM", "1.7 1.10 1.14 2.3"},
    {"UNIDIRECTIONAL_SEQUENCE_LSTM", "1.13.1 1.14 2.3 2.12"},
    {"BIDIRECTIONAL_SEQUENCE_LSTM", "1.14 1.14 1.14"},
    {"RNN", "1.5 1.14 2.3"},
    {"UNIDIRECTIONAL_SEQUENCE_RNN BIDIRECTIONAL_SEQUENCE_RNN", "1.14 1.14 2.3"},
    {"SVDF", "1.5 1.14 2.2 2.3"},
    // Functions of one operand.
    {"RELU", "1.5 2.1 2.5"},
    {"RELU6", "1.5 1.14 2.5"},
    {"LEAKY_RELU", "1.13.1 2.3"},
    {"LOGISTIC TANH", "1.14 1.14 2.3"},
    {"GELU", "2.9 2.9"},
    {"ABS", "1.13 2.4 2.5 2.6 2.12"},
    {"EXP", "1.7 2.12"},
    {"LOG", "1.14 2.15"},
    {"SQRT", "1.10 2.21"},
    {"RSQRT", "1.10 2.5 2.15"},
    {"SIGN", "2.11 2.12"},
    {"CAST", "1.5 2.7 2.8 2.9 2.12 2.15 2.17 2.21"},
    {"QUANTIZE", "1.14 1.15 2.7 2.21 2.21 2.21"},
    {"DEQUANTIZE", "1.13.1 1.14 1.15 2.2 2.7 2.18 2.21 2.22"},
    {"FAKE_QUANT", "1.5 1.10"},
    // Functions of several.
    {"ADD", "1.5 1.14 2.4 2.6 2.13"},
    {"SUB", "1.6 1.14 2.3 2.4 2.4"},
    {"MUL", "1.5 1.14 1.15 2.3 2.6 2.11 2.13"},
    {"DIV", "1.6 2.3"},
    {"FLOOR_DIV", "1.14 1.14 2.13"},
    {"FLOOR_MOD", "1.13 2.13"},
    {"MAXIMUM MINIMUM", "1.14 1.14 2.3 2.3"},
    {"SQUARED_DIFFERENCE", "1.13.1 2.5"},
    {"EQUAL", "1.14 1.14 2.3 2.13 2.21"},
    {"NOT_EQUAL", "1.14 1.14 2.3 2.21"},
    {"LESS GREATER_EQUAL", "1.14 1.14 2.13"},
    {"GREATER LESS_EQUAL", "1.14 1.14"},
    {"SELECT", "1.14 1.14 2.12 2.12"},
    {"SELECT_V2", "2.2 2.12"},
    // Reductions.
    {"MEAN", "1.6 1.14 2.4"},
    {"SUM", "1.10 1.15"},
    {"REDUCE_MAX REDUCE_MIN", "1.11 1.14 2.5"},
    {"REDUCE_PROD", "1.11 2.6"},
    {"ARG_MAX ARG_MIN", "1.9 1.14 2.9"},
    // Shapes and movement.
    {"SQUEEZE", "1.6 2.5"},
    {"FILL", "1.13 2.3 2.5 2.12"},
    {"RANGE", "1.13 2.14"},
    {"CONCATENATION", "1.5 1.14 2.3 2.14 2.21"},
    {"SPLIT", "1.5 1.14 1.14 2.3"},
    {"SPLIT_V", "1.13.1 2.3"},
    {"PACK", "1.11 1.14 2.3 2.13"},
    {"UNPACK", "1.11 1.14 2.2 2.3"},
    {"TRANSPOSE", "1.6 1.14 1.15 2.3 2.4 2.12 2.14.4"},
    {"SLICE", "1.14 1.14 1.14 2.4 2.5 2.14 2.21"},
    {"STRIDED_SLICE", "1.6 1.14 2.1 2.2 2.5 2.6 2.14 2.14"},
    {"DYNAMIC_UPDATE_SLICE", "2.9 2.17 2.19 2.20 2.21"},
    {"PAD", "1.5 1.14 2.4 2.6 2.20"},
    {"PADV2", "1.9 1.14 2.4 2.6 2.20"},
    {"MIRROR_PAD", "1.13.1 2.3 2.12"},
    {"REVERSE_V2", "1.14 2.2 2.5"},
    {"TILE", "1.10.1 2.2 2.8"},
    {"BROADCAST_TO", "2.5 2.5 2.5"},
    {"SPACE_TO_BATCH_ND BATCH_TO_SPACE_ND", "1.6 1.14 2.3 2.12"},
    {"SPACE_TO_DEPTH", "1.5 1.14"},
    {"DEPTH_TO_SPACE", "2.1 2.5"},
    // Indexing.
    {"GATHER", "1.6 1.14 1.15 2.4 2.5 2.13 2.15"},
    {"GATHER_ND", "1.14 2.3 2.5 2.13 2.16"},
    {"EMBEDDING_LOOKUP", "1.13 1.14 1.14 2.18 2.21"},
    {"SPARSE_TO_DENSE", "1.9 1.14 1.15"},
    {"TOPK_V2", "1.7 1.14 2.13"},
    {"WHERE", "1.14 2.8"},
    // Operators with one version, by release.
    {"EMBEDDING_LOOKUP_SPARSE HASHTABLE_LOOKUP L2_POOL_2D "
     "LOCAL_RESPONSE_NORMALIZATION LSH_PROJECTION RELU_N1_TO_1 RESHAPE "
     "SKIP_GRAM",
     "1.5"},
    {"PRELU", "1.8"},
    {"FLOOR NEG SIN", "1.9"},
    {"EXPAND_DIMS POW SHAPE", "1.10"},
    {"LOGICAL_AND LOGICAL_NOT LOGICAL_OR ONE_HOT REDUCE_ANY", "1.11"},
    {"SQUARE ZEROS_LIKE", "1.12"},
    {"ADD_N CEIL COS ELU MATRIX_DIAG MATRIX_SET_DIAG RANK REVERSE_SEQUENCE "
     "ROUND UNIQUE",
     "1.14"},
    {"HARD_SWISH IF WHILE", "1.15"},
    {"NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5 SCATTER_ND", "2.1"},
    {"DENSIFY SEGMENT_SUM", "2.2"},
    {"CUMSUM", "2.4"},
    {"CALL_ONCE COMPLEX_ABS CONV_3D HASHTABLE HASHTABLE_FIND HASHTABLE_IMPORT "
     "HASHTABLE_SIZE IMAG REAL RFFT2D",
     "2.5"},
    {"ASSIGN_VARIABLE BROADCAST_ARGS CONV_3D_TRANSPOSE READ_VARIABLE "
     "REDUCE_ALL VAR_HANDLE",
     "2.6"},
    {"BUCKETIZE MULTINOMIAL RANDOM_STANDARD_NORMAL RANDOM_UNIFORM", "2.8"},
    {"ATAN2 RELU_0_TO_1 UNSORTED_SEGMENT_MAX UNSORTED_SEGMENT_PROD "
     "UNSORTED_SEGMENT_SUM",
     "2.10"},
    {"UNSORTED_SEGMENT_MIN", "2.11"},
    {"BITCAST BITWISE_XOR RIGHT_SHIFT", "2.13"},
    {"DILATE REDUCE_WINDOW STABLEHLO_RNG_BIT_GENERATOR STABLEHLO_SCATTER",
     "2.15"},
    {"STABLEHLO_ADD STABLEHLO_GATHER STABLEHLO_MAXIMUM STABLEHLO_MINIMUM "
     "STABLEHLO_MULTIPLY STABLEHLO_PAD STABLEHLO_REDUCE_WINDOW",
     "2.16"},
    {"STABLEHLO_AND STABLEHLO_CASE STABLEHLO_COMPOSITE STABLEHLO_SHIFT_LEFT",
     "2.17"},
    // In the standard resolver. TFLite records no release for them.
    {"custom:AudioSpectrogram custom:Mfcc custom:NumericVerify "
     "custom:TFLite_Detection_PostProcess",
     "1.5"},
};

// The release of each version of an operator.
struct Releases {
  const char* operators;
  std::vector<Version> of_version;
};

std::vector<Version> ParseReleases(const History& history) {
  std::vector<Version> releases;
  for (const absl::string_view text : absl::StrSplit(history.releases, ' ')) {
    releases.push_back(*ParseVersion({text.data(), text.size()}));
  }
  return releases;
}

// A row for each builtin with as many versions as LiteRT has, then the
// histories as they are.
std::vector<Releases> AllReleases() {
  const OperatorTable<History> histories(kHistories);
  std::vector<Releases> rows;
  for (const tflite::Builtin& builtin : tflite::AllBuiltins()) {
    Releases& row = rows.emplace_back(builtin.name);
    if (const History* history = histories.First({.type = builtin.name})) {
      row.of_version = ParseReleases(*history);
    }
    row.of_version.resize(builtin.newest_version, kTableEnd);
  }
  for (const History& history : kHistories) {
    rows.push_back({history.operators, ParseReleases(history)});
  }
  return rows;
}

}  // namespace

std::optional<Version> FirstTfliteRelease(const Origin& origin, int version) {
  static const auto& rows = *new std::vector(AllReleases());
  static const auto& table = *new OperatorTable<Releases>(rows);
  const Releases* row = table.First(origin);
  if (row == nullptr || version < 1 || version > std::ssize(row->of_version)) {
    return std::nullopt;
  }
  return row->of_version[version - 1];
}

}  // namespace assay
