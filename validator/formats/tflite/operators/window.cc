#include "validator/ir/attributes/window.h"

#include "validator/formats/tflite/operator_reader.h"
#include "validator/formats/tflite/operators/families.h"

namespace assay::tflite {
namespace {

absl::Status ImportGather(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options, reader.Options<fb::WindowGather>(
                                            fb::MoreOptions::WindowGather));
  auto& indexing = node.attributes.emplace<WindowIndexing>();
  indexing.index_vector_axis = options->index_vector_axis();
  ASSIGN_OR_RETURN(indexing.window_axes, reader.Copy(options->offset_axes()));
  ASSIGN_OR_RETURN(indexing.dropped_axes,
                   reader.Copy(options->collapsed_axes()));
  ASSIGN_OR_RETURN(indexing.index_map, reader.Copy(options->index_map()));
  ASSIGN_OR_RETURN(indexing.slice_sizes, reader.Copy(options->slice_sizes()));
  return absl::OkStatus();
}

absl::Status ImportScatter(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options, reader.Options<fb::WindowScatter>(
                                            fb::MoreOptions::WindowScatter));
  node.subgraphs = {options->subgraph()};
  auto& indexing = node.attributes.emplace<WindowIndexing>();
  indexing.index_vector_axis = options->index_vector_axis();
  ASSIGN_OR_RETURN(indexing.window_axes, reader.Copy(options->window_axes()));
  ASSIGN_OR_RETURN(indexing.dropped_axes,
                   reader.Copy(options->inserted_axes()));
  ASSIGN_OR_RETURN(indexing.index_map, reader.Copy(options->index_map()));
  return absl::OkStatus();
}

absl::Status ImportPad(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options, reader.Options<fb::InteriorPad>(
                                            fb::MoreOptions::InteriorPad));
  auto& amounts = node.attributes.emplace<InteriorPadAttributes>();
  ASSIGN_OR_RETURN(amounts.low, reader.Copy(options->low()));
  ASSIGN_OR_RETURN(amounts.high, reader.Copy(options->high()));
  ASSIGN_OR_RETURN(amounts.interior, reader.Copy(options->interior()));
  return absl::OkStatus();
}

absl::Status ImportReduceWindow(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options, reader.Options<fb::ReduceWindow>(
                                            fb::MoreOptions::ReduceWindow));
  ASSIGN_OR_RETURN(const int function,
                   reader.Enum("reduce_function", options->function(),
                               static_cast<int>(Combiner::kAny) + 1));
  if (function == 0)
    return Fault(
        node.rule,
        "option reduce_function is UNSUPPORTED but must name a function");
  node.attributes =
      ReduceWindowAttributes{.combiner = static_cast<Combiner>(function)};
  return absl::OkStatus();
}

absl::Status ImportGeneralReduceWindow(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const auto* options,
                   reader.Options<fb::GeneralReduceWindow>(
                       fb::MoreOptions::GeneralReduceWindow));
  node.subgraphs = {options->subgraph()};
  auto& lists = node.attributes.emplace<ReduceWindowAttributes>();
  ASSIGN_OR_RETURN(lists.window, reader.Copy(options->window()));
  ASSIGN_OR_RETURN(lists.strides, reader.Copy(options->strides()));
  ASSIGN_OR_RETURN(lists.window_dilations,
                   reader.Copy(options->window_dilations()));
  ASSIGN_OR_RETURN(lists.input_dilations,
                   reader.Copy(options->base_dilations()));
  ASSIGN_OR_RETURN(lists.padding, reader.Copy(options->padding()));
  if (lists.window.empty())
    return Fault(node.rule, "option window_dimensions is missing");
  return absl::OkStatus();
}

constexpr TypeSet kWholeByteTypes =
    (kIntegerTypes - kPackedTypes) | kFloatTypes | TypeSet{DataType::kBool};
constexpr TypeSet kComplexTypes = {DataType::kComplex64, DataType::kComplex128};
constexpr OperandLimits kReduceLimits = {
    .types = kQuantizedTypes | kIndexTypes |
             TypeSet{DataType::kBool, DataType::kFloat32, DataType::kFloat64},
    .max_rank = 6};

constexpr OperatorRow kRows[] = {
    {"STABLEHLO_GATHER",
     OpKind::kWindowGather,
     Rule::kGather,
     2,
     1,
     ImportGather,
     {.types = kWholeByteTypes | TypeSet{DataType::kComplex64}}},
    {"STABLEHLO_SCATTER",
     OpKind::kWindowScatter,
     Rule::kScatterNd,
     3,
     1,
     ImportScatter,
     {.types = kWholeByteTypes - TypeSet{DataType::kBfloat16}}},
    {"STABLEHLO_PAD",
     OpKind::kInteriorPad,
     Rule::kPad,
     2,
     1,
     ImportPad,
     {.types = kWholeByteTypes | kComplexTypes, .max_rank = 6}},
    {"REDUCE_WINDOW", OpKind::kReduceWindow, Rule::kReduceWindow, 5, 1,
     ImportReduceWindow, kReduceLimits},
    {"STABLEHLO_REDUCE_WINDOW", OpKind::kReduceWindow, Rule::kReduceWindow, 2,
     1, ImportGeneralReduceWindow, kReduceLimits},
};

}  // namespace

std::span<const OperatorRow> WindowRows() { return kRows; }

}  // namespace assay::tflite
