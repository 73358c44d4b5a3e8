#include "OverrideFix.h"
#include "Outline.h"
#include "cudalint/Core/Wording.h"

namespace cudalint::make {

using Kind = Statement::Kind;
using Operator = Statement::Operator;
using Names = std::initializer_list<StringRef>;

namespace {

/// Architectures that were typed side by side: whole flags, or bare values.
struct Run {
  Span Range;
  bool HasFlags = false;
  /// The part of Range on each line, where it spans a series of `+=`.
  std::vector<Span> Lines;

  auto operator<=>(const Run &) const = default;
};

} // namespace

/// The flag as it was typed in one place, quotes included; else no span.
static Span typedFlag(const ArchFlag &Flag) {
  Span Whole = Flag.Option.spelling();
  Text Rest = Flag.Value;
  if (Flag.Form == ArchFlag::Syntax::ArchAndCode)
    for (const ArchName &Code : ArrayRef(Flag.Names).drop_front())
      Rest += Code.Spelling;
  for (const Text::Piece &Each : Rest.pieces()) {
    if (!Whole || !Each.IsVerbatim || Each.Origin.File != Whole.File ||
        Each.Origin.Begin < Whole.End)
      return {};
    StringRef Between =
        Span{Whole.File, Whole.End, Each.Origin.Begin}.text().trim(
            "=,\"'[\\ \t\r\n");
    if (!Between.empty() && Between != "-code" && Between != "--gpu-code")
      return {};
    Whole.End = Each.Origin.End;
  }
  auto IsOpen = [&] {
    StringRef Typed = Whole.text();
    return Typed.count('"') % 2 || Typed.count('\'') % 2 ||
           Typed.count('[') != Typed.count(']');
  };
  for (; IsOpen(); ++Whole.End)
    if (Whole.File->contents().substr(Whole.End, 1).find_first_of("\"'\\]"))
      return {};
  return Whole;
}

/// The name or its number as typed, which may be `8.6` for 86; else no span.
static Span typedName(const ArchName &Name) {
  Text Number = Name.number();
  if (Number.empty() || Name.Spelling.spelling() || Number.spelling())
    return Name.where();
  Span First = Number.pieces().front().Origin,
       Last = Number.pieces().back().Origin;
  if (First.File != Last.File || First.End > Last.Begin)
    return {};
  Span Whole{First.File, First.Begin, Last.End};
  auto [Major, Minor] = Whole.text().split('.');
  return (Major + Minor).str() == Number.str() ? Whole : Span();
}

static std::vector<Run> runsWithinLines(const Compile &Step) {
  std::set<Run> Parts;
  for (const ArchFlag &Flag : Step.Archs.Flags) {
    if (!Flag.isLiteral() || Flag.Value.has(Text::Overridable))
      continue;
    if (Span Whole = typedFlag(Flag)) {
      Parts.insert({Whole, /*HasFlags=*/true});
      continue;
    }
    for (const ArchName &Name : Flag.Names)
      if (Span Typed = typedName(Name))
        Parts.insert({Typed});
  }
  std::vector<Run> Runs;
  for (const Run &Part : Parts) {
    Run *Last = Runs.empty() ? nullptr : &Runs.back();
    if (Last && Last->Range.contains(Part.Range))
      continue;
    if (Last && Last->HasFlags == Part.HasFlags &&
        Last->Range.File == Part.Range.File &&
        logicalLineAt(Last->Range).contains(Part.Range) &&
        !trimmed({Part.Range.File, Last->Range.End, Part.Range.Begin}).size())
      Last->Range.End = Part.Range.End;
    else
      Runs.push_back(Part);
  }
  return Runs;
}

/// Whether the name is about CUDA's architectures, and is none that build
/// environments set for other tools.
static bool isCudaSpecific(StringRef Typed) {
  std::string Upper = Typed.upper();
  StringRef Name = Upper;
  auto Has = [&](Names Parts) {
    return llvm::any_of(Parts,
                        [&](StringRef Part) { return Name.contains(Part); });
  };
  if (llvm::is_contained(Names{"CUDAARCHS", "CUDA_ARCH_LIST", "GPU_ARCHS",
                               "GPU_TARGETS", "TORCH_CUDA_ARCH_LIST"},
                         Name))
    return false;
  if (Has({"GENCODE", "COMPUTE", "SM_", "_SM"}) || Name == "SM" ||
      Name == "SMS")
    return true;
  return (Has({"CUDA", "GPU"}) || Name.starts_with("NV") ||
          Name.starts_with("CU")) &&
         Has({"ARCH", "CAP", "_CC", "CODE"});
}

static bool isPlainAssignment(const Statement *Line) {
  return Line && Line->Type == Kind::Assignment && !Line->IsDefine &&
         !Line->Targets && !Line->IsOverride;
}

/// The run as one value, with its later lines indented by \p Column.
static std::string valueOf(const Run &Typed, size_t Column) {
  if (Typed.Lines.empty())
    return Typed.Range.text().str();
  return llvm::join(
      llvm::map_range(Typed.Lines, std::mem_fn(&Span::text)),
      (" \\" + Typed.Range.File->newline() + std::string(Column, ' ')).str());
}

static bool isNameChar(char C) { return llvm::isAlnum(C) || C == '_'; }

/// Whether \p File has \p Name as a word, outside comments.
static bool mentions(const SourceFile &File, StringRef Name) {
  for (StringRef Line : llvm::split(File.contents(), '\n')) {
    if (Line.ltrim().starts_with("#"))
      continue;
    for (size_t At = Line.find(Name); At != StringRef::npos;
         At = Line.find(Name, At + 1))
      if ((!At || !isNameChar(Line[At - 1])) &&
          Line.substr(At + Name.size(), 1).find_if(isNameChar))
        return true;
  }
  return false;
}

namespace {

class OverrideFixer {
public:
  explicit OverrideFixer(const Build &Project) : Project(Project) {
    for (const SourceFile *File : Project.Scripts)
      Outlines.try_emplace(File, *File);
  }

