// What the locations of one run of the preprocessor mean. It outlives the run
// if other runs take over its tokens.

#ifndef CUDALINT_LIB_SOURCE_LEX_ORIGIN_H
#define CUDALINT_LIB_SOURCE_LEX_ORIGIN_H

#include "cudalint/Cuda/CompilerArguments.h"
#include "cudalint/Source/Tokens.h"
#include "clang/Basic/Diagnostic.h"
#include "clang/Basic/DiagnosticOptions.h"
#include "clang/Basic/FileManager.h"
#include "clang/Basic/LangOptions.h"
#include "clang/Basic/SourceManager.h"

namespace cudalint {

class Origin final : public Locator {
public:
  Origin(llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> Headers,
         Language Lang);

  Span spelling(const Token &Tok) const override;
  Span place(const Token &Tok) const override;
  Span expansion(const Token &Tok) const override;
  bool isFromMacro(const Token &Tok) const override;
  /// As Preprocessed::forEachOrigin.
  void forEachOrigin(const Token &Tok, function_ref<void(Span)> Visit) const;

  /// The token at a location in a file.
  Span spanAt(clang::SourceLocation Location) const;

  clang::DiagnosticOptions DiagnosticOptions;
  clang::DiagnosticsEngine Diagnostics;
  /// Its own, so that every path that this run tries is noted as an input.
  clang::FileManager Files;
  clang::SourceManager Sources;
  clang::LangOptions Options;
  llvm::DenseMap<clang::FileID, const SourceFile *> FileOfId;
};

} // namespace cudalint

#endif
