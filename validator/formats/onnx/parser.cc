#include <algorithm>
#include <utility>

#include "validator/formats/onnx/messages.h"
#include "validator/formats/onnx/wire.h"
#include "validator/report/fault.h"

namespace assay::onnx {
namespace {

std::string_view Domain(pbf_reader& field) {
  const std::string_view domain = Text(field);
  return domain == "ai.onnx" ? "" : domain;
}

void AppendInts(pbf_reader& field, std::vector<int64_t>& ints) {
  if (field.wire_type() == pbf_wire_type::varint)
    return ints.push_back(field.get_int64());
  for (const int64_t value : field.get_packed_int64()) ints.push_back(value);
}

// Calls `read(field)` for each field, and skips those for which it returns
// false.
template <typename Read>
void ForEachField(std::string_view message, const Read& read) {
  for (pbf_reader field(message.data(), message.size()); field.next();) {
    if (!read(field)) field.skip();
  }
}

// Throws as protozero does, and as far as ParseModel(). A message that comes
// twice is merged, as Protobuf does.
class Parser {
 public:
  struct PastLimit {
    absl::Status fault;
  };

  explicit Parser(const Limits& limits) : limits_(limits) {}

  void Parse(std::string_view bytes, ModelMessage& model) {
    ForEachField(bytes, [&](pbf_reader& field) {
      switch (field.tag_and_type()) {
        case Varint(1):
          model.ir_version = field.get_int64();
          break;
        case Delimited(7):
          Parse(Text(field),
                model.graph ? *model.graph : model.graph.emplace());
          break;
        case Delimited(8):
          Append(field, model.opsets);
          break;
        case Delimited(14):
          Append(field, model.metadata);
          break;
        case Delimited(25):
          Append(field, model.functions);
          break;
        default:
          return false;
      }
      return true;
    });
  }

 private:
  // Two bytes of a file can stand for a struct of hundreds.
  void CountEntry() {
    constexpr int64_t kEntriesForEachTensor = 4;
    if (++entries_ / kEntriesForEachTensor <= limits_.max_tensors) return;
    throw PastLimit{Fault(Rule::kLimitGraphSize,
                          "the model has more than %d names, attributes and "
                          "annotations for each tensor of %s",
                          kEntriesForEachTensor,
                          DescribeLimit(limits_, &Limits::max_tensors))};
  }

  template <typename Message>
  void Append(pbf_reader& field, std::vector<Message>& messages) {
    CountEntry();
    Parse(Text(field), messages.emplace_back());
  }

  static void Parse(std::string_view bytes, std::string_view& text) {
    text = bytes;
  }

  static void Parse(std::string_view bytes, KeyValue& entry) {
    ForEachField(bytes, [&](pbf_reader& field) {
      switch (field.tag_and_type()) {
        case Delimited(1):
          entry.key = Text(field);
          break;
        case Delimited(2):
          entry.value = Text(field);
          break;
        default:
          return false;
      }
      return true;
    });
  }

  static void Parse(std::string_view bytes, OpsetImport& opset) {
    ForEachField(bytes, [&](pbf_reader& field) {
      switch (field.tag_and_type()) {
        case Delimited(1):
          opset.domain = Domain(field);
          break;
        case Varint(2):
          opset.version = field.get_int64();
          break;
        default:
          return false;
      }
      return true;
    });
  }

  void Parse(std::string_view bytes, FunctionMessage& function) {
    ForEachField(bytes, [&](pbf_reader& field) {
      switch (field.tag_and_type()) {
        case Delimited(1):
          function.name = Text(field);
          break;
        case Delimited(4):
          Append(field, function.inputs);
          break;
        case Delimited(5):
          Append(field, function.outputs);
          break;
        case Delimited(6):
          Append(field, function.attribute_names);
          break;
        case Delimited(7):
          Append(field, function.nodes);
          break;
        case Delimited(9):
          Append(field, function.opsets);
          break;
        case Delimited(10):
          function.domain = Domain(field);
          break;
        case Delimited(11):
          Append(field, function.defaults);
          break;
        case Delimited(13):
          function.overload = Text(field);
          break;
        default:
          return false;
      }
      return true;
    });
  }

