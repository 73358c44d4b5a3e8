#include "cudalint/Core/Paths.h"
#include "gtest/gtest.h"

namespace cudalint {
namespace {

TEST(Paths, ResolveAndRelate) {
  EXPECT_EQ(resolvePath("/a/b", "../c/./d"), "/a/c/d");
  EXPECT_EQ(resolvePath("/a/b", "/e"), "/e");
  EXPECT_EQ(relativePath("/a/b", "/a/bc/d"), "../bc/d");
  EXPECT_EQ(relativePath("/a/b", "/a/b"), ".");
  EXPECT_EQ(relativePath("/", "/a"), "a");
  EXPECT_FALSE(isWithin("/a/b", "/a/bc"));
}

TEST(Paths, OnlyTwoStarsCrossFolders) {
  EXPECT_TRUE(matchesGlob("src/*.cu", "src/a.cu"));
  EXPECT_FALSE(matchesGlob("src/*.cu", "src/x/a.cu"));
  EXPECT_TRUE(matchesGlob("src/**/*.cu", "src/a.cu"));
  EXPECT_TRUE(matchesGlob("src/**/[a-c].cu", "src/x/y/a.cu"));
  EXPECT_FALSE(matchesGlob("src/**/a.cu", "lib/a.cu"));
}

} // namespace
} // namespace cudalint
