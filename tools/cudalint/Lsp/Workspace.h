// The files that an editor has open, and what linting them gave.

#ifndef CUDALINT_TOOLS_CUDALINT_LSP_WORKSPACE_H
#define CUDALINT_TOOLS_CUDALINT_LSP_WORKSPACE_H

#include "cudalint/Driver/Lint.h"
#include "llvm/Support/LSP/Protocol.h"

namespace cudalint {

namespace json = llvm::json;
namespace lsp = llvm::lsp;

/// Paths are those of the engine, with links followed.
class Workspace {
public:
  explicit Workspace(LintRequest Base) : Base(std::move(Base)) {}

  void setRoot(const lsp::URIForFile &Root);
  void update(const lsp::URIForFile &Uri, std::string Text, int64_t Version);
  void close(const lsp::URIForFile &Uri);
  /// For a change on the disk.
  void invalidate() { IsStale = true; }
  bool isStale() const { return IsStale; }
  /// Lints the open files. After an error there are no findings.
  Error lintAgain();

  static std::string pathOf(const lsp::URIForFile &Uri);
  /// For an open file, the editor's own spelling.
  std::string uriOf(StringRef Path) const;
  /// The open files, and the version of each.
  std::map<std::string, int64_t> versions() const;
  /// A request for \p Paths, with the editor's text of every open file.
  LintRequest requestFor(std::vector<std::string> Paths) const;
  const LintResult &result() const { return Linted; }

  json::Object diagnosticOf(const Finding &Found) const;
  /// A WorkspaceEdit.
  json::Object editOf(ArrayRef<Edit> Edits) const;

private:
  struct Document {
    std::string Uri;
    std::string Text;
    int64_t Version = 0;
  };

  LintRequest Base;
  std::map<std::string, Document, std::less<>> Documents;
  LintResult Linted;
  bool IsStale = false;
};

lsp::Range rangeOf(Span Where);

} // namespace cudalint

#endif
