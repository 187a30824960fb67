#ifndef ASSAY_BACKENDS_POOL_QUARANTINE_H_
#define ASSAY_BACKENDS_POOL_QUARANTINE_H_

#include <cstdint>
#include <map>
#include <mutex>
#include <string>

#include "absl/status/status.h"
#include "backends/pool/caller.h"
#include "validator/ir/limits.h"

namespace assay {

// Keeps out, for a while, the models that keep killing their workers.
// Thread-safe.
class Quarantine {
 public:
  explicit Quarantine(const Limits& limits) : limits_(limits) {}

  void RecordDeath(const std::string& model_id, const absl::Status& cause);
  // After a run that the worker survived, or an unload.
  void Clear(const std::string& model_id);

  // FAILED_PRECONDITION, with the reason, while the model is kept out.
  absl::Status Check(const std::string& model_id) const;
  int size() const;

 private:
  struct Record {
    int64_t deaths = 0;
    std::string last_cause;
    Clock::time_point end;
  };

  const Limits limits_;
  mutable std::mutex mutex_;
  std::map<std::string, Record> records_;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_POOL_QUARANTINE_H_
