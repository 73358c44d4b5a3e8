#include "cudalint/Core/Text.h"
#include "gtest/gtest.h"

namespace cudalint {
namespace {

TEST(Text, SlicesKeepTheirOrigins) {
  SourceFile File("/Makefile", "SM = 86\n-arch=sm_$(SM) -O2");
  Text Flags = Text::typed({&File, 8, 17}) + Text::typed({&File, 5, 7}) +
               Text::typed({&File, 22, 26});
  std::vector<Text> Words = Flags.words();
  ASSERT_EQ(Words.size(), 2U);
  EXPECT_EQ(Words[0].str(), "-arch=sm_86");
  EXPECT_FALSE(Words[0].spelling());
  EXPECT_EQ(Words[0].slice(9).spelling(), (Span{&File, 5, 7}));
  EXPECT_EQ(Words[1].spelling().text(), "-O2");
}

TEST(Text, TraitsStayWithTheirPieces) {
  Text Flags = Text("-a ") + Text("86").mark(Text::Overridable);
  EXPECT_FALSE(Flags.words()[0].has(Text::Overridable));
  EXPECT_TRUE(Flags.words()[1].has(Text::Overridable));
}

TEST(Text, UnrelatedUnknownsHideNothing) {
  EXPECT_TRUE(Text::unknown({}).hidesCudaFlags());
  EXPECT_FALSE(Text::unknown({}, Text::Unrelated).hidesCudaFlags());
  EXPECT_FALSE(Text::unknown({}, Text::Unrelated).isKnown());
}

} // namespace
} // namespace cudalint
