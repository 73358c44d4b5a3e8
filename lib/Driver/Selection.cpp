#include "Selection.h"
#include "FindFiles.h"
#include "Independence.h"
#include "cudalint/Build/Readers.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Driver/ProjectRoot.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

namespace cudalint {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

bool isLintable(StringRef Path) {
  return isCodeFile(Path) || isBuildFile(Path);
}

Error errorIn(const LintRequest &Request, StringRef Path, const Twine &Rest) {
  return llvm::createStringError(relativePath(Request.Directory, Path) + ":" +
                                 Rest);
}

namespace {

class Selector {
public:
  explicit Selector(const LintRequest &Request) : Request(Request) {}

  Expected<std::vector<Selection>> run() {
    std::map<std::string, std::vector<std::string>> NamedByRoot;
    llvm::StringMap<std::string> RootOfFolder;
    for (const std::string &Given : Request.Paths) {
      llvm::SmallString<256> Path;
      if (std::error_code Failure = Request.Disk->getRealPath(
              resolvePath(Request.Directory, Given), Path))
        return llvm::createStringError(Given + ": " + Failure.message());
      StringRef Folder =
          fs::is_directory(Path) ? Path.str() : path::parent_path(Path);
      std::string &Project = RootOfFolder[Folder];
      if (Project.empty())
        Project = findProjectRoot(Folder, Request.Directory, Finder);
      NamedByRoot[Project].emplace_back(Path);
    }
    for (const auto &[Project, Named] : NamedByRoot) {
      Root = Project;
      SettingsOfFolder.clear();
      if (Error Failure = selectIn(Named))
        return Failure;
    }
    return std::move(Result);
  }

private:
  /// Reads \p Path and the files that it extends, for the files in \p Scope.
  /// \p Chain holds the files that have led here.
  Expected<Settings> load(const std::string &Path, StringRef Scope,
                          std::vector<std::string> Chain = {}) {
    Expected<SourceFile> File = readTextFile(Path);
    if (!File)
      return errorIn(Request, Path, " " + llvm::toString(File.takeError()));
    StringRef Folder = path::parent_path(Path);
    // Settings that are kept elsewhere speak of the project at hand.
    bool IsElsewhere = !Request.SettingsFile.empty() && !isWithin(Root, Path);
    Expected<Settings> Own =
        parseSettings(*File, IsElsewhere ? Root : Folder,
                      !IsElsewhere && isWithin(Folder, Scope) ? Folder : Scope);
    if (!Own)
      return errorIn(Request, Path, llvm::toString(Own.takeError()));
    if (Own->Extends.empty())
      return Own;
    Chain.push_back(Path);
    Expected<std::string> Next = findExtended(Own->Extends, Chain);
    if (!Next)
      return errorIn(Request, Path,
                     " it extends '" + Own->Extends +
                         "': " + llvm::toString(Next.takeError()));
    Expected<Settings> Base = load(*Next, Scope, std::move(Chain));
    return Base ? Base->overriddenBy(*Own) : std::move(Base);
  }

  Expected<std::string> findExtended(StringRef Written,
                                     ArrayRef<std::string> Chain) {
    std::string Path = resolvePath(path::parent_path(Chain.back()), Written);
    StringRef First = path::parent_path(Chain.front());
    std::string Project =
        isWithin(Root, First) ? Root : findProjectRoot(First, First, Finder);
    llvm::SmallString<256> Real;
    std::error_code Failure = fs::real_path(Path, Real);
    if (!isWithin(Project, Failure ? StringRef(Path) : Real.str()))
      return llvm::createStringError("that is outside the project");
    if (Failure)
      return llvm::createStringError(Failure.message());
    if (!llvm::is_contained(Chain, Real))
      return Real.str().str();
    std::string Cycle;
    for (const std::string &Each : Chain)
      Cycle += relativePath(Request.Directory, Each) + " -> ";
    return llvm::createStringError("that makes a cycle, " + Cycle +
                                   relativePath(Request.Directory, Real));
  }

  /// On a command line, it may be a whole path, or lead upwards.
  PathPattern patternOfFlag(StringRef Given) const {
    if (!Given.starts_with("../") &&
        !(Given.starts_with("/") && isWithin(Root, Given)))
      return Settings{Request.Directory, Root}.pattern(Given);
    return {Root,
            "/" + relativePath(Root, resolvePath(Request.Directory, Given))};
  }

