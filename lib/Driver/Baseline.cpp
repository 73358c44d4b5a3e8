#include "cudalint/Driver/Baseline.h"
#include "Selection.h"
#include "cudalint/Core/FileStore.h"
#include "cudalint/Core/Json.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Wording.h"
#include "cudalint/Core/WriteFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <map>

namespace cudalint {

namespace json = llvm::json;

static constexpr int64_t FormatVersion = 1;

KnownFinding KnownFinding::of(const Finding &Found) {
  StringRef Path = Found.Where.File->path();
  // In a build file, a word such as sm_35 is a value.
  return {toValidUtf8(Path), Found.Rule, codeOf(Found), contextOf(Found),
          isCodeFile(Path) ? shapeOf(Found) : Shape()};
}

static bool fromJSON(const json::Value &Value, KnownFinding &Known,
                     json::Path At) {
  json::ObjectMapper Fields(Value, At);
  return Fields && Fields.map("path", Known.Path) &&
         Fields.map("rule", Known.Rule) && Fields.map("code", Known.Code) &&
         Fields.map("context", Known.Context) &&
         Fields.mapOptional("shape", Known.Unnamed.Own) &&
         Fields.mapOptional("around", Known.Unnamed.Around);
}

static std::string folderOf(StringRef Path) {
  return toValidUtf8(llvm::sys::path::parent_path(Path));
}

Expected<std::vector<KnownFinding>> readBaseline(StringRef Path) {
  Expected<SourceFile> File = readTextFile(Path);
  if (!File)
    return File.takeError();
  Expected<json::Value> Parsed = parseJson(*File);
  if (!Parsed)
    return Parsed.takeError();
  json::Path::Root Problem("baseline");
  json::ObjectMapper Fields(*Parsed, Problem);
  int64_t Version = 0;
  if (!Fields || !Fields.map("version", Version))
    return Problem.getError();
  if (Version != FormatVersion)
    return llvm::createStringError("this cudalint reads version " +
                                   Twine(FormatVersion) +
                                   " of the format, not " + Twine(Version));
  std::vector<KnownFinding> Known;
  if (!Fields.map("findings", Known))
    return Problem.getError();
  for (KnownFinding &Each : Known)
    Each.Path = resolvePath(folderOf(Path), Each.Path);
  return Known;
}

Error writeBaseline(StringRef Path, ArrayRef<Finding> Findings) {
  // Sorted, and one a line, so that a new baseline makes a small diff.
  auto Known = llvm::to_vector(llvm::map_range(Findings, KnownFinding::of));
  llvm::sort(Known);
  std::string Bytes;
  llvm::raw_string_ostream Out(Bytes);
  Out << "{\"version\": " << FormatVersion << ", \"findings\": [";
  for (const KnownFinding &Each : Known) {
    Out << (&Each == Known.begin() ? "\n" : ",\n");
    json::OStream Json(Out);
    Json.object([&] {
      Json.attribute("path", relativePath(folderOf(Path), Each.Path));
      Json.attribute("rule", Each.Rule);
      Json.attribute("code", Each.Code);
      Json.attribute("context", Each.Context);
      if (!Each.Unnamed.Own.empty()) {
        Json.attribute("shape", Each.Unnamed.Own);
        Json.attribute("around", Each.Unnamed.Around);
      }
    });
  }
  return writeFile(Path, Bytes + "\n]}\n");
}

/// Removes the findings that equal a known one once \p Blur has taken some
/// detail from both, and gives the known ones that are left.
static std::vector<KnownFinding> pairOff(std::vector<Finding> &Findings,
                                         ArrayRef<KnownFinding> Known,
                                         void (*Blur)(KnownFinding &)) {
  auto KeyOf = [&](KnownFinding Each) {
    Each.Unnamed = {};
    Blur(Each);
    return Each;
  };
  std::multimap<KnownFinding, const KnownFinding *> Unpaired;
  for (const KnownFinding &Each : Known)
    Unpaired.emplace(KeyOf(Each), &Each);
  std::erase_if(Findings, [&](const Finding &Found) {
    return !Unpaired.empty() &&
           !Unpaired.extract(KeyOf(KnownFinding::of(Found))).empty();
  });
  std::vector<KnownFinding> Left;
  for (const auto &[Key, Each] : Unpaired)
    Left.push_back(*Each);
  return Left;
}

/// Likewise, for the findings whose code differs from a known one's only in the
/// names of variables, and for which \p IsSame holds.
static void
pairOffRenamed(std::vector<Finding> &Findings, std::vector<KnownFinding> &Known,
               bool (*IsSame)(const KnownFinding &Old, const Shape &New,
                              const SourceFile &File)) {
  auto KeyOf = [](const KnownFinding &Each) {
    return std::tuple(Each.Path, Each.Rule, Each.Unnamed.Own);
  };
  std::multimap<decltype(KeyOf({})), KnownFinding> Unpaired;
  for (KnownFinding &Each : std::exchange(Known, {}))
    if (Each.Unnamed.Own.empty())
      Known.push_back(std::move(Each));
    else
      Unpaired.emplace(KeyOf(Each), Each);
  std::erase_if(Findings, [&](const Finding &Found) {
    if (Unpaired.empty())
      return false;
    KnownFinding New = KnownFinding::of(Found);
    for (auto [Old, End] = Unpaired.equal_range(KeyOf(New)); Old != End;
         ++Old) {
      if (IsSame(Old->second, New.Unnamed, *Found.Where.File)) {
        Unpaired.erase(Old);
        return true;
      }
    }
    return false;
  });
  llvm::append_range(Known, llvm::make_second_range(Unpaired));
}

size_t removeKnown(std::vector<Finding> &Findings,
                   ArrayRef<KnownFinding> Known) {
  size_t Before = Findings.size();
  // The closest matches go first, so that a copy of old code is the new one.
  std::vector<KnownFinding> Left =
      pairOff(Findings, Known, [](KnownFinding &) {});
  Left =
      pairOff(Findings, Left, [](KnownFinding &Each) { Each.Context.clear(); });
  pairOffRenamed(Findings, Left,
                 [](const KnownFinding &Old, const Shape &New,
                    const SourceFile &) { return Old.Unnamed == New; });
  // If the old code is still there, it has been mended, and this is other code.
  pairOffRenamed(
      Findings, Left,
      [](const KnownFinding &Old, const Shape &, const SourceFile &File) {
        return !hasCode(File, Old.Code);
      });
  // A file that is gone may have been renamed.
  std::erase_if(Left, [](const KnownFinding &Each) {
    return llvm::sys::fs::exists(Each.Path);
  });
  pairOff(Findings, Left, [](KnownFinding &Each) { Each.Path.clear(); });
  return Before - Findings.size();
}

} // namespace cudalint