  std::optional<Fix> operator()(const Compile &Step) {
    std::vector<Run> Runs = runsOf(Step);
    Fix Result{/*IsSafe=*/true};
    std::vector<std::string> Variables;
    for (const Run &Each : Runs) {
      const Outline::Entry *Holder = holderOf(Each);
      if (!Holder)
        return std::nullopt;
      std::string Name;
      if (canBecomeDefault(Each, *Holder)) {
        Name = Holder->Line->Left.Raw.str();
        Result.Edits.push_back({Holder->Line->OperatorWhere, "?="});
        if (!Each.Lines.empty())
          Result.Edits.push_back(
              {Each.Range,
               valueOf(Each, Each.Range.File->columnOf(Each.Range.Begin) + 1 -
                                 Holder->Line->OperatorWhere.size())});
      } else {
        Name = nameFor(Each);
        Result.Edits.push_back(definition(Name, Each, *Holder->Anchor.Line));
        Result.Edits.push_back({Each.Range, "$(" + Name + ")"});
      }
      if (!llvm::is_contained(Variables, Name))
        Variables.push_back(Name);
    }
    if (Runs.empty())
      return std::nullopt;
    Result.Title = "keep the value as a default, which " + listOf(Variables) +
                   (Variables.size() == 1 ? " overrides" : " override");
    joinInsertions(Result.Edits);
    return Result;
  }

private:
  const Outline::Entry *holderOf(const Run &Typed) const {
    auto Found = Outlines.find(Typed.Range.File);
    return Found == Outlines.end() ? nullptr
                                   : Found->second.find(Typed.Range.atBegin());
  }

  /// Whether \p Next is all that the next line appends to the variable whose
  /// value \p Earlier ends.
  bool isAppendedTo(const Run &Earlier, const Run &Next) const {
    const Outline::Entry *First = holderOf(Earlier), *Second = holderOf(Next);
    if (!First || !Second || !isPlainAssignment(First->Line) ||
        !isPlainAssignment(Second->Line) || Earlier.HasFlags != Next.HasFlags ||
        Earlier.Range.File != Next.Range.File)
      return false;
    StringRef Between =
        Span{Next.Range.File, Earlier.Range.End, Next.Range.Begin}
            .text()
            .trim();
    return Between.consume_back("+=") &&
           Between.rtrim() == First->Line->Left.Raw.str() &&
           Second->Where.End == Next.Range.End;
  }

  std::vector<Run> runsOf(const Compile &Step) const {
    std::vector<Run> Runs;
    for (const Run &Next : runsWithinLines(Step)) {
      if (Runs.empty() || !isAppendedTo(Runs.back(), Next)) {
        Runs.push_back(Next);
        continue;
      }
      Run &Last = Runs.back();
      if (Last.Lines.empty())
        Last.Lines.push_back(Last.Range);
      Last.Lines.push_back(Next.Range);
      Last.Range.End = Next.Range.End;
    }
    return Runs;
  }

  bool isFirstAssignment(const Outline::Entry &Holder) const {
    for (const auto &[File, Statements] : Outlines)
      for (const Outline::Entry &Other : Statements.entries())
        if (Other.Line && Other.Line->Type == Kind::Assignment &&
            Other.Line->Left.Raw.str() == Holder.Line->Left.Raw.str() &&
            (File != Holder.Where.File ||
             (Other.Where < Holder.Where &&
              !areExclusive(Other.Within, Holder.Within))))
          return false;
    return true;
  }

