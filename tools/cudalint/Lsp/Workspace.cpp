#include "Workspace.h"
#include "cudalint/Core/Wording.h"
#include "cudalint/Driver/ProjectRoot.h"
#include "cudalint/Report/Utf16.h"
#include "llvm/Support/FileSystem.h"

namespace cudalint {

namespace fs = llvm::sys::fs;

lsp::Range rangeOf(Span Where) {
  auto At = [&](uint32_t Offset) {
    return lsp::Position(Where.File->lineOf(Offset) - 1,
                         utf16UnitsBefore(*Where.File, Offset));
  };
  return {At(Where.Begin), At(Where.End)};
}

std::string Workspace::pathOf(const lsp::URIForFile &Uri) {
  llvm::SmallString<256> Real;
  return (fs::real_path(Uri.file(), Real) ? Uri.file() : Real.str()).str();
}

std::string Workspace::uriOf(StringRef Path) const {
  if (auto Open = Documents.find(Path); Open != Documents.end())
    return Open->second.Uri;
  return llvm::cantFail(lsp::URIForFile::fromFile(Path)).uri().str();
}

void Workspace::setRoot(const lsp::URIForFile &Root) {
  Base.Directory = pathOf(Root);
}

void Workspace::update(const lsp::URIForFile &Uri, std::string Text,
                       int64_t Version) {
  Documents[pathOf(Uri)] = {Uri.uri().str(), std::move(Text), Version};
  IsStale = true;
}

void Workspace::close(const lsp::URIForFile &Uri) {
  std::erase_if(Documents, [&](const auto &Entry) {
    return Entry.second.Uri == Uri.uri();
  });
  IsStale = true;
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
  for (const auto &[Path, Open] : Documents)
    Request.Overlays[Path] = Open.Text;
  return Request;
}

Error Workspace::lintAgain() {
  IsStale = false;
  Linted = {};
  std::vector<std::string> Paths;
  // A file that was never saved is in no project yet.
  for (const auto &[Path, Open] : Documents)
    if (fs::is_regular_file(Path) && !isInstalledHeader(Path))
      Paths.push_back(Path);
  return lint(requestFor(std::move(Paths))).moveInto(Linted);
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
