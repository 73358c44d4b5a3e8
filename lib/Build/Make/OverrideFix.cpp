#include "OverrideFix.h"
#include "Syntax.h"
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

  auto operator<=>(const Run &) const = default;
};

/// The conditionals around a statement: each `if`, and the branch of it.
using Branches = SmallVector<std::pair<const Statement *, unsigned>, 2>;

struct Place {
  const Statement *Line = nullptr;
  Branches Within;
};

/// A makefile's statements, each with where a variable for it can be defined.
class Outline {
public:
  struct Entry : Place {
    Span Where;
    /// The statement itself, or for a recipe the start of its rule.
    Place Anchor;
  };

  explicit Outline(const SourceFile &File) : Statements(parseMakefile(File)) {
    Branches Within;
    Place OpenRule;
    for (const Statement &Line : Statements) {
      if (Line.AsRecipe && OpenRule.Line) {
        OpenRule = hoist(OpenRule, Within);
        Entries.push_back({{nullptr, Within}, Line.AsRecipe->Where, OpenRule});
      } else if (Line.Type == Kind::If) {
        Within.emplace_back(&Line, 0);
      } else if (Line.Type == Kind::Else && !Within.empty()) {
        ++Within.back().second;
      } else if (Line.Type == Kind::EndIf && !Within.empty()) {
        Within.pop_back();
      } else if (Line.Type != Kind::Blank) {
        Place Here{&Line, Within};
        OpenRule = Line.Type == Kind::Rule ? Here : Place();
        Entries.push_back({Here, Line.Where, Here});
      }
    }
  }

  ArrayRef<Entry> entries() const { return Entries; }

  const Entry *find(Span Range) const {
    auto Found = llvm::find_if(
        Entries, [&](const Entry &Each) { return Each.Where.contains(Range); });
    return Found == Entries.end() ? nullptr : &*Found;
  }

private:
  /// Moves \p Anchor out of the branches that do not enclose \p Within too.
  static Place hoist(Place Anchor, const Branches &Within) {
    size_t Shared = std::ranges::mismatch(Anchor.Within, Within).in1 -
                    Anchor.Within.begin();
    if (Shared < Anchor.Within.size())
      Anchor.Line = Anchor.Within[Shared].first;
    Anchor.Within.resize(Shared);
    return Anchor;
  }

  Program Statements;
  std::vector<Entry> Entries;
};

} // namespace

static bool areExclusive(const Branches &One, const Branches &Other) {
  auto [First, Second] = std::ranges::mismatch(One, Other);
  return First != One.end() && Second != Other.end() &&
         First->first == Second->first;
}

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

static std::vector<Run> runsOf(const Compile &Step) {
  std::set<Run> Parts;
  for (const ArchFlag &Flag : Step.Archs.Flags) {
    if (!Flag.isLiteral() || Flag.Value.has(Text::Overridable))
      continue;
    if (Span Whole = typedFlag(Flag)) {
      Parts.insert({Whole, /*HasFlags=*/true});
      continue;
    }
    for (const ArchName &Name : Flag.Names)
      if (Name.Spelling.spelling() || Name.number().spelling())
        Parts.insert({Name.where()});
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
  explicit OverrideFixer(TargetInBuild In) : In(In) {
    for (const SourceFile *File : *In.Output.Make.Makefiles)
      Outlines.try_emplace(File, *File);
  }

  std::optional<Fix> fix(const Compile &Step) {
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
    return Found == Outlines.end() ? nullptr : Found->second.find(Typed.Range);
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
    if (!Line || Line->Type != Kind::Assignment || Line->IsDefine ||
        Line->Targets || Line->IsOverride || !Line->OperatorWhere ||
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
    std::set<const Target *> Seen;
    for (const Configuration &Variant : In.Project.Configurations)
      for (const auto &Output : Variant.Targets)
        if (Seen.insert(Output.get()).second)
          for (const Compile &Step : Output->Compiles)
            for (const Run &Each : runsOf(Step))
              if (const Outline::Entry *Holder = holderOf(Each);
                  Holder && !canBecomeDefault(Each, *Holder))
                Chosen[Each];
    for (auto &[Each, Name] : Chosen)
      Name = freeNameFor(Each);
  }

  std::string freeNameFor(const Run &Typed) const {
    StringRef Base = Typed.HasFlags ? "CUDA_ARCH_FLAGS" : "CUDA_ARCH";
    for (unsigned Number = 1;; ++Number) {
      std::string Name =
          Number == 1 ? Base.str() : (Base + "_" + Twine(Number)).str();
      auto Mentions = [&](const auto &Entry) {
        return mentions(*Entry.first, Name);
      };
      auto Conflicts = [&](const auto &Entry) {
        const auto &[Other, OtherName] = Entry;
        return OtherName == Name && Other.Range.text() != Typed.Range.text() &&
               !areExclusive(holderOf(Other)->Anchor.Within,
                             holderOf(Typed)->Anchor.Within);
      };
      if (llvm::none_of(Chosen, Conflicts) && llvm::none_of(Outlines, Mentions))
        return Name;
    }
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
    return {{&File, At, At},
            (File.indentAt(Before.Where.Begin) + Name +
             " ?= " + Typed.Range.text() + File.newline() +
             (IsRule && Before.HasColon ? File.newline() : ""))
                .str()};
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

  TargetInBuild In;
  std::map<const SourceFile *, Outline> Outlines;
  std::map<Run, std::string> Chosen;
};

} // namespace

std::optional<Fix> makeOverridable(TargetInBuild In, const Compile &Step) {
  return OverrideFixer(In).fix(Step);
}

} // namespace cudalint::make
