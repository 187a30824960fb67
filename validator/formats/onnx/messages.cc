#include "validator/formats/onnx/messages.h"

#include <algorithm>

#include "validator/formats/onnx/wire.h"

namespace assay::onnx {

const char* KindName(AttributeKind kind) {
  constexpr const char* kNames[] = {
      "undefined",      "float",      "int",         "string",
      "tensor",         "graph",      "floats",      "ints",
      "strings",        "tensors",    "graphs",      "sparse_tensor",
      "sparse_tensors", "type_proto", "type_protos", "unknown"};
  return kNames[static_cast<size_t>(kind)];
}

bool LooksLikeModel(ByteSpan bytes) {
  constexpr uint32_t kModelFields[] = {
      Varint(1),    Delimited(2), Delimited(3), Delimited(4),  Varint(5),
      Delimited(6), Delimited(7), Delimited(8), Delimited(14), Delimited(25)};
  constexpr int kEnoughFields = 3;
  pbf_reader field(AsText(bytes).data(), bytes.size());
  int seen = 0;
  try {
    for (; seen < kEnoughFields && field.next(); field.skip()) {
      if (std::ranges::count(kModelFields, field.tag_and_type()) == 0)
        return false;
      ++seen;
    }
  } catch (const protozero::end_of_buffer_exception&) {
    // A model that is cut short is still a model.
    return seen > 1;
  } catch (const protozero::exception&) {
    return false;
  }
  return seen > 1;
}

void ForEachPiece(const TensorMessage& tensor, DataField field,
                  absl::FunctionRef<void(std::string_view)> visit) {
  for (pbf_reader reader(tensor.bytes.data(), tensor.bytes.size());
       reader.next(static_cast<uint32_t>(field));) {
    visit(Piece(reader));
  }
}

bool ForEachVarint(std::string_view run,
                   absl::FunctionRef<void(uint64_t)> visit) {
  const char* const end = run.data() + run.size();
  try {
    for (const char* at = run.data(); at != end;)
      visit(protozero::decode_varint(&at, end));
    return true;
  } catch (const protozero::exception&) {
    return false;
  }
}

}  // namespace assay::onnx
