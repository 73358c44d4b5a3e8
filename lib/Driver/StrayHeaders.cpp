#include "StrayHeaders.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/CompilerArguments.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/Path.h"

namespace cudalint {

/// Each costs a search of the project.
static constexpr size_t MaxStrayHeaders = 64;

static bool isCommentedInclude(StringRef Line) {
  Line = Line.ltrim();
  return Line.consume_front("//") && Line.ltrim().starts_with("#");
}

/// Whether the path that ends at \p End in \p File is that of a namesake.
static bool meansNamesake(const SourceFile &File, size_t End,
                          const SourceFile &Header, FileStore &Files) {
  StringRef Before = File.contents().take_front(End);
  StringRef Quoted = Before.substr(Before.find_last_of("\"<\n") + 1);
  if (!isCodeFile(File.path()) || Quoted.contains('\\'))
    return false;
  std::string Beside =
      resolvePath(llvm::sys::path::parent_path(File.path()), Quoted);
  const SourceFile *Found = Files.isFile(Beside) ? Files.read(Beside) : nullptr;
  return Found ? Found != &Header
               : !Header.path().ends_with_insensitive(resolvePath("/", Quoted));
}

/// Whether \p File quotes the header's name, other than in a dead block.
static bool namesHeader(const SourceFile &File, const SourceFile &Header,
                        FileStore &Files, const DeadBlocks &Dead) {
  StringRef Text = File.contents(),
            Name = llvm::sys::path::filename(Header.path());
  for (size_t At = 0; (At = Text.find(Name, At)) != StringRef::npos; ++At)
    if (isOneOf(Text.substr(At + Name.size(), 1), {"\"", ">", "'", "`"}) &&
        !(isCodeFile(File.path()) &&
          isCommentedInclude(Text.slice(Text.rfind('\n', At) + 1, At))) &&
        !Dead.contains({&File, uint32_t(At), uint32_t(At)}) &&
        !meansNamesake(File, At + Name.size(), Header, Files))
      return true;
  return false;
}

FileSet strayHeaders(ArrayRef<Finding> Findings, const SourceModel &Sources,
                     const Audience &Users, FileStore &Files,
                     ArrayRef<std::string> ProjectFiles,
                     const DeadBlocks &Dead) {
  FileSet Read;
  bool SourcesLaunch = false;
  for (const Unit &Each : Sources.Units)
    SourcesLaunch |= !isHeaderFile(Each.Files.front()->path()) &&
                     !Each.LaunchPositions.empty();
  for (const Unit *Each : Sources.DefaultUnits)
    if (!isHeaderFile(Each->Files.front()->path()))
      Read.insert_range(Each->Files);
  auto MayBeStray = [&](const SourceFile *File) {
    return isHeaderFile(File->path()) && !Read.contains(File) &&
           !Users.mayInclude(File->path());
  };
  llvm::SetVector<const SourceFile *> Suspects;
  for (const Finding &Each : Findings)
    if (SourcesLaunch && MayBeStray(Each.Where.File))
      Suspects.insert(Each.Where.File);
  llvm::DenseMap<const SourceFile *, SmallVector<const SourceFile *, 1>> Named;
  SmallVector<const SourceFile *> Used;
  for (size_t At = 0; At < Suspects.size(); ++At) {
    const SourceFile *Header = Suspects[At];
    SmallVector<const SourceFile *> Namers;
    bool IsUsed = llvm::any_of(ProjectFiles, [&](StringRef Path) {
      const SourceFile *File =
          isCodeFile(Path) || speaksOfCode(Path) ? Files.read(Path) : nullptr;
      if (!File || File == Header || !namesHeader(*File, *Header, Files, Dead))
        return false;
      Namers.push_back(File);
      return !MayBeStray(File) || Suspects.size() > MaxStrayHeaders;
    });
    if (IsUsed) {
      Used.push_back(Header);
      continue;
    }
    Suspects.insert_range(Namers);
    for (const SourceFile *Each : Namers)
      Named[Each].push_back(Header);
  }
  FileSet Stray(llvm::from_range, Suspects);
  while (!Used.empty())
    if (const SourceFile *Header = Used.pop_back_val(); Stray.erase(Header))
      llvm::append_range(Used, Named.lookup(Header));
  return Stray;
}

} // namespace cudalint
