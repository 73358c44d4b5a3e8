#include "Nvrtc/RuntimeSource.h"
#include "SourceRule.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/ApiTables.h"

namespace cudalint {

static Finding describe(const std::string &Header, Span Where, Span Compiler) {
  std::string Other = deviceHeaderFor(Header).value_or("").str();
  Finding Found{
      Where,
      "NVRTC has no host headers, so at run time it stops with 'cannot "
      "open source file \"" +
          Header + "\"'; " +
          (Other.empty() ? "" : "include <" + Other + ">, or ") +
          "put this under '#ifndef __CUDACC_RTC__'",
      {{Compiler, "the source goes to NVRTC here"}}};
  if (!Other.empty() && Where.text() == Header)
    Found.Remedy = Fix{false,
                       "include " + Other,
                       {{Where, Other}},
                       "libcu++'s names are in cuda::std, and NVRTC needs the "
                       "toolkit's include folders among its options."};
  return Found;
}

/// Options can define any macro, and NVRTC lacks the host compiler's.
static bool testsUnknownMacro(const Guard &Each, const Preprocessed &Source) {
  bool IsUnknown = !Each.Turners.empty();
  forEachWord(Each.Test.text(), [&](StringRef Word) {
    IsUnknown |= (Source.hasDefined(Word) || Each.MissesMacro) &&
                 !llvm::is_contained({"__CUDACC_RTC__", "__CUDACC__",
                                      "__CUDA_ARCH__", "__cplusplus"},
                                     Word);
  });
  return IsUnknown;
}

static SourceFlags nvrtcFlags(const Code &In) {
  const SourceFlags &Host = In.flags();
  SourceFlags Flags{Language::Cxx, Host.CudaVersion};
  Flags.Defines = {"__CUDACC__", "__CUDACC_RTC__", "__CUDA_ARCH__=750"};
  // The options are among the source's strings.
  for (uint32_t At : In.tokens().strings())
    if (StringRef Option = In.tokens()[At].Text.trim('"');
        Option.consume_front("-D") || Option.consume_front("--define-macro="))
      if (StringRef Name = Option.take_while(isNameChar); !Name.empty())
        Flags.Defines.push_back(Name.str());
  Flags.IncludeDirs = Host.IncludeDirs;
  return Flags;
}

/// Returns the passed headers that \p Contents includes.
static std::vector<std::string> checkText(const Text &Contents,
                                          const RuntimeSource &Program,
                                          Code &In,
                                          std::vector<Finding> &Found) {
  if (!Contents.str().contains("include"))
    return {};
  SourceFile Substitute(In.job().Path, Contents.str().str());
  std::unique_ptr<Preprocessed> Source =
      In.preprocess(Substitute, nvrtcFlags(In));

  std::vector<std::string> Passed;
  for (const ForeignInclude &Include : Source->Directives.Includes) {
    std::string Header = Include.Where.text().str();
    if (Source->Directives.isUnder(Include.Enclosing, [&](const Guard &Each) {
          return testsUnknownMacro(Each, *Source);
        }))
      continue;
    if (Program.Headers.contains(Header)) {
      Passed.push_back(Header);
    } else if (deviceHeaderFor(Header) && !In.hasFileNamed(Header)) {
      Span Where = Include.Where;
      if (Where.File == &Substitute) {
        Text Name = Contents.slice(Where.Begin, Where.End);
        Where = Name.spelling() ? Name.spelling() : Name.origin();
      }
      Found.push_back(describe(Header, Where, Program.Compiler));
    }
  }
  return Passed;
}

static void findHostHeaders(const RuntimeSource &Program, Code &In,
                            std::vector<Finding> &Found) {
  std::vector<std::string> Reached =
      checkText(Program.Contents, Program, In, Found);
  for (size_t At = 0; At < Reached.size(); ++At)
    for (std::string &Header :
         checkText(Program.Headers.at(Reached[At]), Program, In, Found))
      if (!llvm::is_contained(Reached, Header))
        Reached.push_back(std::move(Header));
}

static std::vector<Finding> read(Code &In) {
  std::vector<Finding> Found;
  const std::vector<const SourceFile *> &Files = In.facts().Files;
  bool IsPython = !Files.empty() && Files.front()->path().ends_with(".py");
  for (const RuntimeSource &Program :
       IsPython ? findCupyKernels(*Files.front()) : findNvrtcPrograms(In))
    findHostHeaders(Program, In, Found);
  return Found;
}

const RuleSteps NvrtcHostHeader = Reporting<read>;

} // namespace cudalint
