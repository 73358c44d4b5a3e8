// Reads a .vcxproj, with the .props that it imports, as MSBuild and the
// toolkit's build customization would.

#include "../CMake/Values.h"
#include "../DeclaredTarget.h"
#include "../Scripts/Expression.h"
#include "../Scripts/StartedBuilds.h"
#include "Xml.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Cuda/MachineNames.h"

namespace cudalint {

namespace path = llvm::sys::path;
using msbuild::Element;

static constexpr size_t MaxSteps = 300'000;
static constexpr size_t MaxValueSize = 1 << 20;
static constexpr size_t MaxImports = 200;

namespace {

using Documents = std::map<const SourceFile *, msbuild::Document>;
/// By their names in lower case.
using Properties = std::map<std::string, Text, std::less<>>;

class Project {
public:
  Project(FileStore &Files, Scenario &Run, Documents &Parsed,
          const SourceFile &File)
      : Files(Files), Run(Run), Parsed(Parsed), File(File),
        Directory(path::parent_path(File.path())) {}

  std::vector<Target> run() {
    chooseConfiguration();
    Known["projectdir"] = Text((Directory + "/").str());
    Known["msbuildprojectdirectory"] = Text(Directory);
    Known["projectname"] = Text(path::stem(File.path()));
    for (StringRef Folder = Directory;
         Files.isInProject(Folder) && !Folder.empty();
         Folder = path::parent_path(Folder))
      if (import(resolvePath(Folder, "Directory.Build.props")))
        break;
    import(File.path());
    // MSBuild reads all properties first, then definitions, then items.
    for (const Element *Group : Groups)
      if (Group->Name == "ItemDefinitionGroup")
        forEachIn(*Group, [&](const Element &Each) {
          if (Each.Name == "CudaCompile")
            addMetadata(Each, Defaults);
        });
    for (const Element *Group : Groups)
      if (Group->Name == "ItemGroup")
        forEachIn(*Group, [&](const Element &Each) { addItem(Each); });
    Run.charge(Budget.used());
    return Output.Compiles.empty() ? std::vector<Target>()
                                   : std::vector{Output};
  }

private:
  const msbuild::Document &documentOf(const SourceFile &Xml) {
    auto [Entry, IsNew] = Parsed.try_emplace(&Xml);
    if (IsNew)
      Entry->second = msbuild::parseXml(Xml);
    return Entry->second;
  }

  /// `Release|x64` is the default, and each other is a switch.
  void chooseConfiguration() {
    std::string Chosen;
    for (const Element &Group : documentOf(File).Root.Children)
      for (const Element &Each : Group.Children) {
        Text Name = Each["Include"];
        if (Each.Name != "ProjectConfiguration")
          continue;
        Run.offerSwitch("Configuration", Name.str(), Each.Where);
        if (Chosen.empty() || Name.str() == "Release|x64")
          Chosen = Name.str();
      }
    if (std::optional<Text> Given = Run.given("Configuration", {}))
      Chosen = Given->str();
    auto [Name, Platform] = StringRef(Chosen).split('|');
    Known["configuration"] = Text(Name);
    Known["platform"] = Text(Platform.empty() ? "x64" : Platform);
  }

  Text propertyNamed(StringRef Name, Span Where, bool IsTested) {
    if (Name.equals_insensitive("MSBuildThisFileDirectory") && Where)
      return Text((path::parent_path(Where.File->path()) + "/").str());
    if (Name != "Configuration")
      if (std::optional<Text> Given =
              IsTested && !Known.contains(Name.lower()) && mentionsCuda(Name)
                  ? Run.getenv(Name, Where)
                  : Run.given(Name, Where))
        return *Given;
    if (auto Found = Known.find(Name.lower()); Found != Known.end())
      return Found->second;
    // Visual Studio and the environment define the rest.
    return IsTested && isIdentifier(Name)
               ? Text()
               : Text::unknown(Where,
                               mentionsCuda(Name) && !Name.ends_with("Dir")
                                   ? Text::None
                                   : Text::Unrelated);
  }

