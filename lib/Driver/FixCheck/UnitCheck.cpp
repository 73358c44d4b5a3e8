#include "UnitCheck.h"
#include "KnownNames.h"
#include "cudalint/Source/Calls.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"

namespace cudalint {

using namespace syntax;

/// The parser passes over a stray `else` and a missing semicolon.
static bool isFlawed(const Code &In, const Node &Each) {
  const auto *Simple = as<Evaluation>(&Each);
  return as<Unparsed>(&Each) ||
         (((Simple && !Simple->Owned) || as<Jump>(&Each)) &&
          !In.tokens()[Each.Tokens.End - 1].is(";"));
}

/// Those that may come from new text, ascending.
static std::vector<uint32_t> candidateTokens(const Code &In,
                                             const Trial &Fixed) {
  std::vector<uint32_t> Found;
  ArrayRef<Preprocessed::Stretch> All = In.source().Stretches;
  for (auto [Index, Each] : llvm::enumerate(All))
    if (Fixed.MayChangeMacros ||
        (Each.File && Fixed.touches(Each.File->path())))
      for (uint32_t At = Each.Begin;
           At < In.tokens().size() &&
           (Index + 1 == All.size() || At < All[Index + 1].Begin);
           ++At)
        Found.push_back(At);
  return Found;
}

/// Counts what does not parse: in the functions with these names, and around
/// the functions of the files that are fixed.
static size_t countFlaws(Code &In, const Trial &Fixed,
                         const llvm::StringSet<> &Functions) {
  size_t Count = In.facts().Gaps.size();
  for (const Token &Each : In.tokens().slice({0, In.tokens().size()}))
    Count += Each.Partner == NoIndex && Each.is(Token::Kind::Punctuation) &&
             llvm::is_contained("(){}[]", Each.Text.front());
  std::vector<uint32_t> Suspects = candidateTokens(In, Fixed);
  walk(&In.tree().root(), [&](const Node &Each) {
    auto Next = llvm::lower_bound(Suspects, Each.Tokens.Begin);
    if (Next == Suspects.end() || !Each.Tokens.contains(*Next))
      return false;
    if (Span Where = as<Unparsed>(&Each) ? In.place(Each) : Span())
      Count += Fixed.touches(Where.File->path());
    const auto *Function = as<Routine>(&Each);
    if (Function && !Function->IsLambda &&
        Functions.contains(Function->Spelling))
      walk(Function->body(), [&](const Node &Part) {
        Count += isFlawed(In, Part);
        return true;
      });
    return true;
  });
  for (const Tree::Trouble &Each : In.tree().troubles()) {
    const Routine *Around = In.tree().functionAt(Each.At);
    Count += Around && Functions.contains(Around->Spelling);
  }
  return Count;
}

namespace {

class UnitChecker {
public:
  UnitChecker(const SourceJob &Job, const Trial &Fixed,
              const RuleOptions &Options)
      : Job(Job), Fixed(Fixed), Options(Options) {}

  UnitReport run(SourceAnalyzer &Before, SourceAnalyzer &After) {
    // Each run may show more macros that matter.
    std::vector<const SourceFlags *> Done;
    while (const SourceFlags *Flags = nextAfter(Done)) {
      Done.push_back(Flags);
      size_t Flaws = 0;
      After.inspect(Job, *Flags, [&](Code &In) {
        checkPasses(In);
        Flaws = countFlaws(In, Fixed, Functions);
      });
      if (Flaws)
        Before.inspect(Job, *Flags, [&](Code &In) {
          Report.IsDamaged |= countFlaws(In, Fixed, Functions) < Flaws;
        });
    }
    return std::move(Report);
  }

private:
  /// The flags without the macros that decide nothing near a fix.
  SourceFlags essenceOf(SourceFlags Flags) const {
    llvm::erase_if(Flags.Defines, [&](StringRef Define) {
      return !Deciding.contains(Define.substr(0, Define.find_first_of("=(")));
    });
    if (!Deciding.contains("__cplusplus"))
      Flags.Standard.clear();
    return Flags;
  }

  const SourceFlags *nextAfter(ArrayRef<const SourceFlags *> Done) const {
    std::set<SourceFlags> Seen;
    for (const SourceFlags *Each : Done)
      Seen.insert(essenceOf(*Each));
    for (const SourceFlags *Each : Job.Variants)
      if (!Seen.contains(essenceOf(*Each)))
        return Each;
    return nullptr;
  }

  void checkPasses(Code &Host) {
    ReachesDevice = false;
    check(Host, /*IsDevicePass=*/false);
    if (Host.flags().Lang == Language::Cuda &&
        (ReachesDevice || Deciding.contains("__CUDA_ARCH__")))
      for (Arch Each : Host.archsShowing({""}))
        check(Host.devicePass(Each), /*IsDevicePass=*/true);
  }

