#include "validator/formats/onnx/operators/window_attributes.h"

#include <vector>

namespace assay::onnx {
namespace {

enum class AutoPad : uint8_t { kNotSet, kValid, kSameUpper, kSameLower };

AutoPad ReadAutoPad(NodeReader& reader) {
  // Some exporters write an empty text for the default.
  if (reader.Text("auto_pad").empty()) return AutoPad::kNotSet;
  return static_cast<AutoPad>(reader.Choice(
      "auto_pad", {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"}));
}

// 0 if no list tells.
absl::StatusOr<size_t> CountAxes(NodeReader& reader) {
  struct List {
    const char* name;
    size_t per_axis = 1;
  };
  constexpr List kLists[] = {{"kernel_shape"},
                             {"strides"},
                             {"dilations"},
                             {"output_padding"},
                             {"pads", 2}};
  size_t axes = 0;
  const char* source = nullptr;
  for (const auto& [name, per_axis] : kLists) {
    const size_t length = reader.Ints(name).size();
    if (length == 0) continue;
    if (source == nullptr) {
      if (length % per_axis != 0) {
        return Fault(Rule::kWindow,
                     "%s has length %d, but needs %d numbers for each axis",
                     name, length, per_axis);
      }
      axes = length / per_axis;
      source = name;
    } else if (length != axes * per_axis) {
      return Fault(Rule::kWindow,
                   "%s has length %d, but needs %d to go with %s of length %d",
                   name, length, axes * per_axis, source, axes);
    }
  }
  return axes;
}

}  // namespace

absl::StatusOr<SlidingWindow> ReadWindow(NodeReader& reader) {
  const AutoPad auto_pad = ReadAutoPad(reader);
  ASSIGN_OR_RETURN(const size_t rank, CountAxes(reader));
  SlidingWindow window = {.layout = Layout::kChannelsFirst,
                          .same_padding = auto_pad == AutoPad::kSameUpper ||
                                          auto_pad == AutoPad::kSameLower,
                          .odd_padding_before = auto_pad == AutoPad::kSameLower,
                          .fit = WindowFit::kInside,
                          .axes = std::vector<WindowAxis>(rank)};
  const auto read = [&](const char* name, int64_t WindowAxis::* field,
                        size_t first = 0) {
    const std::vector<int64_t> list = reader.Ints(name);
    for (size_t axis = 0; !list.empty() && axis < rank; ++axis)
      window.axes[axis].*field = list[first + axis];
  };
  read("strides", &WindowAxis::stride);
  read("dilations", &WindowAxis::dilation);
  read("output_padding", &WindowAxis::output_padding);
  if (auto_pad == AutoPad::kNotSet) {
    read("pads", &WindowAxis::pad_before);
    read("pads", &WindowAxis::pad_after, rank);
  }
  return window;
}

absl::StatusOr<std::vector<int64_t>> ReadWindowExtents(NodeReader& reader) {
  std::vector<int64_t> extents = reader.Ints("kernel_shape");
  if (!extents.empty()) return extents;
  return Fault(Rule::kWindow,
               "kernel_shape is empty, but needs a number for each axis");
}

absl::StatusOr<int64_t> ReadGroups(NodeReader& reader, const Node& node,
                                   const char* name) {
  const int64_t groups = reader.Int(name, 1);
  if (groups > 0) return groups;
  return Fault(node.rule, "%s is %d but must be at least 1", name, groups);
}

absl::StatusOr<ConvAttributes> ReadConvAttributes(NodeReader& reader,
                                                  const Node& node) {
  if (ReadAutoPad(reader) != AutoPad::kNotSet && reader.Has("pads")) {
    return Fault(Rule::kWindow,
                 "both auto_pad and pads are set, but only one of them may be");
  }
  ConvAttributes attributes = {
      .filter_layout = FilterLayout::kOutputInputSpatial,
      .filter_extents = reader.Ints("kernel_shape")};
  ASSIGN_OR_RETURN(attributes.window, ReadWindow(reader));
  ASSIGN_OR_RETURN(attributes.groups, ReadGroups(reader, node, "group"));
  return attributes;
}

Rule ConvRule(const ConvAttributes& attributes, const Shape& filter) {
  if (attributes.window.axes.size() == 3 || filter.rank() == 5)
    return Rule::kConv3d;
  const bool depthwise =
      attributes.groups > 1 && filter.rank() > 1 && filter[1].is(1);
  return depthwise ? Rule::kDepthwise : Rule::kConv2d;
}

}  // namespace assay::onnx
