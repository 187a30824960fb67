#include "server/engine.h"

#include <gmock/gmock.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "base/bytes.h"
#include "base/status_macros.h"
#include "base/temporary_folder.h"
#include "server/call.h"
#include "server/store/local_store.h"

namespace assay {
namespace {

// Its workers are those of fake_worker.cc, which echo their input.
class EngineTest : public testing::Test {
 protected:
  absl::StatusOr<v1::UploadResponse> Upload(const UploadSettings& settings,
                                            const std::string& bytes) {
    ASSIGN_OR_RETURN(IncomingModel model, engine_.Stage());
    v1::FileChunk chunk;
    chunk.set_data(bytes);
    RETURN_IF_ERROR(model.files.Append(chunk));
    return engine_.Upload(settings, model.files, {});
  }

  absl::Status Echo(const std::string& name, const std::string& data,
                    const RunSettings& settings) {
    return HandleCall(
        engine_, {.method = "ModelInfer"},
        [&](const Caller& caller) -> absl::Status {
          v1::ModelRef reference;
          reference.set_name(name);
          ASSIGN_OR_RETURN(const v1::ModelInfo model, engine_.Find(reference));
          const Request request = {
              .inputs = {
                  {"x", DataType::kUint8, {std::ssize(data)}, AsBytes(data)}}};
          ASSIGN_OR_RETURN(const RunOutput output,
                           engine_.Run(model, settings, request, caller));
          EXPECT_THAT(output.data, testing::ElementsAre(data));
          return absl::OkStatus();
        });
  }

  const std::unique_ptr<TemporaryFolder> folder_ = *TemporaryFolder::Create();
  const Access access_;
  Engine engine_{*OpenLocalStore(folder_->path()),
                 {.limits = {.max_workers = 3}},
                 access_};
};

TEST_F(EngineTest, GivesConcurrentUploadsOfOneNameDistinctVersions) {
  std::vector<int64_t> versions(6);
  {
    std::vector<std::jthread> threads;
    for (int64_t& version : versions) {
      threads.emplace_back([&] {
        version = Upload({"m", /*if_compatible=*/true}, "abc")
                      .value()
                      .model()
                      .version();
      });
    }
  }
  EXPECT_THAT(versions, testing::UnorderedElementsAre(1, 2, 3, 4, 5, 6));
}

TEST_F(EngineTest, AnswersRightWhileEverythingHappensAtOnce) {
  ASSERT_TRUE(Upload({"steady"}, "abc").ok());
  std::atomic<int> answers = 0;
  std::atomic<bool> is_done = false;
  std::vector<std::jthread> threads;
  const auto repeat = [&](const std::function<void(int)>& act) {
    threads.emplace_back([&is_done, act] {
      for (int turn = 0; !is_done; ++turn) act(turn);
    });
  };
  for (char id = 'a'; id < 'g'; ++id) {
    repeat([&, id](int turn) {
      RunSettings settings;
      if (id == 'a') settings.sequence = {"s", turn % 3 == 0, turn % 3 == 2};
      const absl::Status status = Echo(id < 'f' ? "steady" : "churning",
                                       std::string(1 + turn % 5, id), settings);
      EXPECT_FALSE(absl::IsInternal(status) || absl::IsDataLoss(status))
          << status;
      if (status.ok()) ++answers;
      if (!status.ok())
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    });
  }
  repeat([&](int /*turn*/) {
    engine_.Index({}).IgnoreError();
    engine_.Tend();
    EXPECT_THAT(engine_.ScrapeMetrics(),
                testing::HasSubstr("assay_loaded_workers"));
  });
  for (int turn = 0; turn < 8; ++turn) {
    EXPECT_TRUE(Upload({"churning"}, std::to_string(turn % 2)).ok());
    EXPECT_FALSE(absl::IsInternal(engine_.Load("churning", {})));
    EXPECT_TRUE(turn % 2 == 0 ? engine_.Unload("churning").ok()
                              : engine_.Delete("churning", 0).ok());
  }
  while (answers < 300) std::this_thread::yield();
  is_done = true;
}

}  // namespace
}  // namespace assay
