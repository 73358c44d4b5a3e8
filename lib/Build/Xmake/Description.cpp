// Targets, and the settings that reach them.

#include "Description.h"
#include "../DeclaredTarget.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Cuda/MachineNames.h"
#include "llvm/Support/SaveAndRestore.h"

namespace cudalint::xmake {

using Kind = Value::Kind;

Description::Description(const python::Setting &Given)
    : Interpreter(Given, "this xmake.lua") {
  HasOneScope = true;
}

std::vector<Target> Description::run() {
  include(Text(File.path()));
  std::vector<Target> Targets;
  for (const Value &Key : Scopes.elements())
    if (Key.str().starts_with("target "))
      addTarget(Scopes[Key.str()], Targets);
  return finish(std::move(Targets));
}

/// In xmake, `**.cu` is the shell's `**` and then `*.cu`.
static Value globAsXmake(FileStore &Files, StringRef Directory,
                         const Text &Pattern) {
  auto [Head, Tail] = Pattern.str().split("**");
  if (Head.size() == Pattern.size() || Tail.starts_with("/"))
    return python::globFiles(Files, Directory, Pattern);
  return python::globFiles(Files, Directory,
                           Text((Head + "**/*" + Tail).str()));
}

void Description::include(const Text &Pattern) {
  Text Script =
      Pattern.str().ends_with(".lua") ? Pattern : Pattern + Text("/xmake.lua");
  for (const Text &Path : globAsXmake(Files, Directory, Script).texts()) {
    const SourceFile *Code = Files.read(Path.str());
    if (!Code || !Included.insert(Code).second || !spend(Roots.size()))
      continue;
    llvm::SaveAndRestore Within(Directory,
                                llvm::sys::path::parent_path(Path.str()).str());
    llvm::SaveAndRestore Outer(Open, Roots.emplace_back(Value::object("root")));
    runFile(*Code);
    Roots.pop_back();
  }
}

void Description::open(StringRef Class, const Call &Given) {
  std::string Key = (Class + " " + Given.at(0).str()).str();
  if (!Scopes.find(Key) || !Given.at(0).isKnown()) {
    Open = Value::object(Class);
    Open.store("name", Given.at(0));
    Open.store("where", Value::unknown(Given.Where));
    Open.store("roots", Value::list(Roots));
    llvm::replace(Key, Text::UnknownChar, '?');
    Scopes.store(Key, Open);
  }
  Open = Scopes[Key];
  if (!Given.at(1).is(Kind::Function))
    return;
  callValue(Given.at(1), {});
  Open = Roots.back();
}

void Description::addSetting(StringRef Name, const Call &Given) {
  python::Values Items = Given.rest().flattened();
  // The last may be a table of options.
  llvm::erase_if(Items, [](const Value &Item) { return Item.is(Kind::Dict); });
  bool Replaces = Name.consume_front("set_");
  Name.consume_front("add_");
  if (Name == "remove_files")
    Name = "removed";
  if (Name == "values" && !Items.empty())
    return Open.store(Given.at(0).str(), Given.rest(1));
  if (Replaces)
    Open.store(Name, Value::list({}));
  for (const Value &Item : Items) {
    if (Name == "files" && Item.isKnown() && Item.str().ends_with(".cu") &&
        !Item.str().contains('*') && !Item.str().contains("$(") &&
        !Files.isFile(resolvePath(Directory, Item.str())))
      Run.addGap(Given.Where,
                 "the source '" + Item.str() + "' is not in the project");
    if (Name == "files" || Name == "removed")
      Open.append(
          Name, globAsXmake(Files, Directory,
                            Item.Spelling.slice(Item.str().split('|').first)));
    else if (Name == "includedirs")
      Open.append(Name, Value::string(resolvePath(Directory, Item.str())));
    else
      Open.append(Name, Item);
  }
}

bool Description::describe(StringRef Name, const Call &Given) {
  if (Roots.empty())
    return false;
  if (isOneOf(Name,
              {"target", "option", "rule", "package", "toolchain", "task"})) {
    open(Name, Given);
  } else if (Name.ends_with("_end")) {
    Open = Roots.back();
  } else if (Name == "includes") {
    for (const Text &Pattern : Given.rest().texts())
      include(Pattern);
  } else if (Name.starts_with("add_") || Name.starts_with("set_") ||
             Name == "remove_files") {
    addSetting(Name, Given);
  } else if (Name == "(scope).add" || Name == "(scope).set") {
    addSetting((Name.take_back(3) + "_" + Given.at(0).str()).str(),
               {Given.rest(1).elements()});
  } else if (Name.ends_with("_load") || Name.ends_with("_config")) {
    if (Value Script = Given.at(0);
        Script.is(Kind::Function) &&
        containsAny(Script.Definition->Where.text(), {"cugencodes", "cuflags"}))
      callValue(Script, {{Value::symbol("(scope)")}});
  } else {
    return false;
  }
  return true;
}

Value Description::settingOf(const Value &Scope, StringRef Name) const {
  python::Values Holders = Scope["roots"].flattened(), Items;
  Holders.push_back(Scope);
  for (const Value &Holder : Holders) {
    Items.push_back(Holder[Name]);
    for (const Text &Rule : Holder["rules"].texts())
      Items.push_back(Scopes[("rule " + Rule.str()).str()][Name]);
  }
  return Value::list(std::move(Items));
}

/// `sm_60`, `compute_60`, `compute_50,sm_52`, `arch=...,code=...` or `native`.
static Text flagOf(const Text &Code) {
  if (Code.str().starts_with("arch="))
    return Text("-gencode=") + Code;
  if (!Code.str().contains('_'))
    return Text("-arch=") + Code;
  std::vector<Text> Names = Text::join(Code.split(','), " ").words();
  return Names.front().str().starts_with("sm_") && Names.size() > 1
             ? gencodeFlag(Names.front(), Names)
             : gencodeFlag(Names.front(), ArrayRef(Names).drop_front());
}

void Description::addTarget(const Value &Scope, std::vector<Target> &Into) {
  auto All = [&](StringRef Name) { return settingOf(Scope, Name).texts(); };
  auto Last = [&](StringRef Name) {
    std::vector<Text> Items = All(Name);
    return Items.empty() ? std::string() : Items.back().str().str();
  };
  std::string Type = Last("kind");
  DeclaredTarget Declared{
      Scope["name"].Spelling,
      Type == "static" || Type == "object" ? Target::Kind::StaticLibrary
      : Type == "shared"                   ? Target::Kind::SharedLibrary
                                           : Target::Kind::Executable,
      Scope["where"].Spelling.origin(), Files.root().str(), All("files")};
  if (!spend(Declared.Sources.size() / 4 + 20) ||
      llvm::none_of(Declared.Sources, [](const Text &Path) {
        return Path.str().ends_with(".cu");
      }))
    return;
  // Other vendors have compilers for `.cu` files too.
  if (llvm::any_of(All("toolchains"), [&](const Text &Name) {
        return Scopes.find(("toolchain " + Name.str()).str());
      }))
    return;
  for (const Text &Path : All("removed"))
    llvm::erase_if(Declared.Sources,
                   [&](const Text &Each) { return Each.str() == Path.str(); });
  Declared.CudaFlags = Text::join(All("cuflags"), " ").words();
  for (const Text &Code : All("cugencodes"))
    Declared.CudaFlags.push_back(flagOf(Code));
  if (Last("cuda.rdc") != "False")
    Declared.CudaFlags.emplace_back("-rdc=true");
  Declared.addCommonFlags("-D", All("defines"));
  Declared.addCommonFlags("-I", All("includedirs"));
  for (const Text &Standard : All("languages"))
    if (StringRef Year = Standard.str();
        Year.consume_front("c++") || Year.consume_front("cxx"))
      Declared.addCommonFlags("-std=c++", Standard.slice(Year));
  bool InheritsMore = !All("deps").empty() || !All("options").empty() ||
                      !All("packages").empty();
  for (Compile &Step : Declared.addTo(Into, Files).Compiles) {
    Step.HasUnknownFlags |= InheritsMore;
    Step.Archs.MayHaveMore |= InheritsMore && Step.Archs.Flags.empty();
  }
}

} // namespace cudalint::xmake
