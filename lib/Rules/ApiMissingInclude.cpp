#include "Analysis/CompiledUnits.h"
#include "SourceRule.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/ApiTables.h"
#include "cudalint/Source/CodeStyle.h"

namespace cudalint {

using namespace syntax;

/// The table was made with these and later ones.
static constexpr unsigned FirstGcc = 12, FirstCuda = 13000;

namespace {

/// A file's first use of a name that a header is there for.
struct Need {
  /// An index in headerNames().
  uint32_t Row = 0;
  std::string Name;
  Span Where;
  /// The first release of GCC with which no header of the unit brings it.
  uint32_t FirstLacking = 0;
};

} // namespace

/// Nothing if the unit may include a header that the table does not know.
static std::optional<SmallVector<StringRef>> knownHeadersOf(Code &In) {
  SmallVector<StringRef> Headers;
  if (In.flags().Lang == Language::Cuda)
    Headers.push_back("<nvcc>");
  for (const ForeignInclude &Each : In.directives().Includes)
    Headers.push_back(Each.Where.text());
  bool IsSure =
      !In.directives().HasComputedInclude &&
      llvm::all_of(Headers,
                   [](StringRef Each) {
                     return bringsNames(Each, 0, FirstGcc).has_value();
                   }) &&
      // The system's headers define macros that a test may ask for.
      llvm::none_of(In.directives().Guards, [](const Guard &Each) {
        return !Each.IsIncludeGuard && Each.block().contains("include") &&
               (Each.MissesMacro ||
                containsAny(Each.Test.text(),
                            {"__has_", "GLIBC", "POSIX", "THRUST", "__cpp_"}));
      });
  return IsSure ? std::optional(Headers) : std::nullopt;
}

static bool isDependent(const Name &Named) {
  bool Found = false;
  walk(Named.Arguments, [&](const Node &Each) {
    const auto *Part = as<Name>(&Each);
    Found |=
        Part && Part->Meant && Part->Meant->Owner->Is == Scope::Kind::Template;
    return true;
  });
  return Found;
}

static bool isUse(const Name &Named, StringRef Space, const Code &In) {
  const Routine *Around = enclosingFunction(Named);
  // Other headers declare this template, which is enough to declare a function,
  // and to define a template that gives it its parameters.
  if (Named.Spelling == "array" &&
      ((!Around && In.tokens()[Named.Tokens.End + 1].is("(")) ||
       isDependent(Named)))
    return false;
  return Named.isForeign() && Named.qualifier() == Space &&
         (!Named.Qualifier || !Named.Qualifier->Qualifier) &&
         !In.isDoubtful(Named.At) &&
         (!Space.empty() ||
          (In.tree().declared(Named.Spelling).empty() &&
           !(Around && Around->isTemplated() && invocationOf(Named))));
}

/// Portable code makes its own, under a test of what the system's headers give.
static bool mayDefineItself(StringRef Word, const Code &In) {
  return llvm::any_of(In.directives().Guards, [&](const Guard &Each) {
    return !Each.IsIncludeGuard &&
           (Each.MissesMacro || !Each.Turners.empty()) &&
           (Each.block().contains(("define " + Word).str()) ||
            (Each.block().contains("typedef") &&
             Each.block().contains((Word + ";").str())));
  });
}

static std::vector<Need> read(Code &In) {
  std::vector<Need> Needs;
  std::optional<SmallVector<StringRef>> Headers =
      In.flags().Lang == Language::C || In.facts().SkipsHeaders
          ? std::nullopt
          : knownHeadersOf(In);
  for (auto [Row, Group] :
       llvm::enumerate(Headers ? headerNames() : ArrayRef<HeaderNames>())) {
    auto IsBrought = [&](unsigned Gcc) {
      return llvm::any_of(*Headers, [&](StringRef Each) {
        return bringsNames(Each, Row, Gcc) == true;
      });
    };
    unsigned Gcc = FirstGcc, Newest = Releases().Gcc / 100;
    const Name *First = nullptr;
    for (StringRef Qualified : Group.Names) {
      auto [Space, Word] = Qualified.contains(':')
                               ? Qualified.split("::")
                               : std::pair(StringRef(), Qualified);
      if (In.tokens().mentions(Word) && !IsBrought(Newest) &&
          !mayDefineItself(Word, In))
        for (const Name *Each : In.tree().namesOf(Word))
          if ((!First || Each->At < First->At) && isUse(*Each, Space, In))
            First = Each;
    }
    while (First && IsBrought(Gcc))
      ++Gcc;
    if (First)
      Needs.push_back({uint32_t(Row),
                       (First->qualifier() + (First->Qualifier ? "::" : "") +
                        First->Spelling)
                           .str(),
                       In.place(*First), Gcc});
  }
  return Needs;
}

static bool mayHaveMoreHeaders(const CompiledUnit &Each) {
  const Build &Project = Each.In.Project;
  // A header that a build lists is written for the sources that include it.
  return isHeaderFile(Each.Facts.Files.front()->path()) ||
         Each.Step.HasUnknownFlags || !Each.Step.ForcedIncludes.empty() ||
         Project.StartedAt || Project.System == BuildSystem::VisualStudio ||
         llvm::any_of(Each.In.Variant.Assumptions,
                      std::mem_fn(&Assumption::IsPlatform)) ||
         llvm::any_of(Project.Scripts, [](const SourceFile *File) {
           return File->contents().contains("precompile_headers");
         });
}

static void judge(RuleContext &Context) {
  CodeStyle Style(Context.Files);
  unsigned Gcc = Context.Options.Tools.Gcc / 100;
  for (const CompiledUnit &Each : Context.get<CompiledUnits>().all()) {
    for (const Need &Lacking : Context.factsOf<read>(Each.Facts)) {
      if (Lacking.FirstLacking > Gcc || Each.Facts.NewestCuda < FirstCuda ||
          !Lacking.Where || mayHaveMoreHeaders(Each))
        continue;
      StringRef Header = headerNames()[Lacking.Row].Header;
      std::string Since =
          Lacking.FirstLacking > FirstGcc
              ? " since GCC " + std::to_string(Lacking.FirstLacking)
              : "";
      Finding Found{
          Lacking.Where,
          llvm::formatv(
              "no header of this file brings '{0}'{1}, so the build stops with "
              "\"{2}\"; include <{3}>",
              Lacking.Name, Since,
              StringRef(Lacking.Name).contains(':') ? "is not a member"
                                                    : "was not declared",
              Header)};
      Found.Cause = "Headers no longer include others by the way";
      if (std::optional<Edit> Line = Style.include(Lacking.Where, Header))
        Found.Remedy =
            Fix{/*IsSafe=*/false, ("include <" + Header + ">").str(), {*Line}};
      Context.report(std::move(Found));
    }
  }
}

const RuleSteps ApiMissingInclude = {judge, Reading<read>};

} // namespace cudalint
