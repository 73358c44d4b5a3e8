// Setting and getting properties by name.

#include "Commands.h"
#include "cudalint/Core/Paths.h"
#include "llvm/ADT/StringExtras.h"

namespace cudalint::cmake {

static Directory *findDirectory(Interpreter &CMake, StringRef Path) {
  std::string Source = resolvePath(CMake.Here->Source, Path);
  for (Directory &Each : llvm::reverse(CMake.State.Directories))
    if (Each.Source == Source)
      return &Each;
  return nullptr;
}

/// The properties of the sources that \p Names begins with, as the directory
/// that it goes on to name sees them.
static std::vector<Properties *> ownersOfSources(Interpreter &CMake,
                                                 ArrayRef<Text> Names) {
  KeywordArguments Parts(Names, {"DIRECTORY", "TARGET_DIRECTORY"});
  Directory *Folder = CMake.Here;
  if (Parts.has("DIRECTORY"))
    Folder = findDirectory(CMake, Parts.first("DIRECTORY").str());
  else if (TargetDefinition *User =
               CMake.State.findTarget(Parts.first("TARGET_DIRECTORY").str()))
    Folder = User->Home;
  std::vector<Properties *> Owners;
  for (const Text &Name : Folder ? Parts.leading() : ArrayRef<Text>())
    Owners.push_back(
        &Folder->OfSources[resolvePath(CMake.Here->Source, Name.str())]);
  return Owners;
}

static std::vector<Properties *> ownersOf(Interpreter &CMake, StringRef Scope,
                                          ArrayRef<Text> Names) {
  if (Scope == "GLOBAL")
    return {&CMake.State.Global};
  if (Scope == "SOURCE")
    return ownersOfSources(CMake, Names);
  if (Scope == "DIRECTORY" && Names.empty())
    return {&CMake.Here->Own};
  std::vector<Properties *> Owners;
  for (const Text &Name : Names) {
    if (Scope == "DIRECTORY") {
      if (Directory *Folder = findDirectory(CMake, Name.str()))
        Owners.push_back(&Folder->Own);
    } else if (TargetDefinition *Found = CMake.State.findTarget(Name.str());
               Found && Scope == "TARGET") {
      Owners.push_back(&Found->Own);
    } else if (Scope == "TARGET" && Name.str().contains("::")) {
      Owners.push_back(&CMake.State.OfForeignTargets[Name.str()]);
    }
  }
  return Owners;
}

static void noteArchProperty(Interpreter &CMake, ArrayRef<Text> Names,
                             const Call &By) {
  for (const Text &Name : Names)
    if (TargetDefinition *Subject = CMake.State.findTarget(Name.str()))
      Subject->Details.ArchProperties.push_back(By.where());
}

/// `set_target_properties` and its kin.
static void setPairs(Interpreter &CMake, const Call &C, StringRef Scope) {
  KeywordArguments Parts(C.Arguments, {"PROPERTIES"});
  List Pairs = Parts.all("PROPERTIES");
  std::vector<Properties *> Owners = ownersOf(CMake, Scope, Parts.leading());
  for (size_t At = 0; At + 1 < Pairs.size(); At += 2) {
    for (Properties *Owner : Owners)
      (*Owner)[Pairs[At].str()] = Pairs[At + 1];
    if (Pairs[At].str() == "CUDA_ARCHITECTURES")
      noteArchProperty(CMake, Parts.leading(), C);
  }
}

static void setCacheProperty(Interpreter &CMake, const Call &C, StringRef Entry,
                             StringRef Property, const Text &Value) {
  if (Property == "VALUE")
    CMake.Vars.setCached(Entry, Value);
  // The choices that a drop-down list shows are all meant to work.
  if (Property == "STRINGS" && Entry != "CMAKE_BUILD_TYPE" &&
      !CMake.choosesArchs(Entry))
    for (const Text &Choice : splitList(Value))
      if (Choice.str() != CMake.value(Entry).str())
        CMake.offer(Entry, Choice.str(), C.where());
}

static void runSetProperty(Interpreter &CMake, const Call &C) {
  KeywordArguments Parts(C.from(1), {"APPEND", "APPEND_STRING", "PROPERTY"});
  List Setting = Parts.all("PROPERTY");
  if (Setting.empty())
    return;
  StringRef Name = Setting.front().str();
  Text Value = joinList(ArrayRef(Setting).drop_front());
  if (C.word(0) == "CACHE")
    return setCacheProperty(CMake, C, C.word(1), Name, Value);
  for (Properties *Owner : ownersOf(CMake, C.word(0), Parts.leading())) {
    if (Parts.has("APPEND"))
      Owner->append(Name, Value);
    else if (Parts.has("APPEND_STRING"))
      (*Owner)[Name] += Value;
    else if (Setting.size() == 1)
      Owner->erase(Name);
    else
      (*Owner)[Name] = Value;
  }
  if (Name == "CUDA_ARCHITECTURES")
    noteArchProperty(CMake, Parts.leading(), C);
}

static StringRef typeName(TargetDefinition::Kind Type) {
  static constexpr StringRef Names[] = {"EXECUTABLE",        "STATIC_LIBRARY",
                                        "SHARED_LIBRARY",    "OBJECT_LIBRARY",
                                        "INTERFACE_LIBRARY", "UTILITY"};
  return Names[llvm::to_underlying(Type)];
}

std::optional<Text> targetProperty(const TargetDefinition &Subject,
                                   StringRef Name) {
  if (Name == "TYPE")
    return Text(typeName(Subject.Type));
  if (Name == "NAME")
    return Text(Subject.Name);
  if (Name == "IMPORTED")
    return Text(Subject.IsImported ? "TRUE" : "FALSE");
  if (Name == "SOURCE_DIR" || Name == "BINARY_DIR")
    return Text(Name == "SOURCE_DIR" ? Subject.Home->Source
                                     : Subject.Home->Binary);
  const Text *Value = Subject.Own.find(Name);
  return Value ? std::optional(*Value) : std::nullopt;
}

static std::optional<Text>
directoryProperty(Interpreter &CMake, const Directory &Folder, StringRef Name) {
  Text Items;
  if (Name == "PARENT_DIRECTORY")
    return Text(Folder.Parent ? Folder.Parent->Source : "");
  if (Name == "BUILDSYSTEM_TARGETS") {
    for (const TargetDefinition &Each : CMake.State.Targets)
      if (Each.Home == &Folder && !Each.IsImported)
        appendToList(Items, Text(Each.Name));
    return Items;
  }
  if (Name == "SUBDIRECTORIES") {
    for (const Directory &Each : CMake.State.Directories)
      if (Each.Parent == &Folder)
        appendToList(Items, Text(Each.Source));
    return Items;
  }
  return Folder.Own.get(Name);
}

static std::optional<Text> getProperty(Interpreter &CMake, const Call &C,
                                       StringRef Scope, const Text &Owner,
                                       StringRef Name) {
  if (Scope == "TARGET") {
    if (const TargetDefinition *Subject = CMake.State.findTarget(Owner.str()))
      return targetProperty(*Subject, Name);
    bool IsHarmless = Name.contains("INCLUDE") ||
                      isListed("unrelated", Owner.str().split("::").first);
    return Text::unknown(C.where(), IsHarmless ? Text::Unrelated : Text::None);
  }
  if (Scope == "DIRECTORY") {
    const Directory *Folder = findDirectory(CMake, Owner.str());
    return Folder ? directoryProperty(CMake, *Folder, Name) : std::nullopt;
  }
  if (Scope == "CACHE") {
    const CacheEntry *Entry = CMake.Vars.findCached(Owner.str());
    if (!Entry)
      return std::nullopt;
    return Name == "VALUE" ? Entry->Value : Text::unknown(C.where());
  }
  if (Name == "ENABLED_LANGUAGES")
    return Text(llvm::join(CMake.State.Languages, ";"));
  for (const Properties *Each : ownersOf(CMake, Scope, Owner))
    if (const Text *Value = Each->find(Name))
      return *Value;
  return std::nullopt;
}

static void runGetProperty(Interpreter &CMake, const Call &C) {
  KeywordArguments Parts(C.from(2), {"PROPERTY", "SET", "DEFINED"});
  std::optional<Text> Value =
      getProperty(CMake, C, C.word(1), Parts.leading().empty() ? Text() : C[2],
                  Parts.first("PROPERTY").str());
  if (Parts.has("SET") || Parts.has("DEFINED"))
    Value = Text(Value ? "1" : "0");
  if (Value)
    CMake.assign(C.word(0), std::move(*Value), C);
  else
    CMake.Vars.set(C.word(0), std::nullopt);
}

/// `get_target_property` and its kin.
static void getOrNotFound(Interpreter &CMake, const Call &C, StringRef Scope,
                          const Text &Owner) {
  if (C.size() > 1)
    CMake.assign(C.word(0),
                 getProperty(CMake, C, Scope, Owner, C.Arguments.back().str())
                     .value_or(C[0] + Text("-NOTFOUND")),
                 C);
}

void addPropertyCommands(CommandTable &Table) {
  Table["set_property"] = runSetProperty;
  Table["get_property"] = runGetProperty;
  Table["set_target_properties"] = [](Interpreter &CMake, const Call &C) {
    setPairs(CMake, C, "TARGET");
  };
  Table["set_source_files_properties"] = [](Interpreter &CMake, const Call &C) {
    setPairs(CMake, C, "SOURCE");
  };
  Table["set_directory_properties"] = [](Interpreter &CMake, const Call &C) {
    setPairs(CMake, C, "DIRECTORY");
  };
  Table["get_target_property"] = [](Interpreter &CMake, const Call &C) {
    getOrNotFound(CMake, C, "TARGET", C[1]);
  };
  Table["get_source_file_property"] = [](Interpreter &CMake, const Call &C) {
    getOrNotFound(CMake, C, "SOURCE", C[1]);
  };
  Table["get_directory_property"] = [](Interpreter &CMake, const Call &C) {
    getOrNotFound(CMake, C, "DIRECTORY",
                  C.word(1) == "DIRECTORY" ? C[2] : Text());
  };
  Table["get_cmake_property"] = [](Interpreter &CMake, const Call &C) {
    getOrNotFound(CMake, C, "GLOBAL", Text());
  };
}

} // namespace cudalint::cmake
