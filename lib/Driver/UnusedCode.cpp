// Functions go by their names alone, so one use keeps all namesakes. The calls
// that were read come first. What they leave is then sought in the text, which
// has the uses in macros, in other branches of `#if` and in other languages.

#include "UnusedCode.h"
#include "Audience.h"
#include "DeadBlocks.h"
#include "Product.h"
#include "StrayHeaders.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/CompilerArguments.h"
#include "cudalint/Source/Tokens.h"
#include "llvm/ADT/SetVector.h"

namespace cudalint {

/// A lambda's name ends in its offset.
static StringRef wordOf(StringRef Function) {
  return Function.split('@').first;
}

/// Whether it may be called with no mention of its name in the project.
static bool isEntry(const Function &Body) {
  StringRef Name = wordOf(Body.Name);
  return !isIdentifier(Name) || Body.Where.text() != Name ||
         looksLikeMacro(Name) || Name == Body.Class || Body.HasCLinkage ||
         Name == "mexFunction" || Name.ends_with_insensitive("main");
}

/// The classes with a base from outside, whose methods a library may call.
static llvm::DenseSet<StringRef>
heirsOfLibraries(const SourceModel &Sources, ArrayRef<const Function *> All) {
  llvm::DenseSet<StringRef> Own, Heirs;
  for (const Function *Body : All)
    Own.insert(Body->Class);
  llvm::DenseSet<std::pair<StringRef, StringRef>> Relations;
  for (const Unit &In : Sources.Units)
    for (const auto &[Derived, Base] : In.Bases)
      Relations.insert({Derived, Base});
  for (bool Grows = true; std::exchange(Grows, false);)
    for (auto [Derived, Base] : Relations)
      if (!Own.contains(Base) || Heirs.contains(Base))
        Grows |= Heirs.insert(Derived).second;
  return Heirs;
}

/// \p Before is the line up to a name. Prototypes and comments use nothing,
/// unless they export it.
static bool isIdleMention(StringRef Before, StringRef After) {
  if (Before.contains("//") || Before.ltrim().starts_with("/*") ||
      Before.ltrim().starts_with("* "))
    return true;
  StringRef Type = Before;
  while (Type.consume_back("::"))
    Type = Type.take_front(Type.rsplit('<').first.find_last_of(" \t*&") + 1);
  Type = Type.rtrim(" \t*&");
  return !Type.empty() && (isNameChar(Type.back()) || Type.back() == '>') &&
         isOneOf(After.ltrim().take_front(), {"(", "<"}) &&
         !After.ltrim().starts_with("<<") &&
         !containsAny(Before, {"=", "(", "{", ";", "#", "\"", "->", "&&",
                               "return", "else", "throw", "_API"}) &&
         !Before.contains_insensitive("export");
}

/// Whether no binding can reach the functions by their name.
static bool isOnlyForIncluders(ArrayRef<const Function *> Bodies) {
  return !Bodies.empty() && llvm::all_of(Bodies, [](const Function *Body) {
    return Body->IsDiscardable && Body->Class.empty() && Body->Where &&
           isHeaderFile(Body->Where.File->path());
  });
}

/// The sources with a third of their launchers called from elsewhere in the
/// product. They are its inner layer, wherever their header lies.
static llvm::DenseSet<const SourceFile *>
innerSources(ArrayRef<const Function *> All, StringRef Root) {
  llvm::DenseMap<StringRef, const SourceFile *> Launchers;
  llvm::DenseMap<const SourceFile *, int> Lead;
  for (const Function *Body : All)
    if (!Body->Launches.empty() && !Body->IsDiscardable && Body->Where &&
        Body->Class.empty() &&
        Launchers.try_emplace(Body->Name, Body->Where.File).second)
      --Lead[Body->Where.File];
  for (const Function *Body : All)
    for (const Call &Made : Body->Calls)
      if (auto Callee = Launchers.find(Made.Name);
          Callee != Launchers.end() && Made.Where &&
          Made.Where.File != Callee->second &&
          trialAround(Root, Made.Where.File->path()).empty()) {
        Lead[Callee->second] += 3;
        Launchers.erase(Callee);
      }
  llvm::DenseSet<const SourceFile *> Inner;
  for (auto [File, Count] : Lead)
    if (Count >= 0)
      Inner.insert(File);
  return Inner;
}

namespace {

class Uses {
public:
  Uses(const SourceModel &Sources, const Audience &Users,
       const DeadBlocks &Dead)
      : Dead(Dead), Users(Users), Private(Users.Private) {
    llvm::SetVector<const Function *> All;
    for (const Unit &In : Sources.Units) {
      for (const auto &Body : In.Functions)
        if (All.insert(Body.get()))
          Unused[wordOf(Body->Name)].Bodies.push_back(Body.get());
      for (const Subject &Each : In.Subjects)
        if (Each.Is == Subject::Kind::Launch)
          Launches.insert(Each.Where);
        else if (Each.Is == Subject::Kind::Kernel && !Each.SkippedIn &&
                 Kernels.insert(Each.Where).second)
          Unused.try_emplace(Each.Where.text());
    }
    Inner = innerSources(All.getArrayRef(), Users.Root);
    Private.insert_range(Inner);
    llvm::DenseSet<StringRef> Heirs =
        heirsOfLibraries(Sources, All.getArrayRef());
    for (const Function *Body : All)
      if (isEntry(*Body) || Heirs.contains(Body->Class))
        use(Body->Name);
    for (const auto &[Name, Own] : Unused)
      for (const Function *Body : Own.Bodies)
        if (uint32_t &End = Extents[Body->Where.atBegin()].End; End < Body->End)
          Extents[Body->Where.atBegin()] = {Body->End, Name};
  }

