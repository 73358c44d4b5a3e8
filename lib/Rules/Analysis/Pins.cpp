#include "Analysis/Pins.h"
#include "Analysis/StatedReleases.h"
#include "cudalint/Core/Guides.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Cuda/ToolkitPaths.h"
#include "cudalint/Rules/Causes.h"
#include "llvm/Support/Regex.h"

namespace cudalint {

/// An image or a workflow shows only one way in which a project is built.
static bool isManifest(StringRef Name) {
  return llvm::any_of(ArrayRef<StringRef>{"requirements*.txt", "env*.yml",
                                          "env*.yaml", "dependencies.yaml",
                                          "pyproject.toml", "pixi.toml",
                                          "setup.py"},
                      [&](StringRef Glob) { return matchesGlob(Glob, Name); });
}

/// The file \p Name if it lists what the project depends on, or else null.
static const SourceFile *manifestNamed(FileStore &Files, StringRef Folder,
                                       StringRef Name) {
  if (!isManifest(Name) && !Name.ends_with(".yml") && !Name.ends_with(".yaml"))
    return nullptr;
  static const llvm::Regex CondaList("^dependencies:", llvm::Regex::Newline);
  const SourceFile *File = Files.read(resolvePath(Folder, Name));
  return File && (isManifest(Name) || (File->contents().contains("channels:") &&
                                       CondaList.match(File->contents())))
             ? File
             : nullptr;
}

namespace {

/// Its last two groups are the major and the minor release.
struct PinPattern {
  Pins::Tool Of;
  llvm::Regex Form;
};

} // namespace

static ArrayRef<PinPattern> pinPatterns() {
  using Tool = Pins::Tool;
  auto Bounded = [](StringRef Names) {
    return llvm::Regex(
        ("(^|[[:space:]\"':])(" + Names +
         ")(>=?[0-9.]+, ?)? ?(==?|~=|[<>]=?) ?\"?=*([0-9]+)(\\.[0-9]+)?")
            .str());
  };
  static const PinPattern Patterns[] = {
      {Tool::Cuda,
       Bounded("cuda-version|cuda-nvcc|cuda-?toolkit|pytorch-cuda")},
      // Of wheels: `2.2.0+cu118`, `spconv-cu126`, `cupy-cuda12x`.
      {Tool::Cuda,
       llvm::Regex("(\\+|%2B|/whl/|[a-z]-)cu(da)?(1[0-9])([0-9])?")},
      {Tool::Torch, Bounded("torch|pytorch")},
      {Tool::Torch, llvm::Regex("/torch-([0-9]+)(\\.[0-9]+)")},
      {Tool::CMake, Bounded("cmake")},
      {Tool::Cudnn, Bounded("cudnn|nvidia-cudnn-cu1[0-9]")}};
  return Patterns;
}

/// The highest release that the match allows.
static unsigned releaseOf(ArrayRef<StringRef> Groups) {
  unsigned Major = 0, Minor = Pins::AnyMinor;
  llvm::to_integer(Groups.drop_back().back(), Major, 10);
  bool HasMinor = llvm::to_integer(Groups.back().ltrim('.'), Minor, 10);
  if (!llvm::is_contained(Groups, "<"))
    return Major * 100 + Minor;
  return std::max(Major * 100 + (HasMinor ? Minor : 0), 1U) - 1;
}

Pins::Pins(RuleContext &Context) : Context(Context) {
  for (const Build &Project : Context.Builds.Builds)
    if (Project.IsInImage && Project.KnowsToolkit)
      for (const Configuration &Variant : Project.Configurations)
        if (Variant.compilesCuda())
          CudaOfImages =
              std::max(CudaOfImages,
                       releaseOfCuda(Variant.Toolkits.back().versionMacro()));
}

/// Whether the string around \p Match has other words, as a message does.
static bool isInProse(StringRef Line, StringRef Match) {
  size_t Begin = Match.data() - Line.data();
  return Line.slice(Line.find_last_of("\"'", Begin) + 1,
                    Line.find_first_of("\"';", Begin + Match.size()))
             .trim()
             .count(' ') > Match.count(' ');
}

void Pins::readLine(const SourceFile &File, StringRef Line, Tool Pinned,
                    Pin &Highest) {
  SmallVector<StringRef> Groups;
  for (const auto &[Of, Form] : pinPatterns())
    for (StringRef Rest = Line; Of == Pinned && Form.match(Rest, &Groups);
         Rest = Rest.substr(Groups[0].end() - Rest.begin())) {
      StringRef Match = Groups[0].ltrim(" \t\"':");
      unsigned Release = releaseOf(Groups);
      auto Begin = uint32_t(Match.data() - File.contents().data());
      if (File.path().ends_with(".py") && isInProse(Line, Match))
        continue;
      if (llvm::is_contained(Groups, ">=") || llvm::is_contained(Groups, ">"))
        Highest.Least =
            std::max(Highest.Least,
                     Groups.back().empty() ? Release - AnyMinor : Release);
      else if (Release > Highest.Release)
        Highest = {Release,
                   {&File, Begin, uint32_t(Begin + Match.size())},
                   Highest.Least};
    }
}

const Pins::Pin &Pins::pinIn(StringRef Folder, Tool Pinned) {
  auto [Entry, IsNew] = Known.try_emplace({Folder.str(), Pinned});
  Pin &Highest = Entry->second;
  if (!IsNew)
    return Highest;
  for (const DirectoryEntry &Each : Context.Files.list(Folder)) {
    const SourceFile *File = manifestNamed(Context.Files, Folder, Each.Name);
    for (unsigned Line = 1; File && Line <= File->lineCount(); ++Line)
      readLine(*File, File->line(Line).split('#').first, Pinned, Highest);
  }
  return Highest;
}

const Pins::Pin &Pins::statedIn(StringRef Folder, Tool Pinned) {
  auto [Entry, IsNew] = Stated.try_emplace({Folder.str(), Pinned});
  Pin &Own = Entry->second;
  if (!IsNew || Folder.empty() || !Context.Files.isInProject(Folder))
    return Own;
  for (const SourceFile *Guide : guidesIn(Context.Files, Folder))
    readStatedReleases(*Guide, Pinned, Own);
  const Pin &Above = statedIn(llvm::sys::path::parent_path(Folder), Pinned);
  Own = {std::max(Own.Release, Above.Release),
         Own.Where ? Own.Where : Above.Where};
  return Own;
}

bool Pins::isChosenByUser(Tool Pinned) const {
  const RuleOptions &Options = Context.Options;
  return Options.IsPorting ||
         ((Pinned == Tool::Cuda || Pinned == Tool::Cudnn) &&
          Options.AreToolkitsChosen) ||
         (Pinned == Tool::Torch && Options.IsTorchChosen);
}

static void mark(Finding &Found, Pins::Tool Pinned, Span Where) {
  static constexpr StringRef Names[] = {"CUDA", "PyTorch", "CMake", "cuDNN"};
  Found.Cause = FailsOnlyPastPins;
  Found.Notes.push_back(
      {Where, ("the project keeps to an older " + Names[size_t(Pinned)] +
               " here, so it is no error yet")
                  .str()});
}

void Pins::excuse(Finding &Found, const Compile &Step, unsigned Since) {
  for (const FragileWord &Each : Step.Fragile)
    for (const Text *Word : {&Each.Word, &Each.Operand})
      if (std::optional<VersionedPath> Path = versionedToolkitIn(*Word);
          Path && !isChosenByUser(Tool::Cuda)) {
        if (Path->Major * 100 + Path->Minor.value_or(AnyMinor) < Since)
          mark(Found, Tool::Cuda, Path->Version.origin());
        return;
      }
  excuse(Found, Tool::Cuda, Since);
}

void Pins::excuse(Finding &Found, Tool Needed, unsigned Since) {
  if (!Found.Where || isChosenByUser(Needed) ||
      (Needed == Tool::Cuda && CudaOfImages >= Since))
    return;
  StringRef Home = llvm::sys::path::parent_path(Found.Where.File->path());
  bool HasOpenBound = false;
  for (StringRef Folder = Home;
       !Folder.empty() && Context.Files.isInProject(Folder);
       Folder = llvm::sys::path::parent_path(Folder)) {
    const auto &[Release, Where, Least] = pinIn(Folder, Needed);
    if (Least >= Since)
      return;
    HasOpenBound |= Least != 0;
    if (!Release)
      continue;
    if (Release < Since)
      mark(Found, Needed, Where);
    return;
  }
  // A README gives the oldest CMake that will do, even where it does not say
  // so.
  if (HasOpenBound || Needed == Tool::CMake)
    return;
  if (const Pin &Asked = statedIn(Home, Needed);
      Asked.Where && Asked.Release < Since)
    mark(Found, Needed, Asked.Where);
}

} // namespace cudalint
