#include "ThinSources.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Source/Tokens.h"
#include "llvm/ADT/DenseSet.h"

namespace cudalint {

/// Fewer sources are not worth a second round.
static constexpr size_t MinThinSources = 16;

/// Whether its own text may have CUDA code, or steer a header with a macro.
static bool mayMatterToHeaders(const SourceFile &Source, MentionIndex &Index) {
  StringRef Text = Source.contents();
  const Mentions &Own = Index.of(Source);
  return !Own.Lines.empty() ||
         containsAny(Text, {"__global__", "__device__"}) ||
         (!Own.Macros.empty() && !Own.Includes.empty() &&
          Own.Macros.front().begin() < Own.Includes.back().begin());
}

/// Host code that is linked with kernels may call them, and the classes of its
/// objects then matter.
static bool isApartFromCuda(const SourceUse &Use) {
  return Use.Output && Use.Output->Type == Target::Kind::Executable &&
         llvm::none_of(Use.Variant->linkedParts(*Use.Output),
                       std::mem_fn(&Target::compilesCuda));
}

void findThinSources(SourcePlan &Plan, FileStore &Files, MentionIndex &Index) {
  std::vector<std::pair<PlannedFile *, const SourceFile *>> Idle;
  for (auto &[Path, File] : Plan.Files)
    if (const SourceFile *Source =
            File.Uses.front().Flags->Lang == Language::Cuda ||
                    (!File.IsPlain && llvm::all_of(File.Uses, isApartFromCuda))
                ? Files.read(Path)
                : nullptr;
        Source && !mayMatterToHeaders(*Source, Index))
      Idle.emplace_back(&File, Source);
  if (Idle.size() < MinThinSources)
    return;
  llvm::DenseMap<const SourceFile *, size_t> DeviceFunctions;
  for (auto [File, Source] : Idle) {
    size_t Count = 0;
    for (const SourceFile *Each : Index.reachableFrom(*Source)) {
      auto [Known, IsNew] = DeviceFunctions.try_emplace(Each);
      // Libraries mostly have a macro for it.
      if (IsNew)
        Known->second = Each->contents().count("__device__") +
                        Each->contents().count("_DEVICE");
      Count += Known->second;
    }
    File->IsThin = Count > MaxDeviceFunctions;
  }
}

/// All that may give a header another meaning. A string is taken for a label,
/// such as the target's name.
static std::string settingOf(const PlannedFile &File,
                             const SourceFlags &Flags) {
  std::string Setting =
      Flags.Standard + " " + std::to_string(Flags.CudaVersion);
  for (Arch Each : File.defaultArchs())
    Setting += " " + Each.str();
  for (StringRef Define : Flags.Defines)
    if (!Define.ends_with("\""))
      (Setting += " -D") += Define;
  return Setting;
}

/// A header, with the macros that it tests.
using Reading = std::pair<const SourceFile *, uint64_t>;

static auto headersOf(const Unit &Facts) {
  return llvm::drop_begin(llvm::map_range(
      llvm::zip(Facts.Files, Facts.TestedMacros),
      [](auto Each) { return std::make_from_tuple<Reading>(Each); }));
}

namespace {

/// The headers that were read whole under one setting.
struct Library {
  llvm::DenseMap<Reading, const Unit *> Lenders;
  llvm::DenseSet<StringRef> Kernels;
  /// The functions with a launch, by their class or else by their own name.
  llvm::DenseMap<StringRef, SmallVector<const Function *, 1>> Launchers;

  void add(const Unit &Whole) {
    llvm::DenseSet<const SourceFile *> Added;
    for (Reading Each : headersOf(Whole))
      if (Lenders.try_emplace(Each, &Whole).second)
        Added.insert(Each.first);
    for (const Subject &Each : Whole.Subjects)
      if (Each.Is == Subject::Kind::Kernel && Added.contains(Each.Where.File))
        Kernels.insert(Each.Where.text());
    for (const auto &Body : Whole.Functions)
      if (!Body->Launches.empty() && Added.contains(Body->Where.File))
        Launchers[Body->Class.empty() ? Body->Name : Body->Class].push_back(
            Body.get());
  }