  void readMentions(const SourceFile &File, bool IsPublic) {
    StringRef Text = File.contents();
    bool IsCodeFile = isCodeFile(File.path());
    bool HasCLinkage = Text.contains("extern \"C\"");
    forEachWord(Text, [&](StringRef Word) {
      if (!Unused.contains(Word))
        return;
      uint32_t At = Word.data() - Text.data();
      Span Where{&File, At, uint32_t(At + Word.size())};
      if (Dead.contains(Where))
        return;
      StringRef Before = Text.slice(Text.rfind('\n', At) + 1, At);
      // What a public header declares is for its users.
      bool IsCode = IsCodeFile && (!IsPublic || isPrivate(Unused[Word]));
      // A program may look such a kernel up by a name that it computes.
      if (Kernels.contains(Where)
              ? !HasCLinkage
              : IsCode && isIdleMention(Before, Text.substr(Where.End)))
        return;
      // The code that is generated from it is not read, and may well check.
      if (isOnlyForIncluders(Unused[Word].Bodies) &&
          (File.path().ends_with(".py") || (IsCode && Before.count('"') % 2)))
        return;
      if (StringRef User = unusedAround(Where); User.empty())
        use(Word);
      else
        Unused[User].Mentioned.push_back(Word);
    });
  }

  bool holds(const Finding &Found) const {
    // It is only a guess that no user calls into such a file.
    if (Found.Level == Severity::Error && Inner.contains(Found.Where.File))
      return Dead.contains(Found.Where);
    if (!Found.Proof || Dead.contains(Found.Where))
      return isIdle(Found.Where);
    auto After = Kernels.upper_bound(Found.Where);
    Span Kernel = After == Kernels.begin() ? Span() : *std::prev(After);
    // A helper may serve other kernels too, and a macro may paste a name.
    return Kernel.File == Found.Where.File && Unused.contains(Kernel.text()) &&
           !Kernel.File->contents()
                .slice(Kernel.End, Found.Where.Begin)
                .contains("__device__") &&
           llvm::none_of(Found.Notes, [&](const Note &Each) {
             return Launches.contains(Each.Where) && !isIdle(Each.Where);
           });
  }

