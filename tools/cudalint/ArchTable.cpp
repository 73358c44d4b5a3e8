// The table of targets against GPUs, and what to write for a card.

#include "ArchReport.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Wording.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Path.h"

namespace cudalint {

/// One GPU for each generation, and two where a generation's differ.
static constexpr Arch UsualGpus[] = {{61}, {70}, {75},  {80}, {86},
                                     {89}, {90}, {100}, {120}};

namespace {

/// The targets whose architectures one line decides alike.
struct Row {
  std::vector<std::string> Targets;
  std::vector<std::string> Cells;
  Span Where;
  /// When the build goes this way, and why a cell is not a plain answer.
  std::string Remark;
  BuildSystem System;
  const ArchSet *Archs;
  const Toolkit *Nvcc;
  /// Those that a script or an image names for the build that it starts.
  std::set<const Toolkit *> OwnToolkits;
};

using Table = std::vector<std::vector<std::string>>;

} // namespace

Span placeOfFlags(const Compile &Step) {
  for (const ArchFlag &Flag : Step.Archs.Flags)
    if (Span Where = Flag.Names.empty() ? Flag.Value.origin()
                                        : Flag.Names.front().where())
      return Where;
  return Step.Where;
}

static const ArchName *firstRejected(const ArchSet &Archs,
                                     const Toolkit &Nvcc) {
  for (const ArchName *Name : Archs.names())
    if (!Name->Value || !Nvcc.accepts(*Name->Value))
      return Name;
  return nullptr;
}

static std::string cell(const ArchSet &Archs, const Toolkit &Nvcc, Arch Gpu) {
  bool HasOnlyUnknown = Archs.Flags.empty() && Archs.MayHaveMore;
  switch (HasOnlyUnknown ? Coverage::None
                         : Nvcc.coverageOf(Archs.images(Nvcc), Gpu)) {
  case Coverage::Native:
    return "native";
  case Coverage::ThroughPtx:
    return "PTX";
  default:
    return Archs.isKnown() ? "no" : "?";
  }
}

static std::string placeOf(Span Where, StringRef Directory) {
  return Where ? relativePath(Directory, Where.File->path()) + ":" +
                     std::to_string(Where.line())
               : "";
}

static std::string remarkOn(const Build &Project, const Configuration &Variant,
                            const ArchSet &Archs, StringRef Directory) {
  const Toolkit &Nvcc = Variant.Toolkits.back();
  std::vector<std::string> Parts;
  if (Project.StartedAt)
    Parts.push_back("from " + placeOf(Project.StartedAt, Directory));
  for (const Assumption &Assumed : Variant.Assumptions)
    Parts.push_back((Assumed.IsPlatform ? "on " : "with ") +
                    Assumed.describe());
  if (const ArchName *Name = firstRejected(Archs, Nvcc))
    Parts.push_back("CUDA " + Nvcc.version() + " rejects " +
                    Name->Spelling.str().str());
  if (std::ranges::count(Archs.Flags, ArchFlag::Meaning::Native,
                         &ArchFlag::Kind))
    Parts.emplace_back("for the GPU of the machine that builds it");
  else if (Archs.isKnown() && Archs.names().empty() &&
           Archs.images(Nvcc).back().Target == Nvcc.Default)
    Parts.push_back("the default of CUDA " + Nvcc.version());
  return llvm::join(Parts, "; ");
}

static std::string describe(const Row &Each) {
  std::vector<std::string> Versions;
  for (const Toolkit *Nvcc : Each.OwnToolkits)
    Versions.push_back(Nvcc->version());
  std::string Remark = Each.Remark;
  if (!Versions.empty())
    Remark += "; with CUDA " + listOf(Versions);
  return Remark.empty() ? "" : " (" + Remark + ")";
}

static void addRows(TargetInBuild In, ArrayRef<Arch> Gpus, StringRef Directory,
                    std::vector<Row> &Rows) {
  const Toolkit &Nvcc = In.Variant.Toolkits.back();
  for (const Compile &Step : In.Output.Compiles) {
    if (Step.Lang != Language::Cuda)
      continue;
    Row Next{{},
             {},
             placeOfFlags(Step),
             remarkOn(In.Project, In.Variant, Step.Archs, Directory),
             In.Project.System,
             &Step.Archs,
             &Nvcc};
    for (Arch Gpu : Gpus)
      Next.Cells.push_back(cell(Step.Archs, Nvcc, Gpu));
    auto Same = llvm::find_if(Rows, [&](const Row &Other) {
      return std::tie(Other.Where, Other.Cells, Other.Remark) ==
             std::tie(Next.Where, Next.Cells, Next.Remark);
    });
    Row &Kept = Same == Rows.end() ? Rows.emplace_back(Next) : *Same;
    if (In.Project.StartedAt && &Nvcc != &allToolkits().back())
      Kept.OwnToolkits.insert(&Nvcc);
    std::string Name = llvm::sys::path::filename(In.Output.Name).str();
    if (!llvm::is_contained(Kept.Targets, Name))
      Kept.Targets.push_back(Name);
  }
}

static bool isAskedFor(TargetInBuild In, const ArchView &View) {
  auto IsNamed = [&](StringRef File) {
    return llvm::any_of(View.Paths,
                        [&](StringRef Path) { return isWithin(Path, File); });
  };
  return View.Paths.empty() || IsNamed(In.Project.Path) ||
         llvm::any_of(In.Output.Compiles, [&](const Compile &Step) {
           return (Step.Where && IsNamed(Step.Where.File->path())) ||
                  llvm::any_of(Step.Sources, IsNamed);
         });
}

static std::vector<TargetInBuild> shownTargets(const Build &Project,
                                               const ArchView &View) {
  if (View.ShowsAllVariants)
    return Project.distinctTargets();
  std::vector<TargetInBuild> Shown;
  if (const Configuration *Variant = Project.principal())
    for (const auto &Output : Variant->Targets)
      Shown.push_back({Project, *Variant, *Output});
  return Shown;
}

static void printColumns(const Table &Lines, raw_ostream &OS) {
  std::vector<size_t> Widths(Lines.front().size());
  for (const auto &Line : Lines)
    for (auto [Width, Cell] : llvm::zip(Widths, Line))
      Width = std::max(Width, Cell.size() + 2);
  for (const auto &Line : Lines) {
    std::string Joined;
    for (auto [Width, Cell] : llvm::zip(Widths, Line))
      Joined += Cell + std::string(Width - Cell.size(), ' ');
    OS << toPrintable(StringRef(Joined).rtrim()) << '\n';
  }
}

static std::string cardOf(Arch Gpu) {
  return cardsOf(Gpu).empty() ? "" : cardsOf(Gpu).front().str();
}

static void printRows(ArrayRef<Row> Rows, ArrayRef<Arch> Gpus,
                      StringRef Directory, raw_ostream &OS) {
  Table Lines = {{""}, {""}, {"target"}};
  for (Arch Gpu : Gpus) {
    Lines[0].push_back(Gpu.generation().str());
    Lines[1].push_back(cardOf(Gpu));
    Lines[2].push_back(Gpu.dotted());
  }
  Lines[0].emplace_back();
  Lines[2].emplace_back("decided at");
  for (const Row &Each : Rows) {
    std::string Name = Each.Targets.front();
    if (Each.Targets.size() > 1)
      Name += " +" + std::to_string(Each.Targets.size() - 1);
    llvm::append_range(Lines.emplace_back(1, Name), Each.Cells);
    Lines.back().push_back(placeOf(Each.Where, Directory) + describe(Each));
  }
  printColumns(Lines, OS);
  OS << "\nnative: machine code. PTX: compiled by the driver when first run. "
        "no: cannot run. ?: not known.\n";
}

/// The setting that builds for \p Gpu, in the form that the row's build uses.
static std::string settingFor(const Row &In, Arch Gpu) {
  using Syntax = ArchFlag::Syntax;
  Syntax Form = !In.Archs->Flags.empty()          ? In.Archs->Flags.front().Form
                : In.System == BuildSystem::CMake ? Syntax::CMakeList
                                                  : Syntax::ArchOption;
  switch (Form) {
  case Syntax::CMakeList:
    return "set(CMAKE_CUDA_ARCHITECTURES " + Gpu.str() + ")";
  case Syntax::TorchList:
    return "TORCH_CUDA_ARCH_LIST=\"" + Gpu.dotted() + "\"";
  case Syntax::Gencode:
    return "-gencode arch=compute_" + Gpu.str() + ",code=sm_" + Gpu.str();
  case Syntax::ClangOption:
    return "--offload-arch=sm_" + Gpu.str();
  default:
    return "-arch=sm_" + Gpu.str();
  }
}

static void printSettings(ArrayRef<Row> Rows, Arch Gpu, raw_ostream &OS) {
  OS << "\nFor " << Gpu.dotted()
     << (cardOf(Gpu).empty() ? "" : " (" + cardOf(Gpu) + ")") << ", write:\n";
  std::set<std::string> Settings;
  for (const Row &Each : Rows) {
    std::string Line = settingFor(Each, Gpu);
    if (!Each.Nvcc->accepts(Gpu))
      Line += "    (CUDA " + Each.Nvcc->version() +
              " cannot target this card; it needs " +
              (Gpu < Each.Nvcc->Default ? "an older" : "another") + " toolkit)";
    if (Settings.insert(Line).second)
      OS << "  " << Line << '\n';
  }
}

/// Prints the lines that \p Remedy touches, as it would leave them.
static void printEdited(const Fix &Remedy, StringRef Directory,
                        raw_ostream &OS) {
  Span Whole = Remedy.Edits.front().Range;
  const SourceFile &File = *Whole.File;
  uint32_t At = File.lineStart(Whole.line());
  std::string Lines;
  for (const Edit &Change : Remedy.Edits) {
    if (Change.Range.File != &File || Change.Range.Begin < At)
      continue;
    Lines += File.contents().slice(At, Change.Range.Begin).str() +
             Change.Replacement;
    At = Change.Range.End;
  }
  Lines += File.contents().substr(At).split('\n').first;
  OS << "\nOr, to " << StringRef(Remedy.Title).split(';').first << ", make "
     << toPrintable(placeOf(Whole, Directory)) << " read:\n";
  for (StringRef Line : llvm::split(Lines, '\n'))
    OS << "  " << toPrintable(Line.trim()) << '\n';
}

void printArchTable(const LintResult &Read, const ArchView &View,
                    raw_ostream &OS) {
  StringRef Directory = View.Directory;
  std::set<Arch> Named;
  for (const auto &Project : Read.Projects)
    if (const auto &Gpus = Project->Chosen.Gpus)
      Named.insert(Gpus->begin(), Gpus->end());
  std::vector<Arch> Gpus(Named.begin(), Named.end());
  if (Gpus.empty())
    llvm::append_range(Gpus, UsualGpus);
  std::vector<Row> Rows;
  for (const auto &Project : Read.Projects)
    for (const Build &Each : Project->Builds.Builds)
      for (TargetInBuild In : shownTargets(Each, View))
        if (isAskedFor(In, View))
          addRows(In, Gpus, Directory, Rows);

  if (Rows.empty())
    OS << "No build here compiles CUDA.\n";
  else
    printRows(Rows, Gpus, Directory, OS);
  for (Arch Gpu : Named)
    if (!Rows.empty())
      printSettings(Rows, Gpu, OS);
  for (const Finding &Found : Read.Outcome.Findings)
    if (Found.Remedy && Found.Rule == "arch-uncovered")
      printEdited(*Found.Remedy, Directory, OS);
  for (const Gap &Skipped : Read.Outcome.Gaps)
    OS << toPrintable(relativePath(Directory, Skipped.Path)) << ':'
       << Skipped.Line << ": incomplete: " << toPrintable(Skipped.Reason)
       << '\n';
}

} // namespace cudalint