  void Parse(std::string_view bytes, GraphMessage& graph) {
    if (depth_++ > limits_.max_nesting) {
      throw PastLimit{Fault(Rule::kLimitNesting, "graphs nest deeper than %s",
                            DescribeLimit(limits_, &Limits::max_nesting))};
    }
    ForEachField(bytes, [&](pbf_reader& field) {
      switch (field.tag_and_type()) {
        case Delimited(1):
          Append(field, graph.nodes);
          break;
        case Delimited(2):
          graph.name = Text(field);
          break;
        case Delimited(5):
          Append(field, graph.initializers);
          break;
        case Delimited(11):
          Append(field, graph.inputs);
          break;
        case Delimited(12):
          Append(field, graph.outputs);
          break;
        case Delimited(13):
          Append(field, graph.annotations);
          break;
        case Delimited(15):
          Append(field, graph.sparse_initializers);
          break;
        default:
          return false;
      }
      return true;
    });
    --depth_;
  }

  void Parse(std::string_view bytes, NodeMessage& node) {
    if (++nodes_ > limits_.max_operators) {
      throw PastLimit{Fault(Rule::kLimitGraphSize,
                            "the model has more operators than %s",
                            DescribeLimit(limits_, &Limits::max_operators))};
    }
    ForEachField(bytes, [&](pbf_reader& field) {
      switch (field.tag_and_type()) {
        case Delimited(1):
          Append(field, node.inputs);
          break;
        case Delimited(2):
          Append(field, node.outputs);
          break;
        case Delimited(3):
          node.name = Text(field);
          break;
        case Delimited(4):
          node.type = Text(field);
          break;
        case Delimited(5):
          Append(field, node.attributes);
          break;
        case Delimited(7):
          node.domain = Domain(field);
          break;
        case Delimited(8):
          node.overload = Text(field);
          break;
        default:
          return false;
      }
      return true;
    });
  }

  void Parse(std::string_view bytes, Attribute& attribute) {
    ForEachField(bytes, [&](pbf_reader& field) {
      switch (field.tag_and_type()) {
        case Delimited(1):
          attribute.name = Text(field);
          break;
        case Varint(20):
          attribute.kind = static_cast<AttributeKind>(
              std::min(field.get_uint64(),
                       static_cast<uint64_t>(AttributeKind::kUnknown)));
          break;
        case Delimited(21):
          attribute.reference = Text(field);
          break;
        default:
          attribute.held |= 1 << static_cast<int>(ParseValue(field, attribute));
      }
      return true;
    });
    attribute.held &= ~(1 << static_cast<int>(AttributeKind::kUndefined));
  }

  // Returns the kind of value that the field holds.
  AttributeKind ParseValue(pbf_reader& field, Attribute& attribute) {
    using enum AttributeKind;
    switch (field.tag_and_type()) {
      case Fixed32(2):
        attribute.floats = {field.get_float()};
        return kFloat;
      case Varint(3):
        attribute.ints = {field.get_int64()};
        return kInt;
      case Delimited(4):
        attribute.strings = {Text(field)};
        return kString;
      case Delimited(5):
        attribute.tensors.clear();
        Append(field, attribute.tensors);
        return kTensor;
      case Delimited(6):
        attribute.graphs.clear();
        Append(field, attribute.graphs);
        return kGraph;
      case Fixed32(7):
        attribute.floats.push_back(field.get_float());
        return kFloats;
      case Delimited(7):
        for (const float value : field.get_packed_float())
          attribute.floats.push_back(value);
        return kFloats;
      case Varint(8):
      case Delimited(8):
        AppendInts(field, attribute.ints);
        return kInts;
      case Delimited(9):
        Append(field, attribute.strings);
        return kStrings;
      case Delimited(10):
        Append(field, attribute.tensors);
        return kTensors;
      case Delimited(11):
        Append(field, attribute.graphs);
        return kGraphs;
      case Delimited(22):
        attribute.sparse_tensor = std::make_unique<SparseTensorMessage>();
        Parse(Text(field), *attribute.sparse_tensor);
        return kSparseTensor;
      case Delimited(14):
        field.skip();
        return kType;
      case Delimited(15):
        field.skip();
        return kTypes;
      case Delimited(23):
        field.skip();
        return kSparseTensors;
      default:
        field.skip();
        return kUndefined;
    }
  }

  void Parse(std::string_view bytes, TensorMessage& tensor) {
    tensor = {.bytes = bytes};
    ForEachField(bytes, [&](pbf_reader& field) {
      switch (field.tag_and_type()) {
        case Varint(1):
        case Delimited(1):
          AppendInts(field, tensor.dims);
          break;
        case Varint(2):
          tensor.type = field.get_int32();
          break;
        case Delimited(8):
          tensor.name = Text(field);
          break;
        case Delimited(13):
          Append(field, tensor.external);
          break;
        case Varint(14):
          tensor.is_external = field.get_int32() == 1;
          break;
        default:
          return NoteData(field, tensor.fields);
      }
      return true;
    });
  }

