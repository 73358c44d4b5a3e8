// What build scripts ask of the standard library and of PyTorch. The machine is
// an x86-64, and the working directory is the script's own.

#include "Setup.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Cuda/MachineNames.h"
#include "llvm/ADT/StringSwitch.h"

namespace cudalint::python {

using Kind = Value::Kind;
using Result = std::optional<Value>;

Value Setup::symbol(const Twine &Name, Span Where) {
  std::string Dotted = Name.str();
  if (Dotted == "True" || Dotted == "False")
    return Value::boolean(Dotted == "True");
  if (isOneOf(Dotted, {"None", "torch.version.hip",
                       "torch.utils.cpp_extension.ROCM_HOME"}))
    return Value::none();
  if (Dotted == "torch.version.cuda")
    return Value::string(
        Text::derived(Run.toolkit().version(), Where, Text::AboutToolkit));
  StringRef Known =
      llvm::StringSwitch<StringRef>(Dotted)
          .Case("__file__", Where.File->path())
          .Case("__name__", Where.File == &File ? "__main__" : "module")
          .Case("os.name", "posix")
          .Cases({"os.sep", "os.path.sep"}, "/")
          .Case("sys.platform", "linux")
          .Case("torch.utils.cpp_extension.CUDA_HOME", "/usr/local/cuda")
          .Default("");
  return Known.empty() ? Value::symbol(Dotted) : Value::string(Known);
}

Result Setup::getenv(const Value &Name, Span Where) {
  if (!Name.isKnown())
    return Value::unknown(Where);
  if (auto Own = Environment.find(Name.str()); Own != Environment.end())
    return Own->second.is(Kind::None) ? Result() : Own->second;
  if (std::optional<Text> Given = askEnvironment(Name.str(), Where))
    return Value::string(*Given);
  return std::nullopt;
}

Result Setup::callEnviron(StringRef Method, const Call &Given) {
  Value Name = Given.at(0), Default = Given.at(1, "default").overridable();
  if (Method == "keys")
    return Value::symbol("os.environ");
  if (Method == "update") {
    for (const Value &From : {Name, Given.Named})
      for (const Value &Key : From.elements())
        if (const Value *Assigned = From.find(Key.str()))
          Environment[Key.str()] = *Assigned;
    return Value::none();
  }
  if (Method != "get" && Method != "setdefault" && Method != "pop")
    return std::nullopt;
  Value Found = getenv(Name, Given.Where).value_or(Default);
  if (Method != "get")
    Environment[Name.str()] = Method == "pop" ? Value::none() : Found;
  return Found;
}

Result Setup::callOnTools(StringRef Function, const Call &Given) {
  if (Function == "platform.system")
    return Value::string("Linux");
  if (Function == "platform.machine")
    return Value::string("x86_64");
  if (Function == "sys.exit" || Function == "exit")
    Run.fail(Given.Where);
  if (Function.starts_with("torch.cuda.get_device_") ||
      Function.starts_with("pynvml.") || asksForGpu(Given.Where.text()))
    return Value::unknown(Given.Where, Text::AboutGpu);
  // The machine has the toolkit that is linted for.
  if (Function == "shutil.which" && Given.at(0).str() == "nvcc")
    return Value::string(Text::unknown(Given.Where, Text::Unrelated) +
                         Text::derived("/bin/nvcc", Given.Where));
  Values Command = Given.at(0).elements();
  if (Function == "subprocess.check_output" && Command.size() == 2 &&
      Command[0].str().ends_with("nvcc") &&
      (Command[1].str() == "-V" || Command[1].str() == "--version"))
    return Value::string(Text::derived(Run.toolkit().versionBanner(),
                                       Given.Where, Text::AboutToolkit));
  return std::nullopt;
}

/// The built-in functions that apply another to each item.
Result Setup::callOnItems(StringRef Function, const Call &Given) {
  if ((Function != "map" && Function != "filter") ||
      Given.Positional.size() != 2)
    return std::nullopt;
  Values Items;
  for (const Value &Item : Given.at(1).elements()) {
    Value Made = Item.is(Kind::Unknown) || Given.at(0).is(Kind::None)
                     ? Item
                     : callValue(Given.at(0),
                                 {.Positional = {Item}, .Where = Given.Where});
    if (Function == "map" || Made.is(Kind::Unknown))
      Items.push_back(std::move(Made));
    else if (isTrue(Made, Given.Where))
      Items.push_back(Item);
  }
  return Value::list(std::move(Items));
}

Result Setup::callOnRecords(StringRef Function, const Call &Given) {
  if (Function == "types.SimpleNamespace" || Function == "argparse.Namespace")
    return Given.Named;
  if (Function == "dataclasses.field")
    return Given.Named.find("default")
               ? Given.Named["default"]
               : callValue(Given.Named["default_factory"], {});
  if (Function != "collections.namedtuple")
    return std::nullopt;
  Value Class = Value::object(Function);
  for (const Text &Names : Given.at(1, "field_names").texts())
    for (const Text &Word : Names.words())
      for (const Text &Name : Word.split(','))
        Class.append("fields", Value::string(Name));
  return Class;
}

/// A script loads a file by its path, to avoid importing the unbuilt package.
Result Setup::callImporter(StringRef Function, const Call &Given) {
  constexpr StringRef Spec = "importlib.machinery.ModuleSpec";
  if (Function == "importlib.util.spec_from_file_location") {
    Value Made = Value::object(Spec);
    Made.store("origin", Given.at(1, "location"));
    return Made;
  }
  if (Function != "importlib.util.module_from_spec" ||
      !Given.at(0).isObject(Spec))
    return std::nullopt;
  return loadModule(resolvePath(directory(), Given.at(0)["origin"].str()),
                    "module");
}

void Setup::startProgram(const Call &Given) {
  Value Command = Given.at(0, "args"), Folder = Given.Named["cwd"];
  std::string Directory =
      resolvePath(directory(), Folder.is(Kind::None) ? "." : Folder.str());
  shell::Variables Exported;
  for (const auto &[Name, Assigned] : Environment)
    if (!Assigned.is(Kind::None))
      Exported[Name.str()] = Assigned.Spelling;
  if (Command.is(Kind::String))
    spend(Commands.run(Command.Spelling, Directory, Exported, Given.Where));
  else if (Command.is(Kind::List))
    Commands.runProgram(Command.texts(), Directory, Exported, Given.Where);
}

Result Setup::callOn(const Value &Object, StringRef Name, const Call &Given) {
  if (Name.empty() && Object.isObject("collections.namedtuple")) {
    for (auto [Field, Item] :
         llvm::zip(Object["fields"].flattened(), Given.Positional))
      Given.Named.store(Field, Item);
    return Given.Named;
  }
  if (Result Answer = callOnPath(Object, Name, Given))
    return Answer;
  if (Name == "spawn")
    startProgram(Given);
  else if (IsInHook && (Name.empty() || Name.ends_with("compile")))
    addHookFlags(Given);
  return Interpreter::callOn(Object, Name, Given);
}

Value Setup::callLibrary(const Value &Function, const Call &Given) {
  StringRef Name =
      Function.str() == "os.getenv" ? "os.environ.get" : Function.str();
  if (Name.consume_front("os.environ."))
    return callEnviron(Name, Given).value_or(Value());
  if (Name == "os.system" || Name.ends_with(".spawn") ||
      (Name.starts_with("subprocess.") && !Name.ends_with("Error")))
    startProgram(Given);
  if (isOneOf(Name, {"sys.path.append", "sys.path.insert"}) &&
      !Given.Positional.empty() && Given.Positional.back().isKnown())
    ModuleFolders.push_back(
        resolvePath(directory(), Given.Positional.back().str()));
  if (Result Built = callBuiltin(Name, Given))
    return *Built;
  for (auto Model :
       {&Setup::callOnPaths, &Setup::callOnTools, &Setup::callOnItems,
        &Setup::callOnRecords, &Setup::callImporter, &Setup::callBuilder})
    if (Result Answer = (this->*Model)(Name, Given))
      return *Answer;
  // An imported function may add to the lists that it is given.
  if (Name.contains('.') && !Name.ends_with(".setup") &&
      !Name.starts_with("subprocess."))
    for (const Value &Argument : Given.Positional)
      if (Argument.is(Kind::List))
        Argument.Items->push_back(Value::unknown(Given.Where));
  return Given.unknownResult(Function);
}

} // namespace cudalint::python
