#ifndef ASSAY_BACKENDS_OPENCL_KERNELS_SOURCES_H_
#define ASSAY_BACKENDS_OPENCL_KERNELS_SOURCES_H_

// The text of each file in this folder, which the build embeds.

namespace assay::opencl::source {

// These two start every program.
extern const char kParameters[];
extern const char kCommon[];

extern const char kBinary[];
extern const char kIndexing[];
extern const char kMap[];
extern const char kMovement[];
extern const char kPooling[];
extern const char kReduction[];
extern const char kResize[];
extern const char kRowQuantization[];
extern const char kSoftmax[];

// Of the operators that multiply matrices. The first two go before the others.
extern const char kLayerParameters[];
extern const char kLayerFunction[];
extern const char kAttention[];
extern const char kProduct[];
extern const char kProductTiles[];
extern const char kProductVectors[];
extern const char kRecurrent[];

}  // namespace assay::opencl::source

#endif  // ASSAY_BACKENDS_OPENCL_KERNELS_SOURCES_H_