  bool canBecomeDefault(const Run &Typed, const Outline::Entry &Holder) const {
    const Statement *Line = Holder.Line;
    if (!isPlainAssignment(Line) || !Line->OperatorWhere ||
        (Line->Assigns != Operator::Recursive &&
         Line->Assigns != Operator::Simple))
      return false;
    Text Value = Line->Right.Raw.trim();
    return Line->Left.isLiteral() && isCudaSpecific(Line->Left.Raw.str()) &&
           !Value.empty() && Typed.Range.contains(Value.origin()) &&
           Typed.Range.contains(Value.pieces().back().Origin) &&
           isFirstAssignment(Holder);
  }

  /// Names all runs of the build at once, so that fixes which are applied
  /// together give two values two names, unless only one of them can be set.
  void chooseNames() {
    for (TargetInBuild In : Project.distinctTargets())
      for (const Compile &Step : In.Output.Compiles)
        for (const Run &Each : runsOf(Step))
          if (const Outline::Entry *Holder = holderOf(Each);
              Holder && !canBecomeDefault(Each, *Holder))
            Chosen[Each];
    for (auto &[Each, Name] : Chosen) {
      Name = freeNameFor(Each);
      Named[Name][Each.Range.text()].push_back(&Each);
    }
  }

  bool isFree(const std::string &Name, const Run &Typed) {
    auto [Mentioned, IsNew] = IsMentioned.try_emplace(Name);
    if (IsNew)
      Mentioned->second = llvm::any_of(Outlines, [&](const auto &Entry) {
        return mentions(*Entry.first, Name);
      });
    auto Excludes = [&](const Run *Other) {
      return areExclusive(holderOf(*Other)->Anchor.Within,
                          holderOf(Typed)->Anchor.Within);
    };
    return !Mentioned->second &&
           llvm::all_of(Named[Name], [&](const auto &Entry) {
             return Entry.first == Typed.Range.text() ||
                    llvm::all_of(Entry.second, Excludes);
           });
  }

  std::string freeNameFor(const Run &Typed) {
    StringRef Base = Typed.HasFlags ? "CUDA_ARCH_FLAGS" : "CUDA_ARCH";
    std::string Name = Base.str();
    for (unsigned Number = 2; !isFree(Name, Typed); ++Number)
      Name = (Base + "_" + Twine(Number)).str();
    return Name;
  }

  std::string nameFor(const Run &Typed) {
    if (Chosen.empty())
      chooseNames();
    auto Found = Chosen.find(Typed);
    return Found == Chosen.end() ? freeNameFor(Typed) : Found->second;
  }

  static Edit definition(StringRef Name, const Run &Typed,
                         const Statement &Before) {
    const SourceFile &File = *Typed.Range.File;
    unsigned Line = Before.Where.line();
    // A rule keeps the comment above it, and gets a blank line.
    bool IsRule = Before.Type == Kind::Rule;
    while (IsRule && Line > 1 && File.line(Line - 1).starts_with("#"))
      --Line;
    if (Line == 1)
      Line = Before.Where.line();
    uint32_t At = std::max(File.lineStart(Line), File.textStart());
    std::string Head =
        (File.indentAt(Before.Where.Begin) + Name + " ?= ").str();
    StringRef Blank = IsRule && Before.HasColon ? File.newline() : "";
    return {
        {&File, At, At},
        (Head + valueOf(Typed, Head.size()) + File.newline() + Blank).str()};
  }

  /// Leaves one edit for each place, with each definition in it once.
  static void joinInsertions(std::vector<Edit> &Edits) {
    std::map<Span, std::string> ByPlace;
    for (const Edit &Each : Edits)
      if (std::string &All = ByPlace[Each.Range];
          !StringRef(All).contains(Each.Replacement))
        All += Each.Replacement;
    Edits.clear();
    for (auto &[Range, Replacement] : ByPlace)
      Edits.push_back({Range, std::move(Replacement)});
  }

  const Build &Project;
  std::map<const SourceFile *, Outline> Outlines;
  std::map<Run, std::string> Chosen;
  /// The runs that have each name, by their text.
  std::map<std::string, std::map<StringRef, std::vector<const Run *>>> Named;
  std::map<std::string, bool> IsMentioned;
};

} // namespace

OverrideFix overrideFixer(const Build &Project) {
  return OverrideFixer(Project);
}

} // namespace cudalint::make
