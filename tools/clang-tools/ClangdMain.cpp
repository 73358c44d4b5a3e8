// The real clangd, with the tidy module linked in and turned on.

#include "clang-tidy/ClangTidyOptions.h"
#include "cudalint/Core/LLVM.h"

// clangd installs no headers.
namespace clang::clangd {
int clangdMain(int Count, char **Arguments);
} // namespace clang::clangd

namespace cudalint {

using clang::tidy::ClangTidyOptions;
using TidyProvider = function_ref<void(ClangTidyOptions &, StringRef)>;

// The linker sends clangd's calls of a function to its __wrap_ name, and ours
// of its __real_ name to the function.
std::optional<bool> isFast(StringRef Check) asm("__wrap_" IS_FAST_SYMBOL);
std::optional<bool> stockIsFast(StringRef Check) asm("__real_" IS_FAST_SYMBOL);
ClangTidyOptions tidyOptions(TidyProvider Provider,
                             StringRef Path) asm("__wrap_" TIDY_OPTIONS_SYMBOL);
ClangTidyOptions
stockTidyOptions(TidyProvider Provider,
                 StringRef Path) asm("__real_" TIDY_OPTIONS_SYMBOL);

/// clangd drops each check that is not on its own list of fast ones.
std::optional<bool> isFast(StringRef Check) {
  return Check.starts_with("cudalint-") ? true : stockIsFast(Check);
}

/// Turns the rules on even after the `-*` that most .clang-tidy files start
/// with. Globs that name cudalint still have the last word.
ClangTidyOptions tidyOptions(TidyProvider Provider, StringRef Path) {
  ClangTidyOptions Options = stockTidyOptions(Provider, Path);
  std::string Given = Options.Checks.value_or("");
  size_t Mention = Given.find("cudalint-");
  if (Mention == std::string::npos)
    Given += ",cudalint-*";
  else
    Given.insert(Given.find_last_of(",\n", Mention) + 1, "cudalint-*,");
  Options.Checks = Given;
  Options.CheckOptions["CudalintTitlesFixes"] = "true";
  return Options;
}

} // namespace cudalint

int main(int Count, char **Given) {
  // clangd would look for Clang's own headers beside this program.
  std::string Resources = "--resource-dir=" RESOURCE_DIRECTORY;
  std::vector<char *> Arguments(Given, Given + Count + 1);
  if (std::none_of(Given, Given + Count, [](llvm::StringRef Word) {
        return Word.ltrim('-').starts_with("resource-dir");
      }))
    Arguments.insert(Arguments.begin() + 1, Resources.data());
  return clang::clangd::clangdMain(Arguments.size() - 1, Arguments.data());
}
