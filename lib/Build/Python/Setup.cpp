// The statements that mean more in a build script than in Python at large.

#include "Setup.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Cuda/MachineNames.h"
#include "llvm/Support/Path.h"

namespace cudalint::python {

namespace path = llvm::sys::path;

StringRef Setup::directory() const { return path::parent_path(File.path()); }

std::vector<Target> Setup::run() {
  runFile(File);
  for (const Value &Extension : std::exchange(Extensions, {}))
    addExtension(Extension);
  if (Targets.empty())
    for (const Node *Function : std::exchange(Loaders, {}))
      callDefined(*Function, {Values(Function->Parts.size() - 1)});
  IsInHook = true;
  for (const auto &[Class, Name] : std::exchange(Hooks, {}))
    callValue(Class[Name], {{Class, Value()}});
  return finish(std::move(Targets));
}

std::optional<Value> Setup::operate(StringRef Operator, const Value &Left,
                                    const Value &Right, Span Where) {
  if (Operator.ends_with("in") && Right.str().starts_with("os.environ"))
    return Value::boolean(getenv(Left, Where).has_value() ==
                          (Operator == "in"));
  return Interpreter::operate(Operator, Left, Right, Where);
}

std::optional<Value> Setup::lookUp(const Value &Object, const Node &Key,
                                   Span Where) {
  if (Object.str() != "os.environ")
    return std::nullopt;
  return getenv(evaluate(Key), Where).value_or(Value::unknown(Where));
}

void Setup::storeInto(const Value &Object, const Value &Key,
                      const Value &Assigned, Span Where) {
  if (Object.str() == "os.environ")
    Environment[Key.str()] = Assigned;
  else
    Interpreter::storeInto(Object, Key, Assigned, Where);
}

void Setup::define(const Node &Definition) {
  Interpreter::define(Definition);
  StringRef Body = Definition.Where.text();
  if (Definition.Type == Node::Kind::Function) {
    if (Definition.Where.File == &File &&
        containsAny(Body, {"load(", "load_inline("}))
      Loaders.push_back(&Definition);
    // It stands in for a method of the compiler, which calls it.
    else if (IsInHook && mentionsArchs(Body))
      callDefined(Definition, {Values(Definition.Parts.size() - 1)});
    return;
  }
  if (!File.contents().contains("cmdclass"))
    return;
  HooksChangeFlags |=
      containsAny(Body, {"extra_compile_args", "postargs", "gencode",
                         "compiler_so", ArchVariable});
  HooksChangeLinks |= containsAny(
      Body, {"extra_link_args", "libraries", "postargs", "linker_so"});
  const Value *Class = find(Definition.Word, Definition.Where.File);
  for (StringRef Name : {"run", "build_extensions", "build_extension"})
    if (Class && (*Class)[Name].is(Value::Kind::Function))
      Hooks.emplace_back(*Class, Name);
}

std::optional<Value> Setup::findModule(StringRef Dotted) {
  StringRef Name = Dotted.ltrim('.');
  std::string Folder = directory().str();
  if (size_t Dots = Dotted.size() - Name.size()) {
    Folder = Current.File->path();
    for (; Dots; --Dots)
      Folder = path::parent_path(Folder).str();
  }
  std::string Relative = llvm::join(llvm::split(Name, '.'), "/") + ".py";
  for (const std::string &Added : ModuleFolders)
    if (Name == Dotted && !Files.isFile(resolvePath(Folder, Relative)))
      Folder = Added;
  return loadModule(resolvePath(Folder, Relative), Dotted);
}

/// A module of the project that concerns CUDA, as an object.
std::optional<Value> Setup::loadModule(StringRef Path, StringRef Name) {
  const SourceFile *Code = Files.isFile(Path) ? Files.read(Path) : nullptr;
  if (!Code || UnrelatedModules.contains(Code))
    return std::nullopt;
  if (!mentionsArchs(Code->contents()) && !Code->contents().contains("nvcc")) {
    UnrelatedModules.insert(Code);
    return std::nullopt;
  }
  runFile(*Code);
  Value Module = Value::object(Name);
  for (const auto &[Member, Bound] : globalsOf(Code).Names)
    Module.store(Member, Bound);
  spend(Module.Items->size() * Module.Items->size() / 64);
  return Module;
}

void Setup::import(const Node &Statement) {
  StringRef Dotted = Statement.Literal.str();
  // `from . import name` has a dot too many.
  if (Dotted.starts_with("..") && isIdentifier(Dotted.ltrim('.')))
    Dotted = Dotted.drop_front();
  if (std::optional<Value> Module = findModule(Dotted))
    return bind(Statement.Word, *Module);
  auto [Outer, Member] = Dotted.rsplit('.');
  std::optional<Value> Module =
      Member.empty() ? std::nullopt : findModule(Outer);
  if (!Module)
    return Interpreter::import(Statement);
  for (const Value &Name : Module->elements())
    if (Member == "*" || Name.str() == Member)
      bind(Member == "*" ? Name.str() : Statement.Word, (*Module)[Name.str()]);
}

void Setup::forget(const Node &Skipped) {
  Interpreter::forget(Skipped);
  StringRef Typed = Skipped.Where.text();
  if (Typed.contains(ArchVariable))
    Environment[ArchVariable] = Value::unknown(Skipped.Where);
  if (Typed.contains("CUDAExtension("))
    Run.addGap(Gap::at(Skipped.Where, "this statement is not understood"));
}

} // namespace cudalint::python
