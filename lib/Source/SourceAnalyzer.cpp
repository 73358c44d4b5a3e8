#include "cudalint/Source/SourceAnalyzer.h"
#include "BodyParser.h"
#include "HeaderFileSystem.h"
#include "LinkFacts.h"
#include "Usage/DevicePasses.h"
#include "Usage/Finders.h"
#include "cudalint/Cuda/Library.h"

namespace cudalint {

SourceAnalyzer::SourceAnalyzer(FileStore &Files,
                               ArrayRef<std::string> ProjectFiles)
    : Files(Files),
      Frontend(std::make_unique<Preprocessor>(Files, ProjectFiles)),
      Passes(std::make_unique<DevicePasses>(*Frontend)) {}

SourceAnalyzer::~SourceAnalyzer() = default;

/// Notes the libraries that strings name, and the launches that no function
/// has claimed.
static void scanLeftovers(UnitContext &Context) {
  for (uint32_t At = 0; At < Context.Tokens.size(); ++At) {
    const Token &Tok = Context.Tokens[At];
    if (Tok.Type == Token::Kind::String && Tok.Text.contains("lib")) {
      if (const CudaLibrary *Library =
              libraryNamed(libraryNameOfFile(Tok.Text.trim('"'))))
        Context.Facts.OpenedLibraries |= 1U << Library->Index;
    } else if (Tok.Type == Token::Kind::LaunchOpen &&
               !Context.JudgedLaunches.contains(At)) {
      if (Span Where = Context.Source.spelling(Tok))
        Context.Facts.Gaps.push_back(Gap::at(
            Where, Tok.Partner == NoIndex
                       ? "this launch has no '>>>(...)'"
                       : "this launch is in no function that could be read"));
    }
  }
}

static Unit extractFacts(Preprocessed &Source,
                         function_ref<void(const Code &, Unit &)> AddUsage) {
  TokenList Tokens(std::move(Source.Tokens));
  Declarations Declared = scanDeclarations(Tokens);
  Unit Facts = std::move(Source.Facts);
  UnitContext Context{Tokens, Source, Declared, Facts};
  for (const Definition &Defined : Declared.Definitions)
    BodyParser::parse(Context, Defined);
  scanLeftovers(Context);
  addLinkFacts({Tokens, Source, Declared}, Facts);
  AddUsage({Tokens, Source, Declared}, Facts);
  Facts.Bases = std::move(Declared.Bases);

  if (Facts.LaunchPositions.empty()) {
    Facts.Names.clear();
    return Facts;
  }
  for (const auto &[Name, Known] : Declared.Functions)
    Facts.Names.push_back({Known.Id, Known.Position});
  llvm::sort(Facts.Names, [](Unit::Declared Left, Unit::Declared Right) {
    return std::tie(Left.Id, Left.Position) <
           std::tie(Right.Id, Right.Position);
  });
  return Facts;
}

/// Whether \p Other must give the tokens that \p Used gave.
static bool givesSameTokens(const Preprocessed &Source, const SourceFlags &Used,
                            const SourceFlags &Other) {
  if (Used.Lang != Other.Lang || Used.IncludeDirs != Other.IncludeDirs ||
      Used.ForcedIncludes != Other.ForcedIncludes ||
      (Used.Standard != Other.Standard && Source.dependsOn("__cplusplus")))
    return false;
  if (Used.CudaVersion != Other.CudaVersion &&
      (Source.dependsOn("__CUDALINT_VERSION__") ||
       Source.dependsOn("__CUDALINT_MAJOR__") ||
       Source.dependsOn("__CUDALINT_MINOR__")))
    return false;
  auto OnlyIdleOnesAreMissing = [&](const SourceFlags &From,
                                    const SourceFlags &In) {
    return llvm::all_of(From.Defines, [&](StringRef Define) {
      return llvm::is_contained(In.Defines, Define) ||
             !Source.dependsOn(Define.substr(0, Define.find_first_of("=(")));
    });
  };
  return OnlyIdleOnesAreMissing(Used, Other) &&
         OnlyIdleOnesAreMissing(Other, Used);
}

SourceResult SourceAnalyzer::analyze(const SourceJob &Job) {
  SourceResult Result;
  Result.UnitOfVariant.assign(Job.Variants.size(), NoIndex);
  if (mayHoldCupyKernels(Files, Job.Path)) {
    Result.UnitOfVariant.assign(Job.Variants.size(), 0);
    Result.Units.push_back(analyzeCupyFile(
        *Files.read(Job.Path), {*Frontend, Job.Path, *Job.Variants.front()}));
  }
  for (auto [Index, Flags] : llvm::enumerate(Job.Variants)) {
    if (Result.UnitOfVariant[Index] != NoIndex)
      continue;
    std::unique_ptr<Preprocessed> Source = Frontend->run(Job.Path, *Flags);
    uint32_t &NewestCuda = Source->Facts.Uses.NewestCuda;
    for (auto [Other, UnitIndex] :
         llvm::zip(Job.Variants, Result.UnitOfVariant))
      if (UnitIndex == NoIndex && givesSameTokens(*Source, *Flags, *Other)) {
        UnitIndex = Result.Units.size();
        NewestCuda = std::max(NewestCuda, Other->CudaVersion);
      }
    Result.Units.push_back(
        extractFacts(*Source, [&](const Code &Host, Unit &Facts) {
          findHostUsage(Host, *Flags, Facts.Uses);
          findNvrtcIncludes(Host, {*Frontend, Job.Path, *Flags}, Facts.Uses);
          Passes->run(Host, Job, *Flags, Facts);
        }));
  }
  Result.Inputs = Frontend->headers().takeInputs();
  return Result;
}

bool SourceAnalyzer::isUnchanged(const SourceInput &Input) {
  return Frontend->headers().fingerprint(Input.Path) == Input.Fingerprint;
}

} // namespace cudalint
