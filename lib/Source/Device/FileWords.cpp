#include "Device/FileWords.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Source/Tokens.h"
#include "llvm/Support/DJB.h"

namespace cudalint {

/// In PTX, an opcode may follow `\n` or `\t` directly.
static bool followsBackslash(StringRef Text, size_t At) {
  return At && Text[At - 1] == '\\';
}

static llvm::BitVector filterOf(StringRef Text) {
  llvm::BitVector Filter(llvm::NextPowerOf2(2 * Text.size()));
  forEachWord(Text, [&](StringRef Word) {
    Word = Word.drop_front(followsBackslash(Text, Word.data() - Text.data()));
    Filter.set(llvm::djbHash(Word) & (Filter.size() - 1));
  });
  return Filter;
}

static bool hasWord(StringRef Text, StringRef Word) {
  for (size_t At = Text.find(Word); At != StringRef::npos;
       At = Text.find(Word, At + 1)) {
    size_t End = At + Word.size();
    bool Starts = At && isNameChar(Text[At - 1])
                      ? followsBackslash(Text, At - 1)
                      : !followsBackslash(Text, At);
    if (Starts && (End == Text.size() || !isNameChar(Text[End])))
      return true;
  }
  return false;
}

SmallVector<const SourceFile *>
FileWords::filesWith(StringRef Word, ArrayRef<const SourceFile *> Files) {
  uint32_t Hash = llvm::djbHash(Word);
  SmallVector<const SourceFile *> Found;
  for (const SourceFile *File : Files) {
    llvm::BitVector &Filter = Filters[File];
    if (Filter.empty())
      Filter = filterOf(File->contents());
    if (!Filter.test(Hash & (Filter.size() - 1)))
      continue;
    auto [Known, IsNew] = Searched.try_emplace({File, llvm::xxh3_64bits(Word)});
    if (IsNew)
      Known->second = hasWord(File->contents(), Word);
    if (Known->second)
      Found.push_back(File);
  }
  return Found;
}

} // namespace cudalint
