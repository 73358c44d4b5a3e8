#include "cudalint/Report/Fingerprint.h"
#include "cudalint/Core/Paths.h"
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
static std::string neighbour(const SourceFile &File, unsigned Line, int Step) {
  for (Line += Step; Line >= 1 && Line <= File.lineCount(); Line += Step)
    if (std::string Code = squeeze(File.line(Line)); !Code.empty())
      return Code;
  return "";
}

std::string contextOf(const Finding &Found) {
  const SourceFile &File = *Found.Where.File;
  return hashOf(neighbour(File, Found.Where.line(), -1) + "\n" + Found.Message +
                "\n" + neighbour(File, Found.Where.atEnd().line(), 1));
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
