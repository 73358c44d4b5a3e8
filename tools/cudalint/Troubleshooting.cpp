#include "Troubleshooting.h"
#include "cudalint/Core/EmbeddedFile.h"
#include "llvm/ADT/StringExtras.h"

namespace cudalint {

ArrayRef<EmbeddedFile> manualPages();

/// Each starts with its title.
static auto sections() {
  return llvm::drop_begin(
      llvm::split(findEmbedded(manualPages(), "troubleshooting.md"), "\n## "));
}

static StringRef errorsOf(StringRef Section) {
  StringRef Body = Section.split("\n\n").second;
  return Body.consume_front("```text\n") ? Body.split("\n```").first : "";
}

/// Quotes, case and spacing differ from one tool and terminal to the next.
static std::string lettersOf(StringRef Words) {
  std::string Letters;
  for (char C : Words)
    if (llvm::isAlnum(C))
      Letters += llvm::toLower(C);
  return Letters;
}

static bool occursIn(StringRef Letters, StringRef Message) {
  for (StringRef Part : llvm::split(Message, "...")) {
    std::string Wanted = lettersOf(Part);
    size_t At = Letters.find(Wanted);
    if (At == StringRef::npos)
      return false;
    Letters = Letters.drop_front(At + Wanted.size());
  }
  return !Message.empty();
}

std::vector<StringRef> sectionsAbout(StringRef Pasted) {
  std::string Letters = lettersOf(Pasted);
  std::vector<StringRef> Found;
  for (StringRef Section : sections())
    if (llvm::any_of(llvm::split(errorsOf(Section), '\n'),
                     [&](StringRef Each) { return occursIn(Letters, Each); }))
      Found.push_back(Section);
  return Found;
}

std::vector<StringRef> knownErrors() {
  std::vector<StringRef> Titles;
  for (StringRef Section : sections())
    if (!errorsOf(Section).empty())
      Titles.push_back(Section.split('\n').first);
  return Titles;
}

} // namespace cudalint
