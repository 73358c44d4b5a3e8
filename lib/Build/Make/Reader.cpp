// Chooses the makefiles that stand for a build, and explores each.

#include "../OutermostBuilds.h"
#include "Recipes.h"
#include "cudalint/Build/Readers.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/CompilerArguments.h"

namespace cudalint {

namespace path = llvm::sys::path;

bool isMakefile(StringRef Path) {
  std::string Lowered = path::filename(Path).lower();
  StringRef Name = Lowered, Extension = path::extension(Name);
  static constexpr StringRef OtherKinds[] = {
      ".am",   ".in",    ".cmake", ".pl",   ".py",   ".sh",
      ".md",   ".txt",   ".rst",   ".html", ".doc",  ".log",
      ".diff", ".patch", ".yml",   ".yaml", ".toml", ".json"};
  Name.consume_front("gnu");
  return (Extension == ".mk" || Extension == ".makefile" ||
          (Name.consume_front("makefile") &&
           (Name.empty() || StringRef("._-").contains(Name.front())) &&
           !llvm::is_contained(OtherKinds, Extension) &&
           // `Makefile.cu` is mostly one for CUDA, unlike `makefile_demo.cc`.
           (Name == Extension || !isCodeFile(Path)))) &&
         !isSpareCopy(Path);
}

bool hasDefaultMakefileName(StringRef Path) {
  return llvm::is_contained(make::defaultMakefileNames(), path::filename(Path));
}

/// By its text, since the way in which it starts this build was not followed.
static void addExported(const SourceFile &Makefile,
                        std::vector<StringRef> &Names) {
  bool ExportsAll = false;
  std::vector<StringRef> Set;
  for (StringRef Line : llvm::split(Makefile.all().text(), '\n')) {
    Line = Line.split('#').first;
    SmallVector<StringRef> Words;
    llvm::SplitString(Line.split('=').first, Words, " \t\r:?+");
    if (Words.empty())
      continue;
    if (Words.front() == "export")
      llvm::append_range(Names, llvm::drop_begin(Words));
    else if (Line.contains('='))
      llvm::append_range(Set, Words);
    ExportsAll |= Words.size() == 1 &&
                  isOneOf(Words.front(), {"export", ".EXPORT_ALL_VARIABLES"});
  }
  if (ExportsAll)
    llvm::append_range(Names, Set);
}

static std::vector<StringRef> exportedAbove(FileStore &Files, StringRef Path) {
  std::vector<StringRef> Found;
  for (StringRef Folder = path::parent_path(Path);
       Folder.size() > Files.root().size();) {
    Folder = path::parent_path(Folder);
    for (StringRef Name : make::defaultMakefileNames())
      if (std::string Above = resolvePath(Folder, Name); Files.isFile(Above))
        if (const SourceFile *File = Files.read(Above))
          addExported(*File, Found);
  }
  llvm::sort(Found);
  return Found;
}

static Build readMakefile(FileStore &Files, StringRef Path,
                          const BuildOptions &Options,
                          make::ParseCache &Parsed) {
  std::vector<StringRef> Exported = exportedAbove(Files, Path);
  auto Evaluate = [&](Scenario &Run) {
    make::Context Shared{Files, Run, Parsed, /*Maker=*/nullptr, Exported};
    std::vector<Target> Targets = make::evaluateMakefile(Shared, Path);
    Run.charge(Shared.Budget.used());
    return Targets;
  };
  return explore(BuildSystem::Make, Path, Options, Evaluate, &Files);
}

std::vector<Build> readMakefiles(FileStore &Files, ArrayRef<std::string> Paths,
                                 const BuildOptions &Options) {
  // Those that are likely to include others go first.
  std::vector<StringRef> Candidates;
  llvm::copy_if(Paths, std::back_inserter(Candidates), isMakefile);
  std::ranges::sort(Candidates, {}, [](StringRef Path) {
    return std::tuple(!hasDefaultMakefileName(Path), Path.count('/'), Path);
  });

  make::ParseCache Parsed;
  auto Read = [&](StringRef Path, const BuildOptions &Own) {
    return readMakefile(Files, Path, Own, Parsed);
  };
  std::vector<Build> Builds;
  for (Build &Next : readOutermost(Candidates, Files, Options, Read)) {
    // A makefile that calls on one above it does not stand for that one.
    llvm::erase_if(Builds, [&](const Build &Earlier) {
      return Next.Files.contains(Earlier.Path) &&
             (!hasDefaultMakefileName(Earlier.Path) ||
              StringRef(Earlier.Path).count('/') >=
                  StringRef(Next.Path).count('/'));
    });
    Builds.push_back(std::move(Next));
  }
  return Builds;
}

} // namespace cudalint