  /// Replaces `$(Property)` and `%(Metadata)`.
  Text expand(const Text &Typed, const Properties &Metadata = {},
              bool IsTested = false) {
    Text Result;
    Text::Cutter Scissors(Typed);
    for (size_t At = 0; At < Typed.size() && Result.size() < MaxValueSize;) {
      size_t Open =
          std::min(Typed.str().find("$(", At), Typed.str().find("%(", At));
      size_t Close = Typed.str().find(')', Open);
      Result += Scissors.take(At, Close == StringRef::npos ? Close : Open);
      if (Close == StringRef::npos)
        break;
      StringRef Name = Typed.str().slice(Open + 2, Close);
      if (Typed.str()[Open] == '$')
        Result +=
            propertyNamed(Name, Scissors.take(Open, Close).origin(), IsTested);
      else if (auto Found = Metadata.find(Name.lower());
               Found != Metadata.end())
        Result += Found->second;
      At = Close + 1;
    }
    Budget.spend(1 + Result.size() / 32, Run, Typed.origin());
    return Result;
  }

  std::string pathOf(const Text &Name, StringRef From) {
    std::string Path = Name.str().trim().str();
    llvm::replace(Path, '\\', '/');
    return resolvePath(From, Path);
  }

  bool holds(const Element &Each) {
    Text Condition = Each["Condition"];
    if (Condition.trim().empty())
      return true;
    auto Resolve = [&](const Text &Name, ArrayRef<Text> Arguments) {
      if (Name.str().equals_insensitive("exists") && Arguments.size() == 1)
        return scripts::truth(Files.exists(pathOf(Arguments[0], Directory)));
      return Arguments.empty() ? Name : Text::unknown(Name.origin());
    };
    Text Result = scripts::evaluateExpression(
        expand(Condition, {}, /*IsTested=*/true), Resolve);
    if (Result.isKnown())
      return scripts::isTrue(Result);
    return Run.decide(Condition.str(), Condition.str().contains("!="),
                      Each.Where, Result.traits(), Condition.str());
  }

  void forEachIn(const Element &Group,
                 function_ref<void(const Element &)> Visit) {
    if (holds(Group))
      for (const Element &Each : Group.Children)
        if (Budget.spend(1, Run, Each.Where) && holds(Each))
          Visit(Each);
  }

  bool import(StringRef Path) {
    const SourceFile *Xml = Files.isFile(Path) ? Files.read(Path) : nullptr;
    if (!Xml || Imported.size() > MaxImports || !Imported.insert(Xml).second)
      return false;
    Run.addFile(Path);
    if (const std::optional<Gap> &Problem = documentOf(*Xml).Problem)
      Run.addGap(*Problem);
    readGroups(documentOf(*Xml).Root);
    return true;
  }

  void readGroups(const Element &Holder) {
    for (const Element &Group : Holder.Children) {
      if (Group.Name == "PropertyGroup") {
        forEachIn(Group, [&](const Element &Each) {
          Known[StringRef(Each.Name).lower()] = expand(Each.Content);
        });
      } else if (Group.Name == "Choose") {
        auto Taken = llvm::find_if(
            Group.Children, [&](const Element &Each) { return holds(Each); });
        if (Taken != Group.Children.end())
          readGroups(*Taken);
      } else if (!StringRef(Group.Name).starts_with("Import")) {
        Groups.push_back(&Group);
      } else if (holds(Group)) {
        readGroups(Group);
        import(pathOf(expand(Group["Project"]),
                      path::parent_path(Group.Where.File->path())));
      }
    }
  }

  /// Whether the element hands on a property that only the user would set.
  bool isOverride(const Element &Setting) const {
    StringRef Use = Setting.Content.str().trim(), Name = Use;
    return Name.consume_front("$(") && Name.consume_back(")") &&
           !Known.contains(Name.lower()) &&
           Setting["Condition"].str().contains(Use);
  }

  void addMetadata(const Element &Item, Properties &Into) {
    for (const Element &Each : Item.Children) {
      std::string Name = StringRef(Each.Name).lower();
      if (holds(Each))
        Into[Name] = expand(Each.Content, Into);
      else if (isOverride(Each))
        Into[Name].mark(Text::Overridable);
    }
  }

