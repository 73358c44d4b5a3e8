// Reads the builds again that some fixes touch, and compares each configuration
// with what it was.

#include "TargetComparison.h"
#include "cudalint/Build/Readers.h"
#include "cudalint/Core/Paths.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"

namespace cudalint {

namespace path = llvm::sys::path;

static StringRef starterOf(const Build &Project) {
  return Project.StartedAt ? Project.StartedAt.File->path() : "";
}

bool isReadBy(const Build &Project, StringRef Path) {
  return starterOf(Project) == Path || Project.Files.contains(Path.str());
}

/// The readers' input, less what only the other builds need.
static std::vector<std::string> pathsFor(ArrayRef<const Build *> Touched,
                                         const SourceInputs &Project) {
  llvm::StringSet<> Needed;
  std::vector<StringRef> Folders;
  bool NeedsScripts = false;
  for (const Build *Each : Touched) {
    // A build that two scripts start alike is listed with the first.
    NeedsScripts |= Each->StartedAt || isScriptFile(Each->Path);
    Needed.insert(starterOf(*Each));
    if (Each->StartedAt)
      continue;
    Needed.insert_range(Each->Files);
    // These two readers take in files that no build names.
    if (Each->System == BuildSystem::CMake ||
        Each->System == BuildSystem::Autotools)
      Folders.push_back(path::parent_path(Each->Path));
  }
  std::vector<std::string> Paths;
  for (const std::string &Path : Project.Candidates)
    if (Needed.contains(Path) || (NeedsScripts && isScriptFile(Path)) ||
        ((isCMakeFile(Path) || isAutotoolsFile(Path)) &&
         llvm::any_of(Folders, [&](StringRef Folder) {
           return isWithin(Folder, Path);
         })))
      Paths.push_back(Path);
  return Paths;
}

/// For each build, a name that an edit does not change.
static std::vector<std::string> namesOf(ArrayRef<Build> Builds) {
  llvm::StringMap<unsigned> Counts;
  std::vector<std::string> Names;
  for (const Build &Each : Builds) {
    std::string Name = (Each.Path + "\n" + starterOf(Each) + "\n").str();
    Names.push_back(Name + std::to_string(Counts[Name]++));
  }
  return Names;
}

static std::string nameOfVariant(const Configuration &Variant) {
  std::string Name;
  for (const Assumption &Each : Variant.Assumptions) {
    // A condition's name may end in an offset.
    Name += StringRef(Each.Name).split('@').first.str() + "=" + Each.Value;
    if (Each.Type != Assumption::Kind::Switch)
      Name += Each.Where.text();
    Name += "\n";
  }
  return Name;
}

/// It only holds a list of architectures that was typed for unread code.
static bool isPlaceholder(const Target &Output) {
  return Output.Type == Target::Kind::Objects &&
         llvm::all_of(Output.Compiles,
                      [](const Compile &Step) { return Step.Sources.empty(); });
}

namespace {

class BuildComparison {
public:
  BuildComparison(const Build &Old, const Trial &Fixed,
                  std::vector<Objection> &Objections)
      : Old(Old), Fixed(Fixed), Objections(Objections) {}

  void compareWith(const Build *New) {
    if (!New)
      return object(unconfirmed(nameOf(Old.Path) + " is read in another way"));
    if (New->Failures.size() > Old.Failures.size())
      return object(broken(nameOf(Old.Path) + " stops with an error"));
    for (const Gap &Each : New->Gaps)
      if (!std::ranges::count(Old.Gaps, Each.Reason, &Gap::Reason) ||
          New->Gaps.size() > Old.Gaps.size()) {
        // A limit that was near may have been passed.
        auto *Judge = Old.Gaps.empty() ? broken : unconfirmed;
        return object(Judge(nameOf(Each.Path) + " cannot be read in full"));
      }
    for (const OtherProgram &Each : Old.OtherPrograms)
      if (!New->OtherPrograms.contains(Each))
        object(unconfirmed("'" + Each.Name + "' gets other arguments"));
    for (const Toolkit *Nvcc : toolkitsToCompare(*New))
      compareVariants(*New, *Nvcc);
  }

private:
  std::string nameOf(StringRef Path) const {
    return relativePath(Fixed.Files.root(), Path);
  }

  /// A build is read once for all toolkits until it asks for their version.
  std::set<const Toolkit *> toolkitsToCompare(const Build &New) const {
    std::set<const Toolkit *> Toolkits;
    for (const Build *Each : {&Old, &New})
      for (const Configuration &Variant : Each->Configurations)
        Toolkits.insert(&Variant.Toolkits.back());
    return Toolkits;
  }

