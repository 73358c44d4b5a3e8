#include "Workspace.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Wording.h"
#include "cudalint/Driver/ProjectRoot.h"
#include "cudalint/Report/Utf16.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

namespace cudalint {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

lsp::Range rangeOf(Span Where) {
  auto At = [&](uint32_t Offset) {
    return lsp::Position(Where.File->lineOf(Offset) - 1,
                         utf16UnitsBefore(*Where.File, Offset));
  };
  return {At(Where.Begin), At(Where.End)};
}

/// Follows the links in as much of the path as exists.
static std::string realPath(StringRef Path) {
  llvm::SmallString<256> Real;
  StringRef Folder = Path;
  while (!Folder.empty() && fs::real_path(Folder, Real))
    Folder = path::parent_path(Folder);
  return resolvePath(Real, Path.drop_front(Folder.size()).ltrim('/'));
}

std::string Workspace::pathOf(StringRef Uri) const {
  for (const auto &[Path, Open] : Documents)
    if (Open.Uri == Uri)
      return Path;
  // An untitled buffer may have a path to be saved under.
  std::string Spelt =
      Uri.consume_front("untitled:") ? "file:" + Uri.str() : Uri.str();
  auto File = llvm::expectedToOptional(lsp::URIForFile::fromURI(Spelt));
  return File && path::is_absolute(File->file()) ? realPath(File->file()) : "";
}

std::string Workspace::uriOf(StringRef Path) const {
  if (auto Open = Documents.find(Path); Open != Documents.end())
    return Open->second.Uri;
  return llvm::cantFail(lsp::URIForFile::fromFile(Path)).uri().str();
}

void Workspace::setRoot(StringRef Uri) {
  if (std::string Path = pathOf(Uri); !Path.empty())
    Base.Directory = Path;
}

/// The engine tells a file's language by its name.
static StringRef fileNameFor(StringRef Language) {
  return llvm::StringSwitch<StringRef>(Language)
      .Cases({"cuda", "cuda-cpp"}, "untitled.cu")
      .Case("cpp", "untitled.cpp")
      .Case("c", "untitled.c")
      .Cases({"make", "makefile"}, "Makefile")
      .Case("cmake", "CMakeLists.txt")
      .Case("dockerfile", "Dockerfile")
      .Case("meson", "meson.build")
      .Cases({"starlark", "bzl"}, "BUILD")
      .Case("rust", "build.rs")
      .Case("lua", "xmake.lua")
      .Case("python", "untitled.py")
      .Cases({"sh", "shellscript"}, "untitled.sh")
      .Default("untitled");
}

void Workspace::open(StringRef Uri, StringRef Language, std::string Text,
                     int64_t Version) {
  close(Uri);
  HasNewDocument = true;
  std::string Path = pathOf(Uri);
  // In the project, for its settings and headers, but in no folder of a build.
  if (Path.empty() && Uri.starts_with("untitled:"))
    Path = resolvePath(
        realPath(Base.Directory),
        (".untitled-" + Twine(++UntitledCount) + "/" + fileNameFor(Language))
            .str());
  if (!Path.empty() && !fs::is_directory(Path))
    Documents[Path] = {Uri.str(), std::move(Text), Version};
}

void Workspace::update(StringRef Uri, std::string Text, int64_t Version) {
  if (auto Open = Documents.find(pathOf(Uri)); Open != Documents.end())
    Open->second = {Uri.str(), std::move(Text), Version};
  IsStale = true;
}

void Workspace::close(StringRef Uri) {
  std::erase_if(Documents,
                [&](const auto &Entry) { return Entry.second.Uri == Uri; });
  IsStale = true;
}

bool Workspace::reliesOn(StringRef Uri) const {
  std::string Path = pathOf(Uri);
  return !Problems.empty() || path::filename(Path) == SettingsFileName ||
         path::filename(Path) == ".gitignore" ||
         llvm::any_of(Linted.Projects, [&](const auto &Project) {
           return Project->Files.wasAskedFor(Path) ||
                  llvm::is_contained(Project->Chosen.Files, Path) ||
                  Project->Chosen.Baseline == Path;
         });
}

std::map<std::string, int64_t> Workspace::versions() const {
  std::map<std::string, int64_t> Versions;
  for (const auto &[Path, Open] : Documents)
    Versions[Path] = Open.Version;
  return Versions;
}

LintRequest Workspace::requestFor(std::vector<std::string> Paths) const {
  LintRequest Request = Base;
  Request.Paths = std::move(Paths);
  auto Unsaved = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  for (const auto &[Path, Open] : Documents) {
    Request.Overlays[Path] = Open.Text;
    if (fs::exists(Path))
      continue;
    Unsaved->addFile(Path, 0, llvm::MemoryBuffer::getMemBuffer(""));
    auto Both =
        llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(Base.Disk);
    Both->pushOverlay(Unsaved);
    Request.Disk = Both;
  }
  return Request;
}

/// The folder of the settings file that applies; empty if none does.
static StringRef settingsFolderOf(StringRef Path) {
  while (!Path.empty() && !fs::exists(Path + "/" + SettingsFileName))
    Path = path::parent_path(Path);
  return Path;
}

bool Workspace::lintAll(function_ref<void(LintRequest &)> Adjust) {
  LintResult Fresh;
  std::set<std::string> Errors;
  // Apart, so that wrong settings cost only the files that they apply to.
  std::map<StringRef, std::vector<std::string>> BySettings;
  for (const auto &[Path, Open] : Documents)
    if (!isInstalledHeader(Path))
      BySettings[settingsFolderOf(Path)].push_back(Path);
  for (const auto &[Folder, Paths] : BySettings) {
    LintRequest Request = requestFor(Paths);
    Request.Memory = &Memory;
    Adjust(Request);
    Expected<LintResult> Part = lint(Request);
    if (!Part) {
      std::string Problem = llvm::toString(Part.takeError());
      for (const std::string &Path : Paths)
        Fresh.Outcome.Gaps.push_back({Path, 1, Problem});
      Errors.insert(std::move(Problem));
      continue;
    }
    if (Part->IsPartial && Request.IsOutdated && Request.IsOutdated())
      return false;
    Fresh.IsPartial |= Part->IsPartial;
    std::ranges::move(Part->Projects, std::back_inserter(Fresh.Projects));
    llvm::append_range(Fresh.Outcome.Findings, Part->Outcome.Findings);
    llvm::append_range(Fresh.Outcome.Gaps, Part->Outcome.Gaps);
  }
  sortAndDeduplicate(Fresh.Outcome);
  IsStale = Fresh.IsPartial;
  Linted = std::move(Fresh);
  Problems = std::move(Errors);
  return true;
}

bool Workspace::lintAgain(const std::function<bool()> &IsOutdated) {
  AreFixesChecked = false;
  bool Hurries = std::exchange(HasNewDocument, false);
  return lintAll([&](LintRequest &Request) {
    Request.ChecksFixes = false;
    Request.Hurries = Hurries;
    Request.IsOutdated = IsOutdated;
  });
}

void Workspace::checkFixes() {
  if (!std::exchange(AreFixesChecked, true))
    lintAll([](LintRequest &Request) { Request.ChecksFixes = true; });
}

static lsp::DiagnosticSeverity severityOf(Severity Level) {
  return Level == Severity::Error     ? lsp::DiagnosticSeverity::Error
         : Level == Severity::Warning ? lsp::DiagnosticSeverity::Warning
                                      : lsp::DiagnosticSeverity::Information;
}

json::Object Workspace::diagnosticOf(const Finding &Found) const {
  json::Array Related;
  for (const Note &Remark : Found.Notes) {
    Span Where = Remark.Where ? Remark.Where : Found.Where;
    Related.push_back(json::Object{
        {"location", json::Object{{"uri", uriOf(Where.File->path())},
                                  {"range", rangeOf(Where)}}},
        {"message", toValidUtf8(Remark.Message)}});
  }
  return json::Object{{"range", rangeOf(Found.Where)},
                      {"severity", int(severityOf(Found.Level))},
                      {"source", "cudalint"},
                      {"code", Found.Rule},
                      {"message", toValidUtf8(Found.Message)},
                      {"relatedInformation", std::move(Related)}};
}

json::Object Workspace::diagnosticOf(const Gap &Skipped) {
  int Line = std::max(Skipped.Line, 1U) - 1;
  return json::Object{
      {"range", lsp::Range({Line, 0}, {Line + 1, 0})},
      {"severity", int(lsp::DiagnosticSeverity::Information)},
      {"source", "cudalint"},
      {"code", "incomplete"},
      {"message", "not analysed: " + toValidUtf8(Skipped.Reason)}};
}

json::Object Workspace::editOf(ArrayRef<Edit> Edits) const {
  json::Object Changes;
  for (const Edit &Each : Edits)
    Changes.try_emplace(uriOf(Each.Range.File->path()), json::Array())
        .first->second.getAsArray()
        ->push_back(
            lsp::TextEdit{rangeOf(Each.Range), toValidUtf8(Each.Replacement)});
  return json::Object{{"changes", std::move(Changes)}};
}

} // namespace cudalint
