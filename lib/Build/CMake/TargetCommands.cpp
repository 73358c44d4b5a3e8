// The commands that add targets and give them flags, sources and libraries.

#include "Commands.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

namespace cudalint::cmake {

using Kind = TargetDefinition::Kind;
using Signature = CMakeTargetDetails::Signature;

static void inheritProperties(Interpreter &CMake, TargetDefinition &New) {
  for (StringRef Name : {"INCLUDE_DIRECTORIES", "COMPILE_OPTIONS",
                         "LINK_OPTIONS", "LINK_LIBRARIES", "LINK_DIRECTORIES"})
    if (CMake.spend(CMake.Here->Own.get(Name), New.Where))
      New.Own.append(Name, CMake.Here->Own.get(Name));
  if (isTrueConstant(CMake.value("CMAKE_INCLUDE_CURRENT_DIR").str()))
    New.Own.append("INCLUDE_DIRECTORIES", Text(CMake.Here->Source));
  New.Own.append("INTERFACE_LINK_LIBRARIES", New.Own.get("LINK_LIBRARIES"));
  for (StringRef Variable :
       {"CMAKE_CUDA_ARCHITECTURES", "CMAKE_CUDA_RESOLVE_DEVICE_SYMBOLS",
        "CMAKE_CUDA_RUNTIME_LIBRARY", "CMAKE_CUDA_SEPARABLE_COMPILATION",
        "CMAKE_CUDA_STANDARD", "CMAKE_CXX_STANDARD", "CMAKE_C_STANDARD",
        "CMAKE_INSTALL_RPATH", "CMAKE_INSTALL_RPATH_USE_LINK_PATH"})
    if (CMake.Vars.find(Variable))
      New.Own[Variable.drop_front(strlen("CMAKE_"))] =
          CMake.read(Variable, New.Where);
  New.Details.ArchAssignments = CMake.Here->ArchAssignments;
  New.Details.AssignsArchsAfterEnabling = CMake.Here->AssignsArchsAfterEnabling;
}

TargetDefinition &addTarget(Interpreter &CMake, const Call &By, Kind Type) {
  CMake.spend(4096, By.where());
  std::string Name = By.word(0).str();
  if (!By[0].isKnown() && !By.Source.Arguments.empty())
    Name = By.Source.Arguments.front().Where.text();
  // Imported targets, and those whose name is unknown, may share a name.
  if (unsigned Earlier = CMake.State.NameCounts[Name]++)
    Name += "#" + std::to_string(Earlier + 1);
  TargetDefinition &New = CMake.State.Targets.emplace_back(
      TargetDefinition{Name, Type, By.where(), CMake.Here});
  const TargetDefinition *Twin =
      std::exchange(CMake.State.TargetsByName[By.word(0)], &New);
  New.IsImported = hasWord(By.from(1).take_front(2), "IMPORTED");
  // CMake refuses two back ends that are turned on at once in this way.
  bool Clashes = Twin && By[0].isKnown() && Twin->isBuilt() && New.isBuilt() &&
                 Twin->Where != New.Where;
  if (Clashes && Twin->Where.File == New.Where.File)
    CMake.Run.fail(By.where());
  // What links that name may have meant the other.
  New.UnknownInput = By[0].isKnown() && !Clashes ? Span() : By.where();
  if (New.isBuilt())
    inheritProperties(CMake, New);
  return New;
}

static Kind libraryKind(Interpreter &CMake, StringRef Keyword) {
  bool IsShared = !isFalseConstant(CMake.value("BUILD_SHARED_LIBS").str());
  return llvm::StringSwitch<Kind>(Keyword)
      .Case("STATIC", Kind::Static)
      .Cases({"SHARED", "MODULE"}, Kind::Shared)
      .Case("OBJECT", Kind::Object)
      .Case("INTERFACE", Kind::Interface)
      .Default(IsShared ? Kind::Shared : Kind::Static);
}

static void runAddTarget(Interpreter &CMake, const Call &C) {
  if (C.word(1) == "ALIAS") {
    if (TargetDefinition *Real = CMake.State.findTarget(C.word(2)))
      CMake.State.TargetsByName[C.word(0)] = Real;
    else
      addTarget(CMake, C, Kind::Interface).Own["INTERFACE_LINK_LIBRARIES"] =
          C[2];
    return;
  }
  Kind Type = C.Name == "add_executable" ? Kind::Executable
                                         : libraryKind(CMake, C.word(1));
  ArrayRef<Text> Sources = C.from(1).drop_while([](const Text &Each) {
    return isOneOf(Each.str(), {"STATIC", "SHARED", "MODULE", "OBJECT",
                                "INTERFACE", "UNKNOWN", "IMPORTED", "GLOBAL",
                                "WIN32", "MACOSX_BUNDLE", "EXCLUDE_FROM_ALL"});
  });
  addTarget(CMake, C, Type).Own.append("SOURCES", joinList(Sources));
}

TargetDefinition *addTargetAs(Interpreter &CMake, StringRef Name,
                              const Call &By, ArrayRef<Text> Arguments) {
  runAddTarget(CMake, {By.Source, Name, Arguments});
  return CMake.State.findTarget(By.word(0));
}

/// `pybind11_add_module` and its kin, which link only Python's own libraries.
static void runAddPythonModule(Interpreter &CMake, const Call &C) {
  List Arguments = {C[0], Text(C.word(1) == "STATIC" ? "STATIC" : "MODULE")};
  llvm::append_range(Arguments, C.from(1));
  TargetDefinition *New = addTargetAs(CMake, "add_library", C, Arguments);
  if (New && C.Name != "swig_add_library")
    New->Details.LinkSignature = Signature::Keyword;
  // The library that it links asks for this.
  if (New && C.Name == "nanobind_add_module")
    New->Own.append("COMPILE_FEATURES", Text("cxx_std_17"));
}

/// \p Item as \p Property holds it.
static Text propertyItem(Interpreter &CMake, StringRef Property,
                         const Text &Item) {
  if (Property == "COMPILE_DEFINITIONS" && Item.str().starts_with("-D"))
    return Item.slice(2);
  if (Property != "INCLUDE_DIRECTORIES" && Property != "SOURCES")
    return Item;
  List Paths = splitList(Item);
  for (Text &Path : Paths)
    Path = absolutePath(CMake.Here->Source, Path);
  return joinList(Paths);
}

/// `target_compile_options` and the like, which are named after a property.
static void runTargetProperty(Interpreter &CMake, const Call &C) {
  TargetDefinition *Subject = CMake.State.findTarget(C.word(0));
  if (!Subject)
    return;
  std::string Property = C.Name.drop_front(strlen("target_")).upper();
  StringRef Scope = "PRIVATE";
  for (const Text &Each : C.from(1)) {
    if (isOneOf(Each.str(), {"PRIVATE", "PUBLIC", "INTERFACE"})) {
      Scope = Each.str();
    } else if (!isOneOf(Each.str(), {"SYSTEM", "BEFORE", "AFTER"})) {
      Text Item = propertyItem(CMake, Property, Each);
      if (Scope != "INTERFACE")
        Subject->Own.append(Property, Item);
      if (Scope != "PRIVATE")
        Subject->Own.append("INTERFACE_" + Property, Item);
    }
  }
}

static void addLinks(TargetDefinition &Subject, StringRef Scope,
                     ArrayRef<Text> Items) {
  Text Libraries = joinList(Items);
  if (!Scope.contains("INTERFACE"))
    Subject.Own.append("LINK_LIBRARIES", Libraries);
  if (!Scope.ends_with("PRIVATE"))
    Subject.Own.append("INTERFACE_LINK_LIBRARIES", Libraries);
  else if (Subject.Type == Kind::Static || Subject.Type == Kind::Object)
    Subject.Own.append("INTERFACE_LINK_LIBRARIES",
                       Text("$<LINK_ONLY:") + Libraries + Text(">"));
}

static void runTargetLinkLibraries(Interpreter &CMake, const Call &C) {
  TargetDefinition *Subject = CMake.State.findTarget(C.word(0));
  if (!Subject) {
    CMake.State.IsPartial |= !C[0].isKnown();
    if (C.word(0).contains("::") && C.word(1) == "INTERFACE")
      CMake.State.OfForeignTargets[C.word(0)].append("INTERFACE_LINK_LIBRARIES",
                                                     joinList(C.from(2)));
    return;
  }
  auto IsScope = [](const Text &Each) {
    return isOneOf(Each.str(),
                   {"PRIVATE", "PUBLIC", "INTERFACE", "LINK_PRIVATE",
                    "LINK_PUBLIC", "LINK_INTERFACE_LIBRARIES"});
  };
  if (C.size() > 1)
    Subject->Details.LinkSignature =
        IsScope(C[1]) ? Signature::Keyword : Signature::Plain;
  // A wrapper such as `cuda_add_executable` is no place for a fix to follow.
  if (C.Source.Name == C.Name)
    Subject->Details.Links.push_back(C.where());
  StringRef Scope = "PUBLIC";
  for (ArrayRef<Text> Rest = C.from(1); !Rest.empty();) {
    if (IsScope(Rest.front()))
      Scope = Rest.consume_front().str();
    ArrayRef<Text> Items = Rest.take_until(IsScope);
    addLinks(*Subject, Scope, Items);
    Rest = Rest.drop_front(Items.size());
  }
}

static void runIncludeDirectories(Interpreter &CMake, const Call &C) {
  Text Folders;
  for (const Text &Each : C.Arguments)
    if (!isOneOf(Each.str(), {"SYSTEM", "BEFORE", "AFTER"}))
      appendToList(Folders, propertyItem(CMake, "INCLUDE_DIRECTORIES", Each));
  CMake.Here->Own.append("INCLUDE_DIRECTORIES", Folders);
  // Unlike its kin, it also reaches the targets that are already there.
  for (TargetDefinition &Each : CMake.State.Targets)
    if (Each.Home == CMake.Here && Each.isBuilt() &&
        CMake.spend(Folders, C.where()))
      Each.Own.append("INCLUDE_DIRECTORIES", Folders);
}

static void runAddDefinitions(Interpreter &CMake, const Call &C) {
  for (const Text &Flag : splitCommandLine(Text::join(C.Arguments, " "))) {
    if (Flag.str().starts_with("-D") || Flag.str().starts_with("/D"))
      CMake.Here->Own.append("COMPILE_DEFINITIONS", Flag.slice(2));
    else if (Flag.size() == 1 && !Flag.isKnown())
      CMake.Here->Own.append("COMPILE_DEFINITIONS", Flag);
    else
      CMake.Here->Own.append("DEFINITIONS", Flag);
  }
}

static void runRemoveDefinitions(Interpreter &CMake, const Call &C) {
  Text &Definitions = CMake.Here->Own["COMPILE_DEFINITIONS"];
  List Kept = splitList(Definitions);
  llvm::erase_if(Kept, [&](const Text &Each) {
    return hasWord(C.Arguments, ("-D" + Each.str()).str());
  });
  Definitions = joinList(Kept);
}

/// `add_compile_options` and the like, which are named after a property.
static void runDirectoryProperty(Interpreter &CMake, const Call &C) {
  StringRef Name = C.Name;
  Name.consume_front("add_");
  std::string Property = Name.upper();
  for (const Text &Each : C.Arguments)
    CMake.Here->Own.append(Property, propertyItem(CMake, Property, Each));
}

void addTargetCommands(CommandTable &Table) {
  Table["add_executable"] = Table["add_library"] = runAddTarget;
  for (StringRef Name :
       {"pybind11_add_module", "nanobind_add_module", "python_add_library",
        "python3_add_library", "swig_add_library"})
    Table[Name] = runAddPythonModule;
  for (StringRef Name : {"target_sources", "target_include_directories",
                         "target_compile_definitions", "target_compile_options",
                         "target_compile_features", "target_link_options",
                         "target_link_directories"})
    Table[Name] = runTargetProperty;
  for (StringRef Name :
       {"add_compile_options", "add_compile_definitions", "add_link_options",
        "link_libraries", "link_directories"})
    Table[Name] = runDirectoryProperty;
  Table["target_link_libraries"] = runTargetLinkLibraries;
  Table["include_directories"] = runIncludeDirectories;
  Table["add_definitions"] = runAddDefinitions;
  Table["remove_definitions"] = runRemoveDefinitions;
}

} // namespace cudalint::cmake
