#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_SAMPLING_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_SAMPLING_H_

#include <cstdint>

namespace assay {

// kGridSample: (image [N,C,extents...], grid [N,points...,coordinates]) ->
// [N,C,points...]. A point has a coordinate for each spatial axis, the
// innermost first, and the image spans [-1, 1].
// kAffineGrid: (matrices [N,r,r+1], size (N,C,extents...)) -> grid
// [N,extents...,r], for r of 2 or 3. It reads only `align_corners`.
struct GridAttributes {
  enum Filter : uint8_t { kLinear, kNearest, kCubic } filter = kLinear;
  // What lies beyond the image.
  enum Padding : uint8_t { kZeros, kBorder, kReflection } padding = kZeros;
  // -1 and 1 are the middles of the corner pixels, and not their outer edges.
  bool align_corners = false;
};

// Both divide each region into bins, and give [regions,C,height,width].
// kRoiAlign: (image [N,C,H,W], regions [regions,4], int64 batch indices
// [regions]). A region is (x1, y1, x2, y2), and a bin pools bilinear samples.
// kRoiPool: (image, regions [regions,5]). A region starts with its batch index,
// and a bin is the largest of whole pixels.
struct RoiAttributes {
  int64_t height = 1;
  int64_t width = 1;
  // From the regions' coordinates to the image's.
  float scale = 1;

  // The rest is for kRoiAlign.

  // Along each axis of a bin. 0 takes about one for each pixel.
  int32_t samples = 0;
  // The largest weighted pixel of any sample, and not the samples' mean.
  bool maximum = false;
  // Whole coordinates are the pixels' edges. Otherwise they are their middles,
  // and a region is at least one pixel wide.
  bool half_pixel = false;
};

namespace roi {
enum Input { kImage, kRegions, kBatchIndices };
}  // namespace roi

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_SAMPLING_H_
