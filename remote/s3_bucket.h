#ifndef ASSAY_REMOTE_S3_BUCKET_H_
#define ASSAY_REMOTE_S3_BUCKET_H_

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "base/body.h"
#include "remote/s3_settings.h"
#include "remote/s3_url.h"

namespace assay {

class S3Transport;

struct S3Object {
  std::string key;
  int64_t size_bytes = 0;
  // Changes with the contents.
  std::string etag;
  std::chrono::system_clock::time_point modified;
};

struct S3Range {
  int64_t offset = 0;
  // Negative for all the rest.
  int64_t size = -1;
  // If set, ABORTED unless this is still the object's.
  std::string etag;
};

struct S3Condition {
  // Only if there is no such object.
  bool is_new = false;
  // If set, only in place of the object that has it.
  std::string etag;
};

// The objects of one bucket. Keys are any UTF-8, not encoded. Every call
// retries what may pass, and is UNAVAILABLE if it does not. NOT_FOUND is a
// missing key, FAILED_PRECONDITION a missing bucket or the wrong region, and
// PERMISSION_DENIED bad credentials. Messages name the object. Thread-safe, and
// copies share their connections.
class S3Bucket {
 public:
  // With S3Settings::FromEnvironment(). Sends nothing yet.
  static absl::StatusOr<S3Bucket> Open(const std::string& name);
  S3Bucket(const std::string& name, const S3Settings& settings);

  std::string UrlOf(const std::string& key) const;

  absl::StatusOr<S3Object> Head(const std::string& key) const;
  // RESOURCE_EXHAUSTED if it has more than `max_bytes`, and OUT_OF_RANGE if it
  // ends before the range does.
  absl::StatusOr<std::string> Get(const std::string& key, int64_t max_bytes,
                                  const S3Range& range = {}) const;
  // Gives `sink` each byte once, in order, resuming after a broken connection.
  // ABORTED if the object is replaced meanwhile.
  absl::Status Read(const std::string& key, const ByteSink& sink) const;

  // Atomic, at any size. ABORTED if the condition does not hold, which may be
  // the work of this very call if an answer was lost: look at the object.
  absl::Status Put(const std::string& key, const Body& body,
                   const S3Condition& condition = {}) const;
  // Does not mind a missing key.
  absl::Status Delete(const std::string& key) const;

  // Visits each object whose key starts with `prefix`, in the service's order
  // (on S3, that of the keys' bytes), with one page in memory. An error from
  // `visit` ends the listing, and is its result.
  absl::Status List(
      const std::string& prefix,
      const std::function<absl::Status(const S3Object&)>& visit) const;

 private:
  absl::Status ReadOnce(const std::string& key, const ByteSink& sink,
                        const S3Range& range) const;

  std::shared_ptr<const S3Transport> transport_;
};

}  // namespace assay

#endif  // ASSAY_REMOTE_S3_BUCKET_H_