  void addItem(const Element &Item) {
    if (Item.Name != "CudaCompile")
      return;
    Properties Own = Defaults;
    addMetadata(Item, Own);
    if (scripts::isTrue(Own["excludedfrombuild"]))
      return;
    DeclaredTarget Declared{Known["projectname"], Target::Kind::Executable,
                            documentOf(File).Root.Where, Directory.str()};
    Declared.IsAllCuda = true;
    for (const Text &Pattern : expand(Item["Include"]).split(';'))
      for (const std::string &Path : Files.glob(pathOf(Pattern, Directory)))
        Declared.Sources.emplace_back(Path);
    Declared.RunsNvcc = true;
    Declared.CudaFlags = cmake::splitCommandLine(Own["additionaloptions"]);
    for (const Text &Entry : Own["codegeneration"].split(';')) {
      std::vector<Text> Names = Text::join(Entry.split(','), " ").words();
      // The customization always adds the PTX.
      if (Names.size() == 2 && Names[0].str() != Names[1].str())
        Declared.CudaFlags.push_back(
            gencodeFlag(Names[0], {Names[1], Names[0]}));
      else if (!Names.empty())
        Declared.CudaFlags.push_back(gencodeFlag(Names[0]));
    }
    if (scripts::isTrue(Own["generaterelocatabledevicecode"]))
      Declared.CudaFlags.emplace_back("-rdc=true");
    Declared.addCommonFlags("-D", Own["defines"].split(';'));
    for (const Text &Folder : Own["include"].split(';'))
      Declared.addCommonFlags("-I", Text(pathOf(Folder, Directory)));
    join(Declared);
  }

  /// Adds the item's compile to the one target.
  void join(const DeclaredTarget &Declared) {
    std::vector<Target> Alone;
    Target &Own = Declared.addTo(Alone, Files);
    Compile Step = std::move(Own.Compiles.front());
    // It takes the macros and the folders of the host compiler too.
    Step.HasUnknownFlags = true;
    if (Output.Compiles.empty()) {
      Output = std::move(Own);
      Output.Compiles.clear();
      if (StringRef Type = Known["configurationtype"].str();
          Type.ends_with("Library"))
        Output.Type = Type == "StaticLibrary" ? Target::Kind::StaticLibrary
                                              : Target::Kind::SharedLibrary;
    }
    std::vector<std::string> Sources = std::exchange(Step.Sources, {});
    if (Output.Compiles.empty() || Step != LastFlags)
      Output.Compiles.push_back(LastFlags = std::move(Step));
    llvm::append_range(Output.Compiles.back().Sources, Sources);
  }

  FileStore &Files;
  Scenario &Run;
  Documents &Parsed;
  const SourceFile &File;
  StringRef Directory;
  Properties Known, Defaults;
  std::set<const SourceFile *> Imported;
  std::vector<const Element *> Groups;
  Target Output;
  Compile LastFlags;
  StepBudget Budget{MaxSteps, "this project"};
};

} // namespace

/// MSBuild then has no rule for `CudaCompile` items, and passes over them.
static bool importsOnlyCpp(const SourceFile &File) {
  StringRef Contents = File.contents();
  return Contents.contains("Microsoft.Cpp.targets") &&
         llvm::all_of(llvm::drop_begin(llvm::split(Contents, "<Import ")),
                      [](StringRef Rest) {
                        return Rest.split('>').first.contains_insensitive(
                            "Microsoft.Cpp.");
                      });
}

bool isVisualStudioFile(StringRef Path) {
  return Path.ends_with(".vcxproj") || Path.ends_with(".props");
}

std::vector<Build> readVisualStudioProjects(FileStore &Files,
                                            ArrayRef<std::string> Paths,
                                            const BuildOptions &Options) {
  std::vector<Build> Builds;
  Documents Parsed;
  for (StringRef Path : Paths) {
    const SourceFile *File =
        Path.ends_with(".vcxproj") ? Files.read(Path) : nullptr;
    if (!File || !File->contents().contains("CudaCompile") ||
        importsOnlyCpp(*File))
      continue;
    // It imports one toolkit's customization, and loads with no other.
    scripts::Machine On{Options.Toolkits};
    for (StringRef Line : llvm::split(File->contents(), '\n'))
      if (StringRef Named = Line.split(".props").first.rsplit("CUDA ").second;
          !Options.AreToolkitsChosen && Line.contains("<Import") &&
          !Named.empty()) {
        On.KnowsToolkit = On.adoptToolkitIn(("cuda " + Named).str()) ||
                          Named.starts_with("$");
        // Its sources are still read, and the oldest known toolkit is nearest.
        if (Named.find('.') == 1)
          On.Toolkits = allToolkits().take_front();
      }
    BuildOptions Own = Options;
    Own.Toolkits = On.Toolkits;
    Own.System = Platform::Windows;
    Builds.push_back(
        explore(BuildSystem::VisualStudio, Path, Own, [&](Scenario &Run) {
          return Project(Files, Run, Parsed, *File).run();
        }));
    On.stamp(Builds.back());
  }
  return Builds;
}

} // namespace cudalint
