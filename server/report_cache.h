#ifndef ASSAY_SERVER_REPORT_CACHE_H_
#define ASSAY_SERVER_REPORT_CACHE_H_

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "assay/v1/report.pb.h"

namespace assay {

// The reports that were used last, in bounded memory. Thread-safe.
class ReportCache {
 public:
  // Null if there is none.
  std::shared_ptr<const v1::Report> Find(const std::string& key);
  std::shared_ptr<const v1::Report> Add(const std::string& key,
                                        v1::Report report);

 private:
  struct Entry {
    std::string key;
    std::shared_ptr<const v1::Report> report;
    size_t bytes;
  };

  std::mutex mutex_;
  // The one that was used last is first.
  std::list<Entry> entries_;
  std::map<std::string, std::list<Entry>::iterator> places_;
  size_t bytes_ = 0;
};

}  // namespace assay

#endif  // ASSAY_SERVER_REPORT_CACHE_H_
