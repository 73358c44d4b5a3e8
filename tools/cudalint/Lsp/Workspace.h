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

  void setRoot(StringRef Uri);
  /// \p Language is the editor's name for it.
  void open(StringRef Uri, StringRef Language, std::string Text,
            int64_t Version);
  void update(StringRef Uri, std::string Text, int64_t Version);
  void close(StringRef Uri);
  /// For a change on the disk.
  void invalidate() { IsStale = true; }
  /// Whether new contents of the file could change a result.
  bool reliesOn(StringRef Uri) const;
  bool isStale() const { return IsStale; }
  /// Lints the open files, and leaves their fixes unchecked. After a file is
  /// opened, the first result may be partial, and so stay stale. Gives false,
  /// and keeps the old result, if \p IsOutdated has stopped it.
  bool lintAgain(const std::function<bool()> &IsOutdated);
  /// Replaces the result with one whose fixes may be offered.
  void checkFixes();

  /// Empty for a buffer that is not linted.
  std::string pathOf(StringRef Uri) const;
  /// For an open file, the editor's own spelling.
  std::string uriOf(StringRef Path) const;
  /// The open files, and the version of each.
  std::map<std::string, int64_t> versions() const;
  /// A request for \p Paths, with the editor's text of every open file.
  LintRequest requestFor(std::vector<std::string> Paths) const;
  const LintResult &result() const { return Linted; }
  /// The errors, such as a wrong setting, that have left some files unlinted.
  const std::set<std::string> &problems() const { return Problems; }

  json::Object diagnosticOf(const Finding &Found) const;
  static json::Object diagnosticOf(const Gap &Skipped);
  /// A WorkspaceEdit.
  json::Object editOf(ArrayRef<Edit> Edits) const;

private:
  struct Document {
    std::string Uri;
    std::string Text;
    int64_t Version = 0;
  };

  bool lintAll(function_ref<void(LintRequest &)> Adjust);

  LintRequest Base;
  std::map<std::string, Document, std::less<>> Documents;
  LintMemory Memory;
  LintResult Linted;
  std::set<std::string> Problems;
  unsigned UntitledCount = 0;
  bool IsStale = false;
  /// Later, a partial result would make findings vanish and come back.
  bool HasNewDocument = false;
  bool AreFixesChecked = false;
};

lsp::Range rangeOf(Span Where);

} // namespace cudalint

#endif
