#include "backends/pool/tune_process.h"

#include <malloc.h>
#include <sys/resource.h>

#include "backends/thread_pool.h"

namespace assay {

void TuneProcess() {
  // By default glibc maps, faults in and unmaps every large message anew.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  mallopt(M_TOP_PAD, 16 << 20);
  // Each arena keeps that much, and by default there are 8 for each core.
  mallopt(M_ARENA_MAX, (AvailableCores() + 3) / 4);
  // Each concurrent run of each loaded model holds descriptors.
  rlimit files = {};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

}  // namespace assay
