#ifndef ASSAY_BACKENDS_POOL_TUNE_PROCESS_H_
#define ASSAY_BACKENDS_POOL_TUNE_PROCESS_H_

namespace assay {

// Sets the allocator and the limit on descriptors for a process that passes
// many tensors to a pool. Call it before any thread starts.
void TuneProcess();

}  // namespace assay

#endif  // ASSAY_BACKENDS_POOL_TUNE_PROCESS_H_
