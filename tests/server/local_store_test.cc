#include "server/store/local_store.h"

#include <gmock/gmock.h>

#include <cstdlib>
#include <fstream>
#include <thread>

#include "absl/strings/str_cat.h"
#include "base/blob.h"
#include "base/status_macros.h"

namespace assay {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

// SHA-256 of "abc", the first example in FIPS 180.
constexpr char kAbc[] =
    "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

v1::FileChunk Chunk(const std::string& data, const char* name = nullptr) {
  v1::FileChunk chunk;
  chunk.set_data(data);
  if (name != nullptr) chunk.set_name(name);
  return chunk;
}

class LocalStoreTest : public testing::Test {
 protected:
  LocalStoreTest() {
    std::string folder = testing::TempDir() + "store-XXXXXX";
    root_ = mkdtemp(folder.data());
    EXPECT_EQ(Reopen(), absl::OkStatus());
  }
  ~LocalStoreTest() override { fs::remove_all(root_); }

  absl::Status Reopen() {
    store_.reset();
    ASSIGN_OR_RETURN(store_, OpenLocalStore(root_));
    return absl::OkStatus();
  }

  absl::StatusOr<v1::ModelInfo> Add(const std::string& name,
                                    const std::vector<v1::FileChunk>& chunks = {
                                        Chunk("abc")}) {
    StagedModel staged(store_->scratch_folder(), {});
    for (const v1::FileChunk& chunk : chunks) {
      EXPECT_TRUE(staged.Append(chunk).ok());
    }
    v1::Report report;
    report.set_format("tflite");
    return store_->Add(name, staged, report, "context", std::nullopt);
  }

  // Each file as "name=contents".
  std::vector<std::string> Files(const std::string& name, int64_t version) {
    const auto opened = store_->OpenFiles(store_->Find(name, version).value());
    std::vector<std::string> files;
    for (const OpenFile& file : opened.value()) {
      files.push_back(file.name + "=");
      files.back() += AsText(Blob::Map(file.descriptor.get())->bytes());
    }
    return files;
  }

  std::vector<std::string> Names(const char* folder) {
    return ListFolder(root_ / folder).value();
  }

  Path root_;
  std::unique_ptr<ModelStore> store_;
};

TEST_F(LocalStoreTest, KeepsFilesAndReportAcrossAReopen) {
  ASSERT_TRUE(
      Add("m", {Chunk("a", "m.onnx"), Chunk("bc"), Chunk("", "../w")}).ok());
  ASSERT_TRUE(Reopen().ok());

  EXPECT_THAT(Files("m", 0), ElementsAre("m.onnx=abc", "../w="));
  const auto manifest = store_->ReadManifest(store_->Find("m", 1).value());
  EXPECT_EQ(manifest->report().format(), "tflite");
  EXPECT_EQ(manifest->report_context(), "context");
}

TEST_F(LocalStoreTest, SharesABlobUntilItsLastUserIsDeleted) {
  EXPECT_EQ(Add("a")->digest(), absl::StrCat("sha256:", kAbc));
  ASSERT_TRUE(Add("b").ok());
  EXPECT_THAT(Names("blobs/sha256"), ElementsAre(kAbc));

  ASSERT_TRUE(store_->Delete("a", 0).ok());
  EXPECT_THAT(Files("b", 1), ElementsAre("=abc"));
  ASSERT_TRUE(store_->Delete("b", 1).ok());
  EXPECT_THAT(Names("blobs/sha256"), IsEmpty());
}

TEST_F(LocalStoreTest, NeverReusesAVersion) {
  ASSERT_TRUE(Add("m").ok());
  ASSERT_TRUE(Add("m").ok());
  EXPECT_THAT(store_->Delete("m", 0).value(), ElementsAre(1, 2));
  EXPECT_TRUE(absl::IsNotFound(store_->Find("m", 0).status()));
  ASSERT_TRUE(Reopen().ok());
  EXPECT_EQ(Add("m")->version(), 3);
  EXPECT_TRUE(absl::IsNotFound(store_->Delete("m", 2).status()));
}

TEST_F(LocalStoreTest, GivesConcurrentPushesTheirOwnVersions) {
  constexpr int kPushes = 8;
  std::vector<int64_t> versions(kPushes);
  {
    std::vector<std::jthread> threads(kPushes);
    for (int i = 0; i < kPushes; ++i) {
      threads[i] = std::jthread([&, i] {
        versions[i] = Add("m", {Chunk(absl::StrCat(i))})->version();
      });
    }
  }
  ASSERT_TRUE(Reopen().ok());
  for (int i = 0; i < kPushes; ++i) {
    EXPECT_THAT(Files("m", versions[i]), ElementsAre(absl::StrCat("=", i)));
  }
}

TEST_F(LocalStoreTest, RefusesNamesThatCouldLeaveIt) {
  for (const std::string& name : std::vector<std::string>{
           "", ".", "..", "../m", "a/b", "/m", "-m", "a b", "a\nb",
           std::string("a\0b", 3), std::string(129, 'a')}) {
    EXPECT_TRUE(absl::IsInvalidArgument(Add(name).status())) << name;
  }
  for (const char* folder : {"models", "blobs/sha256", "incoming"}) {
    EXPECT_THAT(Names(folder), IsEmpty());
  }
}

TEST_F(LocalStoreTest, LeavesNothingOfAFailedWrite) {
  fs::create_symlink("nowhere", root_ / "models/m");
  EXPECT_FALSE(Add("m").ok());
  EXPECT_THAT(Names("blobs/sha256"), IsEmpty());
  EXPECT_THAT(Names("incoming"), IsEmpty());
  EXPECT_TRUE(absl::IsNotFound(store_->Find("m", 0).status()));
}

TEST_F(LocalStoreTest, ClearsAwayWhatACrashLeft) {
  ASSERT_TRUE(Add("m").ok());
  std::ofstream(root_ / "incoming/half") << "half";
  std::ofstream(root_ / "blobs/sha256" / std::string(64, '0')) << "orphan";
  ASSERT_TRUE(Reopen().ok());
  EXPECT_THAT(Names("incoming"), IsEmpty());
  EXPECT_THAT(Names("blobs/sha256"), ElementsAre(kAbc));
}

TEST_F(LocalStoreTest, TouchesNothingThatItDoesNotUnderstand) {
  ASSERT_TRUE(Add("m").ok());
  std::ofstream(root_ / "models/m/1.json") << "{";
  EXPECT_THAT(Reopen().ToString(), HasSubstr("1.json\" is damaged"));
  std::ofstream(root_ / "FORMAT") << "assay-store 2\n";
  EXPECT_THAT(Reopen().ToString(), HasSubstr("assay-store 2"));
  fs::remove(root_ / "FORMAT");
  EXPECT_THAT(Reopen().ToString(), HasSubstr("no FORMAT"));
  EXPECT_THAT(Names("blobs/sha256"), SizeIs(1));
}

TEST_F(LocalStoreTest, IsOpenToOneUserAtATime) {
  EXPECT_THAT(OpenLocalStore(root_).status().ToString(),
              HasSubstr("another server"));
}

}  // namespace
}  // namespace assay
