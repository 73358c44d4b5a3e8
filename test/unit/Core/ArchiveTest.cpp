#include "cudalint/Core/Archive.h"
#include "TestProject.h"
#include <gmock/gmock.h>

namespace cudalint {
namespace {

struct Sample {
  std::string Name;
  std::vector<uint32_t> Numbers;
  std::optional<Span> Where;
  std::shared_ptr<const std::string> First, Second;
};

class ArchiveTest : public testing::Test {
protected:
  static std::optional<Sample> read(FileStore &From, StringRef Bytes) {
    ArchiveContext Context(From);
    ArchiveReader In(Context, Bytes);
    Sample Value;
    In(Value);
    return In.succeeded() ? std::optional(Value) : std::nullopt;
  }

  std::string written() {
    auto Shared = std::make_shared<const std::string>("both");
    ArchiveWriter Out;
    Out(Sample{"name",
               {0, 300, ~0U},
               Span{Files.read("/project/a.cu"), 4, 8},
               Shared,
               Shared});
    return Out.finish();
  }

  FileStore Files = testProject({{"a.cu", "int main();"}});
};

TEST_F(ArchiveTest, GivesBackWhatWasWritten) {
  Sample Value = read(Files, written()).value_or(Sample());
  EXPECT_EQ(Value.Name, "name");
  EXPECT_THAT(Value.Numbers, testing::ElementsAre(0, 300, ~0U));
  EXPECT_EQ(Value.Where.value_or(Span()).text(), "main");
  EXPECT_THAT(Value.First, testing::Pointee(testing::Eq("both")));
  EXPECT_EQ(Value.First, Value.Second);
}

TEST_F(ArchiveTest, FailsOnEveryTruncation) {
  std::string Bytes = written();
  for (size_t Size = 0; Size < Bytes.size(); ++Size)
    EXPECT_FALSE(read(Files, StringRef(Bytes).take_front(Size))) << Size;
}

TEST_F(ArchiveTest, FailsIfASpanNoLongerFits) {
  FileStore Shorter = testProject({{"a.cu", "int"}});
  EXPECT_FALSE(read(Shorter, written()));
}

TEST(BytePoolTest, DropsStaleItemsOnceTheyAreTheGreaterPart) {
  BytePool Pool;
  uint64_t Wanted = Pool.add("wanted");
  Pool.add("stale");
  EXPECT_EQ(Pool.find(Wanted), "wanted");
  EXPECT_THAT(Pool.packWithoutStale(), testing::HasSubstr("stale"));
  Pool.add("old");
  BytePool Next;
  EXPECT_EQ(Next.unpack(Pool.packWithoutStale() + "rest"), "rest");
  EXPECT_EQ(Next.size(), 1U);
  EXPECT_EQ(Next.find(Wanted), "wanted");
}

} // namespace
} // namespace cudalint
