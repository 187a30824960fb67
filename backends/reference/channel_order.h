#ifndef ASSAY_BACKENDS_REFERENCE_CHANNEL_ORDER_H_
#define ASSAY_BACKENDS_REFERENCE_CHANNEL_ORDER_H_

#include <cstdint>
#include <span>

#include "validator/ir/attributes/sliding_window.h"
#include "validator/ir/shape.h"

namespace assay::reference {

inline std::span<const int64_t> SpatialExtents(const Extents& image,
                                               Layout layout) {
  return std::span(image).subspan(layout == Layout::kChannelsFirst ? 2 : 1,
                                  image.size() - 2);
}

// Where the channels of each pixel lie in a tensor. A pixel is a position on
// all axes but the channels, counted in row-major order.
struct ChannelOrder {
  static ChannelOrder Of(const Extents& image, Layout layout) {
    if (layout == Layout::kChannelsLast) return {image.back()};
    return {image[1], Product(SpatialExtents(image, layout))};
  }

  // The element that holds channel 0.
  int64_t First(int64_t pixel) const {
    if (stride == 1) return pixel * count;
    return pixel / stride * stride * count + pixel % stride;
  }

  int64_t count = 0;
  // From one channel to the next.
  int64_t stride = 1;
};

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_CHANNEL_ORDER_H_
