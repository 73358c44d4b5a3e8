#include "PlainSources.h"
#include "ConditionalLines.h"
#include "cudalint/Cuda/CompilerArguments.h"
#include "cudalint/Driver/BorrowedCode.h"
#include "cudalint/Source/Tokens.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/Path.h"

namespace cudalint {

namespace {

/// Asks a question of all that a source could include, and once of each file.
class ReachTest {
public:
  using Question = std::function<bool(const SourceFile &)>;

  /// No header is looked at that \p Skips takes, nor what only it includes.
  ReachTest(MentionIndex &Index, Question Holds, Question Skips = nullptr)
      : Index(Index), Holds(std::move(Holds)), Skips(std::move(Skips)) {}

  bool holdsForAny(const SourceFile &Source) {
    llvm::SmallSetVector<const SourceFile *, 16> Reached;
    Reached.insert(&Source);
    for (size_t At = 0; At < Reached.size(); ++At) {
      auto [Known, IsNew] = Answers.try_emplace(Reached[At]);
      if (IsNew)
        Known->second = Holds(*Reached[At]);
      if (Known->second)
        return true;
      for (const SourceFile *Each : Index.includedBy(*Reached[At]))
        if (!Cleared.contains(Each) && !(Skips && Skips(*Each)))
          Reached.insert(Each);
    }
    Cleared.insert_range(Reached);
    return false;
  }

private:
  MentionIndex &Index;
  Question Holds, Skips;
  llvm::DenseMap<const SourceFile *, bool> Answers;
  /// It holds neither for these nor for what they include.
  llvm::DenseSet<const SourceFile *> Cleared;
};

} // namespace

static ReachTest::Question mentionsCuda(MentionIndex &Index) {
  return [&Index](const SourceFile &Each) {
    return !Index.of(Each).Lines.empty() || Index.of(Each).MayIncludeCuda;
  };
}

void dropIdleCopies(SourcePlan &Plan, FileStore &Files, MentionIndex &Index) {
  // A copy of the standard library may name CUDA, but calls none of it.
  ReachTest MentionsCuda(Index, mentionsCuda(Index),
                         [](const SourceFile &Each) {
                           return !llvm::sys::path::has_extension(Each.path());
                         });
  auto IsVendored = [&](StringRef Path) {
    return !vendoredFolderOf(Files.root(), Path).empty();
  };
  auto IsIdle = [&](const SourceUse &Use) {
    return Use.Flags->Lang != Language::Cuda &&
           (!Use.Project || (!Use.HasCuda && IsVendored(Use.Project->Path)));
  };
  std::erase_if(Plan.Files, [&](const auto &Each) {
    const auto &[Path, File] = Each;
    if (!isCodeFile(Path) || !IsVendored(Path) ||
        !llvm::all_of(File.Uses, IsIdle))
      return false;
    const SourceFile *Source = Files.read(Path);
    return Source && !MentionsCuda.holdsForAny(*Source);
  });
}

void deferPlainSources(SourcePlan &Plan, FileStore &Files,
                       MentionIndex &Index) {
  ReachTest MentionsCuda(Index, mentionsCuda(Index));
  for (auto &[Path, File] : Plan.Files) {
    if (llvm::any_of(File.Uses, [](const SourceUse &Use) {
          return Use.Flags->Lang == Language::Cuda ||
                 !Use.Flags->ForcedIncludes.empty() ||
                 !Use.Output->Prebuilt.empty();
        }))
      continue;
    const SourceFile *Source = Files.read(Path);
    if (!Source || MentionsCuda.holdsForAny(*Source))
      continue;
    File.IsPlain = true;
    for (SourceUse &Use : llvm::drop_begin(File.Uses))
      Use.IsWanted = false;
  }
}

/// The functions and classes of the sources that have CUDA code, or call one
/// that leads there.
static llvm::DenseSet<StringRef> namesLeadingToCuda(const SourcePlan &Plan) {
  llvm::DenseMap<StringRef, SmallVector<const Unit *, 1>> Callers;
  llvm::SetVector<const Unit *> Leading;
  for (const auto &[Path, File] : Plan.Files)
    for (const Unit &Facts : File.Units) {
      if (!File.IsPlain) {
        Leading.insert(&Facts);
        continue;
      }
      for (const auto &Body : Facts.Functions)
        for (const Call &Made : Body->Calls)
          if (Made.How != Call::Kind::Member &&
              Body->Where.File == Facts.Files.front())
            Callers[Made.Name].push_back(&Facts);
    }
  llvm::DenseSet<StringRef> Names;
  for (size_t At = 0; At < Leading.size(); ++At)
    for (const auto &Body : Leading[At]->Functions)
      if (StringRef Name = Body->Class.empty() ? Body->Name : Body->Class;
          !Body->IsDiscardable && !Body->IsLocal && Name != "main" &&
          Names.insert(Name).second)
        Leading.insert_range(Callers.lookup(Name));
  return Names;
}

bool wantCallersOfCuda(SourcePlan &Plan, FileStore &Files,
                       MentionIndex &Index) {
  auto HasChoice = [](const PlannedFile &File) {
    return File.IsPlain && File.Uses.size() > 1;
  };
  if (llvm::none_of(llvm::make_second_range(Plan.Files), HasChoice))
    return false;
  llvm::DenseSet<StringRef> Names = namesLeadingToCuda(Plan);
  auto HasName = [&](StringRef Text) {
    bool HasOne = false;
    forEachWord(Text, [&](StringRef Word) { HasOne |= Names.contains(Word); });
    return HasOne;
  };
  ReachTest NamesOne(Index, [&](const SourceFile &Each) {
    for (auto [Line, IsConditional] : llvm::enumerate(conditionalLines(Each)))
      if (IsConditional && HasName(Each.line(Line).split("//").first))
        return true;
    return false;
  });
  llvm::DenseMap<const SourceFlags *, bool> OfFlags;
  auto DefinesOne = [&](const SourceUse &Use) {
    auto [Known, IsNew] = OfFlags.try_emplace(Use.Flags);
    return IsNew ? Known->second = llvm::any_of(Use.Flags->Defines, HasName)
                 : Known->second;
  };
  bool HasAny = false;
  for (auto &[Path, File] : Plan.Files) {
    if (!HasChoice(File) || !(llvm::any_of(File.Uses, DefinesOne) ||
                              NamesOne.holdsForAny(*Files.read(Path))))
      continue;
    File.IsPlain = false;
    for (SourceUse &Use : File.Uses)
      Use.IsWanted |= Use.IsDefault;
    HasAny = true;
  }
  return HasAny;
}

} // namespace cudalint