  /// Whether the source's own code may give a launch its arguments.
  bool mayBeLaunchedBy(const Unit &Thin) const {
    llvm::DenseSet<StringRef> Words;
    StringRef Text = Thin.Files.front()->contents(), Before;
    llvm::SmallDenseSet<StringRef> Aliases;
    forEachWord(Text, [&](StringRef Word) {
      StringRef Ahead = Text.take_front(Word.begin() - Text.begin());
      if (std::exchange(Before, Word) == "using" &&
          Text.substr(Ahead.size() + Word.size()).ltrim().starts_with("="))
        Aliases.insert(Word);
      // An alias of its own hides a function of that name.
      if (!Aliases.contains(Word) || Ahead.ends_with("::"))
        Words.insert(Word);
    });
    for (const auto &Body : Thin.Functions)
      for (const Call &Made : Body->Calls)
        Words.insert(Made.Name);
    bool Instantiates =
        containsAny(Text, {"template class", "template struct"});
    auto MayBeMeant = [&](const Function *Each) {
      return (Instantiates || Words.contains(Each->Name)) &&
             llvm::is_contained(Thin.Files, Each->Where.File);
    };
    for (const auto &[Named, Functions] : Launchers)
      if (Words.contains(Named) && llvm::any_of(Functions, MayBeMeant))
        return true;
    // A class or a namespace may well have a kernel's name.
    for (const auto &Body : Thin.Functions)
      for (const Call &Made : Body->Calls)
        if (Made.How != Call::Kind::Member && Kernels.contains(Made.Name))
          return true;
    return false;
  }
};

struct Borrower {
  PlannedFile &File;
  Unit &Facts;
  Library &From;
};

} // namespace

static std::vector<Borrower>
findBorrowers(SourcePlan &Plan, llvm::StringMap<Library> &Libraries) {
  std::vector<Borrower> All;
  if (llvm::none_of(llvm::make_second_range(Plan.Files),
                    std::mem_fn(&PlannedFile::IsThin)))
    return All;
  for (auto &[Path, File] : Plan.Files) {
    llvm::SmallDenseSet<uint32_t> Seen;
    for (const SourceUse &Use : File.Uses) {
      if (!Use.IsWanted || !File.unitOf(Use) ||
          !Seen.insert(File.UnitOfFlags[Use.Flags]).second)
        continue;
      Unit &Facts = File.Units[File.UnitOfFlags[Use.Flags]];
      if (Facts.TestedMacros.empty())
        continue;
      if (Facts.SkipsHeaders)
        All.push_back({File, Facts, Libraries[settingOf(File, *Use.Flags)]});
      else
        Libraries[settingOf(File, *Use.Flags)].add(Facts);
    }
  }
  return All;
}

bool wantLenders(SourcePlan &Plan) {
  llvm::StringMap<Library> Libraries;
  std::vector<Borrower> All = findBorrowers(Plan, Libraries);
  std::vector<Borrower *> BySize(llvm::pointer_iterator(All.begin()),
                                 llvm::pointer_iterator(All.end()));
  std::ranges::stable_sort(BySize, std::greater(), [](const Borrower *Each) {
    return Each->Facts.Files.size();
  });
  std::vector<PlannedFile *> Wanted;
  for (const Borrower *Each : BySize) {
    const auto &[File, Facts, From] = *Each;
    bool IsWanted = From.mayBeLaunchedBy(Facts);
    // It will lend what it is the first to have.
    for (Reading Header : headersOf(Facts))
      IsWanted |= From.Lenders.try_emplace(Header).second;
    if (IsWanted)
      Wanted.push_back(&File);
  }
  for (PlannedFile *File : Wanted) {
    File->IsThin = false;
    File->forget();
  }
  return !Wanted.empty();
}

void lendHeaders(SourcePlan &Plan) {
  llvm::StringMap<Library> Libraries;
  using Functions = std::vector<std::shared_ptr<const Function>>;
  llvm::DenseMap<const Unit *, llvm::DenseMap<const SourceFile *, Functions>>
      OfLender;
  for (auto [File, Facts, From] : findBorrowers(Plan, Libraries))
    for (Reading Header : headersOf(Facts)) {
      const Unit *Lender = From.Lenders.lookup(Header);
      auto [InFile, IsNew] = OfLender.try_emplace(Lender);
      if (IsNew)
        for (const auto &Body : Lender->Functions)
          InFile->second[Body->Where.File].push_back(Body);
      llvm::append_range(Facts.Functions, InFile->second[Header.first]);
      Facts.OpenedLibraries |= Lender->OpenedLibraries;
    }
}

} // namespace cudalint
