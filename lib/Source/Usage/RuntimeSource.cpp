#include "Usage/RuntimeSource.h"
#include "HeaderFileSystem.h"
#include "cudalint/Cuda/ApiTables.h"

namespace cudalint {

bool namesKernelFile(StringRef String) {
  return (String.ends_with(".cu") || String.ends_with(".cuh")) &&
         String.find_first_of(" \n\"") == StringRef::npos;
}

Text sourceOfFile(StringRef Name) {
  return Text(("#include \"" + Name.ltrim('/') + "\"\n").str());
}

bool offersStandardHeaders(StringRef String) {
  return !String.contains("#include") &&
         (String.contains("/usr/include") || String.contains("/cuda/std"));
}

/// Options can define any other macro, and they are not followed.
static bool testsUnknownMacro(const Guard &Each) {
  bool IsUnknown = false;
  forEachWord(Each.Test.text(), [&](StringRef Word) {
    IsUnknown |= !llvm::isDigit(Word.front()) &&
                 !llvm::is_contained({"defined", "__CUDACC_RTC__", "__CUDACC__",
                                      "__CUDA_ARCH__", "__cplusplus"},
                                     Word);
  });
  return IsUnknown;
}

static SourceFlags nvrtcFlags(const SourceFlags &Host) {
  SourceFlags Flags{Language::Cxx, Host.CudaVersion};
  Flags.Defines = {"__CUDACC__", "__CUDACC_RTC__", "__CUDA_ARCH__=750"};
  Flags.IncludeDirs = Host.IncludeDirs;
  return Flags;
}

/// Returns the passed headers that \p Contents includes.
static std::vector<std::string> checkText(const Text &Contents,
                                          const RuntimeSource &Program,
                                          RuntimeHost In, Usage &Uses) {
  if (!Contents.str().contains("include"))
    return {};
  SourceFile Substitute(In.Path.str(), Contents.str().str());
  std::unique_ptr<Preprocessed> Source =
      In.Frontend.run(In.Path, nvrtcFlags(In.Flags), &Substitute);
  llvm::append_range(Uses.OtherFiles, Source->Facts.Files);

  std::vector<std::string> Passed;
  for (const ForeignInclude &Include : Source->Directives.Includes) {
    std::string Header = Include.Where.text().str();
    if (Source->Directives.isUnder(Include, testsUnknownMacro))
      continue;
    if (Program.Headers.contains(Header)) {
      Passed.push_back(Header);
    } else if (deviceHeaderFor(Header) &&
               !In.Frontend.headers().hasFileNamed(Header)) {
      Span Where = Include.Where;
      if (Where.File == &Substitute) {
        Text Name = Contents.slice(Where.Begin, Where.End);
        Where = Name.spelling() ? Name.spelling() : Name.origin();
      }
      Uses.RuntimeIncludes.push_back({Header, Where, Program.Compiler});
    }
  }
  return Passed;
}

void findHostHeaders(const RuntimeSource &Program, RuntimeHost In,
                     Usage &Uses) {
  std::vector<std::string> Reached =
      checkText(Program.Contents, Program, In, Uses);
  for (size_t At = 0; At < Reached.size(); ++At)
    for (std::string &Header :
         checkText(Program.Headers.at(Reached[At]), Program, In, Uses))
      if (!llvm::is_contained(Reached, Header))
        Reached.push_back(std::move(Header));
}

} // namespace cudalint
