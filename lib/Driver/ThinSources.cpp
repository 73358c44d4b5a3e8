#include "ThinSources.h"
#include "cudalint/Core/Strings.h"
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

void findThinSources(SourcePlan &Plan, FileStore &Files, MentionIndex &Index) {
  std::vector<std::pair<PlannedFile *, const SourceFile *>> Idle;
  for (auto &[Path, File] : Plan.Files)
    if (const SourceFile *Source =
            File.Uses.front().Flags->Lang == Language::Cuda ? Files.read(Path)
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

namespace {

/// The headers that were read whole under one setting.
struct Library {
  llvm::DenseMap<const SourceFile *, const Unit *> Lenders;
  /// Of its kernels, and of the functions that launch one.
  llvm::DenseSet<StringRef> Launched;

  void add(const Unit &Whole) {
    llvm::DenseSet<const SourceFile *> Added;
    for (const SourceFile *Each : llvm::drop_begin(Whole.Files))
      if (Lenders.try_emplace(Each, &Whole).second)
        Added.insert(Each);
    for (const Subject &Each : Whole.Subjects)
      if (Each.Is == Subject::Kind::Kernel && Added.contains(Each.Where.File))
        Launched.insert(Each.Where.text());
    for (const auto &Body : Whole.Functions)
      if (!Body->Launches.empty() && Body->Class.empty() &&
          Added.contains(Body->Where.File))
        Launched.insert(Body->Name);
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
    bool IsWanted = false;
    // It will lend what it is the first to have.
    for (const SourceFile *Header : llvm::drop_begin(Facts.Files))
      IsWanted |= From.Lenders.try_emplace(Header).second;
    for (const auto &Body : Facts.Functions)
      for (const Call &Made : Body->Calls)
        IsWanted |=
            Made.How != Call::Kind::Member && From.Launched.contains(Made.Name);
    if (IsWanted)
      Wanted.push_back(&File);
  }
  for (PlannedFile *File : Wanted) {
    File->IsThin = false;
    File->Units.clear();
    File->UnitOfFlags.clear();
  }
  return !Wanted.empty();
}

void lendHeaders(SourcePlan &Plan) {
  llvm::StringMap<Library> Libraries;
  using Functions = std::vector<std::shared_ptr<const Function>>;
  llvm::DenseMap<const Unit *, llvm::DenseMap<const SourceFile *, Functions>>
      OfLender;
  for (auto [File, Facts, From] : findBorrowers(Plan, Libraries))
    for (const SourceFile *Header : llvm::drop_begin(Facts.Files)) {
      const Unit *Lender = From.Lenders.lookup(Header);
      auto [InFile, IsNew] = OfLender.try_emplace(Lender);
      if (IsNew)
        for (const auto &Body : Lender->Functions)
          InFile->second[Body->Where.File].push_back(Body);
      llvm::append_range(Facts.Functions, InFile->second[Header]);
      Facts.OpenedLibraries |= Lender->OpenedLibraries;
    }
}

} // namespace cudalint
