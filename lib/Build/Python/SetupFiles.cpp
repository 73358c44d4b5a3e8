// What build scripts ask of `os`, `glob` and `pathlib` about the project's
// files. A path is a string.

#include "Setup.h"
#include "cudalint/Core/Paths.h"
#include "llvm/Support/Path.h"

namespace cudalint::python {

namespace path = llvm::sys::path;
using Result = std::optional<Value>;

/// What is missing may be a submodule, or may be made by the build.
static Result testFile(FileStore &Files, StringRef Test, StringRef Path) {
  bool AsksFile = isOneOf(Test, {"isfile", "is_file"}),
       AsksFolder = isOneOf(Test, {"isdir", "is_dir"});
  if ((!AsksFile && !AsksFolder && Test != "exists") || !Files.exists(Path))
    return std::nullopt;
  return Value::boolean(Files.isDirectory(Path) ? !AsksFile : !AsksFolder);
}

static void walk(FileStore &Files, StringRef Folder, Values &Into) {
  Value Folders = Value::list({}), Others = Value::list({});
  Into.push_back(Value::list({Value::string(Folder), Folders, Others}));
  for (const DirectoryEntry &Entry : Files.list(Folder)) {
    (Entry.IsDirectory ? Folders : Others)
        .Items->push_back(Value::string(Entry.Name));
    if (Entry.IsDirectory && !Entry.IsLink && Entry.Name.front() != '.')
      walk(Files, resolvePath(Folder, Entry.Name), Into);
  }
}

Result Setup::callOnPaths(StringRef Function, const Call &Given) {
  Value First = Given.at(0);
  if (Function == "glob.glob" || Function == "glob.iglob")
    return globFiles(Files, directory(), First.Spelling);
  if (Function == "os.getcwd" || Function == "pathlib.Path.cwd")
    return Value::string(directory());
  if (Function == "os.listdir" || Function == "os.walk") {
    std::string Folder = resolvePath(directory(), First.str());
    if (!First.isKnown() || !Files.isDirectory(Folder))
      return std::nullopt;
    Values Found;
    if (Function == "os.walk")
      walk(Files, Folder, Found);
    else
      for (const DirectoryEntry &Entry : Files.list(Folder))
        Found.push_back(Value::string(Entry.Name));
    return Value::list(std::move(Found));
  }
  if (!Function.consume_front("os.path."))
    return std::nullopt;
  if (Function == "join") {
    Text Whole;
    for (const Value &Part : Given.Positional)
      Whole = joinPath(Whole, Part.Spelling);
    return Value::string(Whole);
  }
  if (!First.isKnown())
    return std::nullopt;
  std::string Absolute = resolvePath(directory(), First.str());
  if (isOneOf(Function, {"abspath", "realpath", "normpath"}) ||
      (Function == "relpath" && Given.Positional.size() == 1))
    return Value::string(Absolute);
  if (Function == "dirname")
    return Value::string(path::parent_path(First.str()));
  if (Function == "basename")
    return Value::string(path::filename(First.str()));
  return testFile(Files, Function, Absolute);
}

Result Setup::callOnPath(const Value &Object, StringRef Method,
                         const Call &Given) {
  if (!Object.is(Value::Kind::String) || !Object.isKnown())
    return std::nullopt;
  std::string Path = resolvePath(directory(), Object.str());
  if (!isOneOf(Method, {"glob", "rglob", "iterdir"}))
    return testFile(Files, Method, Path);
  if (!Files.isDirectory(Path))
    return std::nullopt;
  return globFiles(Files, Path,
                   Method == "iterdir" ? Text("*")
                                       : Text(Method == "rglob" ? "**/" : "") +
                                             Given.at(0).Spelling);
}

} // namespace cudalint::python