  /// Otherwise its users are outside the project, or in code that is generated.
  bool coverMostLaunches() const {
    auto IsUncalled = [&](Span Each) {
      return !Dead.contains(Each) && isIdle(Each);
    };
    size_t Uncalled = llvm::count_if(Launches, IsUncalled);
    return (Users.IsOnlyProgram ? Uncalled : 3 * Uncalled) < Launches.size();
  }

private:
  struct Named {
    SmallVector<const Function *, 1> Bodies;
    /// In their text.
    SmallVector<StringRef, 0> Mentioned;
  };
  struct Extent {
    uint32_t End = 0;
    StringRef Name;
  };

  bool isPrivate(const Named &All) const {
    return !All.Bodies.empty() &&
           llvm::all_of(All.Bodies, [&](const Function *Body) {
             return Private.contains(Body->Where.File);
           });
  }

  void use(StringRef First) {
    for (SmallVector<StringRef> Pending = {First}; !Pending.empty();) {
      auto Known = Unused.find(wordOf(Pending.pop_back_val()));
      if (Known == Unused.end())
        continue;
      llvm::append_range(Pending, Known->second.Mentioned);
      for (const Function *Body : Known->second.Bodies)
        for (const Call &Made : Body->Calls)
          if (!Dead.contains(Made.Where))
            Pending.push_back(Made.Name);
      Unused.erase(Known);
    }
  }

  bool isIdle(Span Where) const {
    return Dead.contains(Where) || !unusedAround(Where).empty();
  }

  /// The name of the unused host function that holds the place, or "".
  StringRef unusedAround(Span Where) const {
    auto After = Extents.upper_bound(Where.atBegin());
    // It may come after the lambdas of that function.
    for (unsigned Left = 8; Left-- && After != Extents.begin();) {
      const auto &[Start, Own] = *--After;
      if (Start.File == Where.File && Where.Begin < Own.End)
        return Unused.contains(Own.Name) ? Own.Name : "";
    }
    return "";
  }

  const DeadBlocks &Dead;
  const Audience &Users;
  llvm::DenseSet<const SourceFile *> Private, Inner;
  llvm::DenseMap<StringRef, Named> Unused;
  /// Of the functions that no call leads to, by the start of their names.
  std::map<Span, Extent> Extents;
  std::set<Span> Launches, Kernels;
};

} // namespace

static void markUncalled(llvm::MutableArrayRef<Finding> Findings,
                         const SourceModel &Sources, const Audience &Users,
                         FileStore &Files, ArrayRef<std::string> ProjectFiles,
                         const DeadBlocks &Dead) {
  Uses Known(Sources, Users, Dead);
  auto IsUnused = [&](const Finding &Each) { return Known.holds(Each); };
  for (auto IsOfKind : {isCodeFile, speaksOfCode}) {
    if (llvm::none_of(Findings, IsUnused))
      return;
    for (StringRef Path : ProjectFiles)
      if (const SourceFile *File = IsOfKind(Path) ? Files.read(Path) : nullptr)
        Known.readMentions(*File, Users.mayInclude(Path));
  }
  if (Known.coverMostLaunches())
    for (Finding &Each : Findings)
      Each.IsInUnusedCode = IsUnused(Each);
}

void markUnusedCode(llvm::MutableArrayRef<Finding> Findings,
                    const SourceModel &Sources, const BuildModel &Builds,
                    FileStore &Files, ArrayRef<std::string> Included,
                    ArrayRef<std::string> ProjectFiles) {
  if (llvm::none_of(Findings, [](const Finding &Each) {
        return isCodeFile(Each.Where.File->path());
      }))
    return;
  DeadBlocks Dead(Files, Included, ProjectFiles, Builds, Sources);
  Audience Users(Sources, Builds, Files.root());
  markUncalled(Findings, Sources, Users, Files, ProjectFiles, Dead);
  FileSet Stray =
      strayHeaders(Findings, Sources, Users, Files, ProjectFiles, Dead);
  for (Finding &Each : Findings)
    Each.IsInUnusedCode |= Stray.contains(Each.Where.File);
}

} // namespace cudalint
