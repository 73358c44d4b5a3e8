// GitLab's Code Quality report.

#include "Formats.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Wording.h"
#include "cudalint/Report/Fingerprint.h"
#include "llvm/Support/JSON.h"

namespace cudalint {

using llvm::json::Object;

static Object issueOf(const Finding &Found, StringRef Fingerprint,
                      StringRef Checkout) {
  std::string Path = relativePath(Checkout, Found.Where.File->path());
  return Object{
      {"check_name", Found.Rule},
      {"description", toValidUtf8(Found.Message)},
      {"fingerprint", Fingerprint.str()},
      {"severity", Found.Level == Severity::Error     ? "critical"
                   : Found.Level == Severity::Warning ? "major"
                                                      : "info"},
      {"location",
       Object{{"path", toValidUtf8(Path)},
              {"lines", Object{{"begin", Found.Where.line()},
                               {"end", Found.Where.atEnd().line()}}}}}};
}

void printGitLab(const Report &Result, const PrintOptions &Options,
                 raw_ostream &Out) {
  llvm::json::Array Issues;
  for (const auto &[Found, Fingerprint] : llvm::zip_equal(
           Result.Findings, fingerprintsOf(Result.Findings, Options.Checkout)))
    Issues.push_back(issueOf(Found, Fingerprint, Options.Checkout));
  llvm::json::OStream(Out, 2).value(std::move(Issues));
  Out << '\n';
}

} // namespace cudalint
