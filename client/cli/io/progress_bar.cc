#include "client/cli/io/progress_bar.h"

#include <unistd.h>

#include <string>

#include "absl/strings/str_format.h"
#include "base/text.h"

namespace assay::cli {
namespace {

constexpr int64_t kLongUploadBytes = int64_t{4} << 20;
constexpr std::chrono::milliseconds kFrameTime(100);
constexpr int kWidth = 30;
constexpr char kClearLine[] = "\r\033[K";

}  // namespace

ProgressBar::~ProgressBar() {
  if (drawn_) std::fputs(kClearLine, stderr);
}

client::CallOptions ProgressBar::Attach() {
  if (isatty(STDERR_FILENO) != 1) return {};
  return {.on_progress = [this](int64_t sent, int64_t total) {
    Update(sent, total);
  }};
}

void ProgressBar::Update(int64_t sent, int64_t total) {
  const auto now = std::chrono::steady_clock::now();
  if (total < kLongUploadBytes || (now < next_drawing_ && sent < total)) return;
  next_drawing_ = now + kFrameTime;
  drawn_ = true;
  absl::FPrintF(stderr, "%suploading [%-*s] %3d%%  %s of %s", kClearLine,
                kWidth, std::string(kWidth * sent / total, '#'),
                100 * sent / total, HumanBytes(sent), HumanBytes(total));
}

}  // namespace assay::cli
