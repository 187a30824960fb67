#ifndef ASSAY_VALIDATOR_FORMATS_ONNX_WIRE_H_
#define ASSAY_VALIDATOR_FORMATS_ONNX_WIRE_H_

// Fields of a Protobuf message, read in place.

#include <cstdint>
#include <protozero/pbf_reader.hpp>
#include <string_view>

namespace assay::onnx {

using protozero::pbf_reader;
using protozero::pbf_wire_type;

// A field of another wire type than its own is skipped, as Protobuf does.
constexpr uint32_t Varint(uint32_t field) {
  return protozero::tag_and_type(field, pbf_wire_type::varint);
}
constexpr uint32_t Fixed32(uint32_t field) {
  return protozero::tag_and_type(field, pbf_wire_type::fixed32);
}
constexpr uint32_t Delimited(uint32_t field) {
  return protozero::tag_and_type(field, pbf_wire_type::length_delimited);
}

inline std::string_view Text(pbf_reader& field) {
  const protozero::data_view view = field.get_view();
  return {view.data(), view.size()};
}

// The contents of a delimited field, or the encoding of a single number.
inline std::string_view Piece(pbf_reader& field) {
  if (field.wire_type() == pbf_wire_type::length_delimited) return Text(field);
  const char* begin = field.data().data();
  field.skip();
  return {begin, field.data().data()};
}

}  // namespace assay::onnx

#endif  // ASSAY_VALIDATOR_FORMATS_ONNX_WIRE_H_