  static bool NoteData(pbf_reader& field, std::vector<DataField>& fields) {
    using enum DataField;
    for (const DataField data :
         {kFloats, kInt32s, kStrings, kInt64s, kRaw, kDoubles, kUint64s}) {
      if (field.tag() != static_cast<uint32_t>(data)) continue;
      const bool holds_some = !Piece(field).empty() || data == kStrings;
      if (holds_some && std::ranges::count(fields, data) == 0)
        fields.push_back(data);
      return true;
    }
    return false;
  }

  void Parse(std::string_view bytes, SparseTensorMessage& sparse) {
    ForEachField(bytes, [&](pbf_reader& field) {
      switch (field.tag_and_type()) {
        case Delimited(1):
          Parse(Text(field), sparse.values);
          break;
        case Delimited(2):
          Parse(Text(field), sparse.indices);
          break;
        case Varint(3):
        case Delimited(3):
          AppendInts(field, sparse.dims);
          break;
        default:
          return false;
      }
      return true;
    });
  }

  void Parse(std::string_view bytes, ValueInfo& info) {
    ForEachField(bytes, [&](pbf_reader& field) {
      switch (field.tag_and_type()) {
        case Delimited(1):
          info.name = Text(field);
          break;
        case Delimited(2):
          ParseType(Text(field), info);
          break;
        default:
          return false;
      }
      return true;
    });
  }

  void ParseType(std::string_view bytes, ValueInfo& info) {
    ForEachField(bytes, [&](pbf_reader& field) {
      switch (field.tag_and_type()) {
        // A dense tensor, or a sparse one.
        case Delimited(1):
        case Delimited(8):
          ParseTensorType(Text(field), info);
          return true;
        // A sequence, a map, an opaque or an optional value.
        case Delimited(4):
        case Delimited(5):
        case Delimited(7):
        case Delimited(9):
          info.kind = ValueInfo::Kind::kOther;
          return false;
        default:
          return false;
      }
    });
  }

  void ParseTensorType(std::string_view bytes, ValueInfo& info) {
    info.kind = ValueInfo::Kind::kTensor;
    ForEachField(bytes, [&](pbf_reader& field) {
      switch (field.tag_and_type()) {
        case Varint(1):
          info.type = field.get_int32();
          break;
        case Delimited(2):
          ParseShape(Text(field), info.shape.emplace());
          break;
        default:
          return false;
      }
      return true;
    });
  }

  void ParseShape(std::string_view bytes, std::vector<Dimension>& shape) {
    ForEachField(bytes, [&](pbf_reader& field) {
      if (field.tag_and_type() != Delimited(1)) return false;
      Parse(Text(field), shape.emplace_back());
      return true;
    });
  }

  static void Parse(std::string_view bytes, Dimension& dimension) {
    ForEachField(bytes, [&](pbf_reader& field) {
      switch (field.tag_and_type()) {
        case Varint(1):
          dimension = {.value = field.get_int64()};
          break;
        case Delimited(2):
          dimension = {.name = Text(field)};
          break;
        default:
          return false;
      }
      return true;
    });
  }

  const Limits& limits_;
  int64_t entries_ = 0;
  int64_t nodes_ = 0;
  int64_t depth_ = 0;
};

absl::Status Damaged(const char* what) {
  return WithHint(
      Fault(Rule::kOnnxIrVersion, "the file does not parse as ONNX: %s", what),
      "Download or export the file again, and compare its size and hash with "
      "the original's.");
}

}  // namespace

absl::StatusOr<ModelMessage> ParseModel(ByteSpan bytes, const Limits& limits) {
  if (bytes.size() > INT32_MAX) {
    return WithHint(
        Fault(Rule::kOnnxIrVersion,
              "the file has %d bytes, but a Protobuf message holds at most %d",
              bytes.size(), INT32_MAX),
        "Save the weights as external data.");
  }
  try {
    ModelMessage model;
    Parser(limits).Parse(AsText(bytes), model);
    return model;
  } catch (const Parser::PastLimit& past) {
    return past.fault;
  } catch (const protozero::end_of_buffer_exception&) {
    return Damaged("a field runs past the end, as when a file is cut short");
  } catch (const protozero::exception&) {
    return Damaged("a field's encoding is damaged");
  }
}

}  // namespace assay::onnx