  /// By the index of each configuration; empty for those of other toolkits.
  static std::vector<std::string> namesFor(const Build &Project,
                                           const Toolkit &Nvcc) {
    llvm::StringMap<unsigned> Counts;
    std::vector<std::string> Names;
    for (const Configuration &Each : Project.Configurations) {
      std::string Name = nameOfVariant(Each);
      bool IsFor =
          Each.Toolkits.begin() <= &Nvcc && &Nvcc < Each.Toolkits.end();
      Names.push_back(IsFor ? Name + std::to_string(Counts[Name]++) : "");
    }
    return Names;
  }

  void compareVariants(const Build &New, const Toolkit &Nvcc) {
    llvm::StringMap<const Configuration *> Counterparts;
    for (auto [Name, Each] : llvm::zip(namesFor(New, Nvcc), New.Configurations))
      Counterparts[Name] = &Each;
    std::vector<std::string> Names = namesFor(Old, Nvcc);
    for (auto [Name, Was] : llvm::zip(Names, Old.Configurations)) {
      if (Name.empty())
        continue;
      // One that has come to fail, or to change nothing, is not kept.
      const Configuration *Is = Counterparts.lookup(Name);
      for (auto Above = Was.Parent; !Is && Above;
           Above = Old.Configurations[*Above].Parent)
        Is = Counterparts.lookup(Names[*Above]);
      compareVariant(Was, Is ? *Is : Configuration());
    }
  }

  void compareVariant(const Configuration &Was, const Configuration &Is) {
    llvm::StringMap<const Target *> Counterparts;
    for (const auto &Output : Is.Targets)
      Counterparts[Output->Name] = Output.get();
    for (const auto &Output : Was.Targets) {
      const Target *New = Counterparts.lookup(Output->Name);
      Counterparts.erase(Output->Name);
      if (!Compared.insert({Output.get(), New}).second ||
          (!New && isPlaceholder(*Output)))
        continue;
      object(New ? compareTargets(*Output, *New, Was.Toolkits, Fixed.Files)
                 : unconfirmed("'" + Output->Name + "' is no longer built"),
             &Was, Output->Where);
    }
    for (const auto &Output : Is.Targets)
      if (Counterparts.contains(Output->Name) && !isPlaceholder(*Output))
        object(unconfirmed("'" + Output->Name + "' is built too"), &Was,
               Output->Where);
  }

  void object(FixVerdict Verdict, const Configuration *Variant = nullptr,
              Span Where = {}) {
    if (Verdict.Is == FixVerdict::Kind::Confirmed)
      return;
    if (Variant && !Variant->Assumptions.empty())
      Verdict.Reason +=
          (Variant->Assumptions.back().IsPlatform ? " on " : " with ") +
          Variant->Assumptions.back().describe();
    // The files of the folders above a target are the likeliest cause.
    std::vector<FixIndex> Suspects = Fixed.fixesIn([&](StringRef Path) {
      return Where && isReadBy(Old, Path) &&
             (isWithin(path::parent_path(Path), Where.File->path()) ||
              path::filename(Path) != path::filename(Where.File->path()));
    });
    if (Suspects.empty())
      Suspects =
          Fixed.fixesIn([&](StringRef Path) { return isReadBy(Old, Path); });
    Objections.push_back({std::move(Verdict), std::move(Suspects)});
  }

  const Build &Old;
  const Trial &Fixed;
  std::vector<Objection> &Objections;
  llvm::DenseSet<std::pair<const Target *, const Target *>> Compared;
};

} // namespace

std::vector<Objection> checkBuilds(Trial &Fixed, const FixCheckInputs &In) {
  const std::vector<Build> &Old = In.Project.Builds.Builds;
  std::vector<const Build *> Touched;
  for (const Build &Each : Old)
    if (llvm::any_of(llvm::make_first_range(Fixed.Insertions),
                     [&](StringRef Path) { return isReadBy(Each, Path); }))
      Touched.push_back(&Each);
  BuildModel New =
      readBuilds(Fixed.Files, pathsFor(Touched, In.Project), In.ForBuilds);

  llvm::StringMap<const Build *> Counterparts;
  for (auto [Name, Each] : llvm::zip(namesOf(New.Builds), New.Builds))
    Counterparts[Name] = &Each;
  std::vector<std::string> Names = namesOf(Old);
  std::vector<Objection> Objections;
  for (const Build *Each : Touched)
    BuildComparison(*Each, Fixed, Objections)
        .compareWith(Counterparts.lookup(Names[Each - Old.data()]));
  return Objections;
}

} // namespace cudalint