  /// The settings for the files in \p Folder, with the flags laid over them.
  Expected<const Settings *> settingsFor(StringRef Folder) {
    if (const Settings *Known = SettingsOfFolder.lookup(Folder))
      return Known;
    std::string Path = Folder.empty() ? Request.SettingsFile
                                      : resolvePath(Folder, SettingsFileName);
    if (!Folder.empty() &&
        (!Request.SettingsFile.empty() || !fs::exists(Path))) {
      Expected<const Settings *> Above = settingsFor(path::parent_path(Folder));
      return Above ? SettingsOfFolder[Folder] = *Above : std::move(Above);
    }
    Settings Own;
    if (!Path.empty())
      if (Error Failure =
              load(Path, Folder.empty() ? Root : Folder).moveInto(Own))
        return Failure;
    Own.Directory = Folder;
    for (const std::string &Pattern : Request.Exclude)
      Own.Exclude.push_back(patternOfFlag(Pattern));
    return SettingsOfFolder[Folder] =
               &AllSettings.emplace_back(Own.overriddenBy(Request.Flags));
  }

  /// Whether the closest settings exclude the file, or those further up do.
  Expected<bool> isExcluded(StringRef Path) {
    for (StringRef Folder = path::parent_path(Path); !Folder.empty();) {
      Expected<const Settings *> Chosen = settingsFor(Folder);
      if (!Chosen)
        return Chosen.takeError();
      if ((*Chosen)->excludes(Path))
        return true;
      Folder = path::parent_path((*Chosen)->Directory);
    }
    return false;
  }

  Error selectIn(ArrayRef<std::string> Named) {
    // A wrong setting is an error even where there is nothing to lint.
    for (const std::string &Path : Named)
      if (Error Failure = settingsFor(Path).takeError())
        return Failure;
    FileStore Files(Request.Disk, Root);
    auto [All, Gaps] = Finder.find(Files, Named);
    std::vector<std::string> Included;
    llvm::StringSet<> NamedSet(llvm::from_range, Named);
    std::map<std::string, llvm::StringSet<>> WantedBySettings;
    auto IsRequested = [&](StringRef Path) {
      while (!Path.empty() && !NamedSet.contains(Path))
        Path = path::parent_path(Path);
      return !Path.empty();
    };
    for (const std::string &Path : All) {
      bool IsWanted = IsRequested(Path);
      Expected<bool> IsExcluded = isExcluded(Path);
      if (!IsExcluded && IsWanted)
        return IsExcluded.takeError();
      // Wrong settings elsewhere in the project do not concern this run.
      if (llvm::expectedToOptional(std::move(IsExcluded)).value_or(false))
        continue;
      Included.push_back(Path);
      if (IsWanted)
        WantedBySettings[SettingsOfFolder[path::parent_path(Path)]->Directory]
            .insert(Path);
    }
    llvm::StringSet<> Apart;
    if (WantedBySettings.size() > 1)
      Apart = findIndependent(Files, Included,
                              llvm::to_vector_of<StringRef>(
                                  llvm::make_first_range(WantedBySettings)));
    for (auto &[Folder, Wanted] : WantedBySettings)
      Result.push_back(
          {Root, *SettingsOfFolder[Folder], All,
           Apart.contains(Folder) ? filesIn(Folder, Included).vec() : Included,
           std::move(Wanted)});
    llvm::erase_if(Gaps, [&](const Gap &Each) {
      return !IsRequested(Each.Path) ||
             llvm::expectedToOptional(isExcluded(Each.Path + "/."))
                 .value_or(false);
    });
    if (!Gaps.empty() && WantedBySettings.empty())
      Result.push_back({Root, *llvm::cantFail(settingsFor(Named.front()))});
    if (!Gaps.empty())
      Result.back().Gaps = std::move(Gaps);
    return Error::success();
  }

  const LintRequest &Request;
  FileFinder Finder;
  /// Of the project at hand.
  std::string Root;
  std::deque<Settings> AllSettings;
  llvm::StringMap<const Settings *> SettingsOfFolder;
  std::vector<Selection> Result;
};

} // namespace

Error lintTextAs(LintRequest &Request, StringRef Path, std::string Text) {
  std::string Whole = resolvePath(Request.Directory, Path);
  if (Path.empty() || Path.ends_with("/") || fs::is_directory(Whole))
    return llvm::createStringError("'" + Path + "' is no file's name");
  if (llvm::SmallString<256> Real; !fs::real_path(Whole, Real)) {
    Whole = Real.str();
  } else {
    auto Added = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
    Added->addFile(Whole, 0, llvm::MemoryBuffer::getMemBufferCopy(Text));
    // The disk is on top, so that it has the last word on the folders.
    auto Both = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(Added);
    if (std::error_code Failure =
            Added->setCurrentWorkingDirectory(Request.Directory))
      return llvm::errorCodeToError(Failure);
    Both->pushOverlay(Request.Disk);
    Request.Disk = Both;
  }
  Request.Paths = {Whole};
  Request.Overlays[Whole] = std::move(Text);
  return Error::success();
}

Expected<std::vector<Selection>> selectFiles(const LintRequest &Request) {
  return Selector(Request).run();
}

} // namespace cudalint
