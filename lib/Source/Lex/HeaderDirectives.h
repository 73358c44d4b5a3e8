// Lets Clang read just the directives of headers, as its dependency scanner
// does.

#ifndef CUDALINT_LIB_SOURCE_LEX_HEADERDIRECTIVES_H
#define CUDALINT_LIB_SOURCE_LEX_HEADERDIRECTIVES_H

#include "HeaderFileSystem.h"
#include "clang/Lex/DependencyDirectivesScanner.h"
#include <map>

namespace cudalint {

class HeaderDirectives final : public clang::DependencyDirectivesGetter {
public:
  using Directive = clang::dependency_directives_scan::Directive;

  explicit HeaderDirectives(HeaderFileSystem &Headers) : Headers(Headers) {}

  std::unique_ptr<DependencyDirectivesGetter>
  cloneFor(clang::FileManager &) override {
    return std::make_unique<HeaderDirectives>(Headers);
  }

  /// Nothing for a file that is to be read whole.
  std::optional<ArrayRef<Directive>>
  operator()(clang::FileEntryRef Entry) override {
    const SourceFile *File = Headers.projectFile(Entry.getName());
    if (!File || !IsIdle(*File))
      return std::nullopt;
    auto [Known, IsNew] = Scans.try_emplace(File);
    Scan &Own = Known->second;
    if (IsNew)
      Own.HasFailed = clang::scanSourceForDependencyDirectives(
          File->contents(), Own.Tokens, Own.Directives);
    return Own.HasFailed ? std::nullopt
                         : std::optional(ArrayRef(Own.Directives));
  }

  /// Whether only its directives are wanted. Each run sets this.
  std::function<bool(const SourceFile &)> IsIdle;

private:
  struct Scan {
    SmallVector<clang::dependency_directives_scan::Token, 0> Tokens;
    SmallVector<Directive, 0> Directives;
    bool HasFailed = false;
  };

  HeaderFileSystem &Headers;
  std::map<const SourceFile *, Scan> Scans;
};

} // namespace cudalint

#endif