  void check(Code &In, bool IsDevicePass) {
    std::map<FixIndex, std::vector<uint32_t>> TokensOfFix;
    llvm::DenseSet<uint32_t> AllNew;
    for (uint32_t At : candidateTokens(In, Fixed))
      In.source().forEachOrigin(In.tokens()[At], [&](Span Origin) {
        const Insertion *Added = Fixed.insertionAt(Origin);
        if (Added && AllNew.insert(At).second)
          for (FixIndex Fix : Added->Fixes)
            TokensOfFix[Fix].push_back(At);
      });
    for (const ForeignInclude &Each : In.directives().Includes)
      if (const Insertion *Added = Fixed.insertionAt(Each.Where))
        for (FixIndex Fix : Added->Fixes)
          TokensOfFix.try_emplace(Fix);

    for (const auto &[Fix, Tokens] : TokensOfFix) {
      NewCode New{In, Fixed, Fix, Tokens, AllNew, IsDevicePass};
      FixVerdict Verdict = checkIncludes(New);
      worsen(Verdict, checkNames(New, Options, Report.Needs));
      worsen(Verdict, checkStatements(New));
      if (!Tokens.empty() || Verdict.Is != FixVerdict::Kind::Confirmed)
        Report.Remarks.push_back({Fix, std::move(Verdict)});
    }
    noteSurroundings(In, AllNew);
  }

  /// Notes the functions that hold new code, and the macros that decide on them
  /// or on what they use.
  void noteSurroundings(Code &In, const llvm::DenseSet<uint32_t> &AllNew) {
    std::set<Span> Places;
    llvm::StringSet<> Headers;
    for (const SourceFile *File : In.facts().Files)
      if (auto Own = Fixed.Insertions.find(File->path());
          Own != Fixed.Insertions.end())
        for (const Insertion &Each : Own->second)
          Places.insert(Each.Where);
    for (StringRef Path : llvm::make_first_range(Fixed.Insertions))
      Headers.insert(llvm::sys::path::filename(Path));
    for (uint32_t At : AllNew) {
      In.source().forEachOrigin(In.tokens()[At], [&](Span Origin) {
        if (!Fixed.insertionAt(Origin))
          Places.insert(Origin);
      });
      if (const Name *Used = In.tree().nameAt(At); Used && Used->Meant)
        Places.insert(In.place(*Used->Meant));
      const Node &Own = In.tree().nodeAt(At);
      for (const auto *Around = enclosing<Routine>(Own); Around;
           Around = enclosing<Routine>(*Around))
        ReachesDevice |= specifiersOf(*Around) & (Device | Global);
      if (const Routine *Around = In.tree().functionAt(At)) {
        Functions.insert(Around->Spelling);
        Span Whole = In.place(*Around);
        Whole.End = In.place(Around->Definition.End - 1).End;
        Places.insert(Whole);
      }
    }
    for (Span Each : Places)
      if (Each)
        Headers.insert(llvm::sys::path::filename(Each.File->path()));
    for (const ForeignInclude &Each : In.directives().Includes)
      if (const KnownHeader *Known = knownHeader(Each.Where.text());
          Known && Known->From <= KnownHeader::Package::Cxx &&
          !Known->Names.empty())
        Places.insert(Each.Where);
    for (const Guard &Each : In.directives().Guards)
      if (!Each.IsIncludeGuard && decidesOn(Each, Places, Headers))
        forEachWord(Each.Test.text(),
                    [&](StringRef Word) { Deciding.insert(Word); });
  }

  static bool decidesOn(const Guard &Around, const std::set<Span> &Places,
                        const llvm::StringSet<> &Headers) {
    return llvm::any_of(Places,
                        [&](Span Each) {
                          return Each.File == Around.Test.File &&
                                 Each.Begin <= Around.EndOffset &&
                                 Around.Test.Begin <= Each.End;
                        }) ||
           (Around.block().contains("include") &&
            llvm::any_of(Headers.keys(), [&](StringRef Name) {
              return Around.block().contains(Name);
            }));
  }

  const SourceJob &Job;
  const Trial &Fixed;
  const RuleOptions &Options;
  UnitReport Report;
  /// The names of those that hold new code.
  llvm::StringSet<> Functions;
  /// The macros that are tested near new code.
  llvm::StringSet<> Deciding;
  bool ReachesDevice = false;
};

} // namespace

UnitReport checkUnit(const SourceJob &Job, const Trial &Fixed,
                     const RuleOptions &Options, SourceAnalyzer &Before,
                     SourceAnalyzer &After) {
  return UnitChecker(Job, Fixed, Options).run(Before, After);
}

} // namespace cudalint
