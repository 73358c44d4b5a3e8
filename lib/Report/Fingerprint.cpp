#include "cudalint/Report/Fingerprint.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Core/Wording.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/xxhash.h"

namespace cudalint {

static constexpr size_t MaxCodeLength = 200;

static std::string squeeze(StringRef Code) {
  std::string Result;
  for (; !Code.empty() && Result.size() < MaxCodeLength; Code = Code.substr(1))
    if (!llvm::isSpace(Code.front()))
      Result += Code.front();
  return toValidUtf8(Result);
}

static std::string hashOf(StringRef Bytes) {
  return llvm::utohexstr(llvm::xxh3_64bits(Bytes), /*LowerCase=*/true, 16);
}

std::string codeOf(const Finding &Found) { return squeeze(Found.Where.text()); }

/// The nearest line that is not blank, going from \p Line by \p Step.
static StringRef neighbour(const SourceFile &File, unsigned Line, int Step) {
  for (Line += Step; Line >= 1 && Line <= File.lineCount(); Line += Step)
    if (!File.line(Line).trim().empty())
      return File.line(Line);
  return "";
}

std::string contextOf(const Finding &Found) {
  const SourceFile &File = *Found.Where.File;
  return hashOf(squeeze(neighbour(File, Found.Where.line(), -1)) + "\n" +
                Found.Message + "\n" +
                squeeze(neighbour(File, Found.Where.atEnd().line(), 1)));
}

/// \p Code without white space, and with a number for each name that may be a
/// variable's. What follows it in its file is \p After.
static std::string withoutVariables(StringRef Code, StringRef After = "") {
  std::string Result;
  llvm::StringMap<size_t> Numbers;
  for (Code = Code.ltrim(); !Code.empty() && Result.size() < MaxCodeLength;) {
    StringRef Word = Code.take_while(isNameChar);
    Word = Word.empty() ? Code.take_front() : Word;
    Code = Code.drop_front(Word.size()).ltrim();
    StringRef Next = Code.empty() ? After.ltrim() : Code;
    bool IsCalled = Next.starts_with("(") || Next.starts_with("::") ||
                    Next.starts_with("<<<") ||
                    (Result.empty() && Next.starts_with("<"));
    if (isIdentifier(Word) && !IsCalled)
      Result.append("$").append(std::to_string(
          Numbers.try_emplace(Word, Numbers.size()).first->second));
    else
      Result += Word;
  }
  return Result;
}

Shape shapeOf(const Finding &Found) {
  const SourceFile &File = *Found.Where.File;
  std::string Own = withoutVariables(Found.Where.text(),
                                     File.contents().substr(Found.Where.End));
  // A message quotes the names that it has.
  for (StringRef Rest = Found.Message; !Rest.empty();
       Rest = Rest.split('\'').second.split('\'').second)
    Own += Rest.split('\'').first;
  unsigned First = Found.Where.line(), Last = Found.Where.atEnd().line();
  std::string Around;
  for (StringRef Line :
       {neighbour(File, First, -1), File.line(First), neighbour(File, Last, 1)})
    Around += withoutVariables(Line);
  return {hashOf(Own), hashOf(Around)};
}

bool hasCode(const SourceFile &File, StringRef Code) {
  StringRef All = File.contents();
  for (size_t At = All.find(Code.take_front()); At < All.size();
       At = All.find(Code.take_front(), At + 1)) {
    StringRef Rest = All.substr(At), Wanted = Code;
    while (!Wanted.empty() && Rest.ltrim().starts_with(Wanted.front())) {
      Rest = Rest.ltrim().drop_front();
      Wanted = Wanted.drop_front();
    }
    // It is not just a part of a longer name.
    if (Wanted.empty() && !Code.empty() &&
        !(At && isNameChar(All[At - 1]) && isNameChar(Code.front())) &&
        (Code.size() >= MaxCodeLength || Rest.empty() ||
         !isNameChar(Rest.front()) || !isNameChar(Code.back())))
      return true;
  }
  return false;
}

std::vector<std::string> fingerprintsOf(ArrayRef<Finding> Findings,
                                        StringRef Directory) {
  std::vector<std::string> Hashes;
  llvm::StringMap<unsigned> Seen;
  for (const Finding &Found : Findings) {
    std::string Key = Found.Rule + "\n" + codeOf(Found) + "\n" +
                      relativePath(Directory, Found.Where.File->path());
    Hashes.push_back(hashOf(std::to_string(Seen[Key]++) + "\n" + Key));
  }
  return Hashes;
}

} // namespace cudalint
