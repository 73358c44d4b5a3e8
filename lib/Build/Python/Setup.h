// Follows a Python file that builds an extension, or runs nvcc.

#ifndef CUDALINT_LIB_BUILD_PYTHON_SETUP_H
#define CUDALINT_LIB_BUILD_PYTHON_SETUP_H

#include "Interpreter.h"
#include "llvm/ADT/DenseSet.h"

namespace cudalint::python {

constexpr llvm::StringLiteral ArchVariable = "TORCH_CUDA_ARCH_LIST";

class Setup final : public Interpreter {
public:
  explicit Setup(const Setting &Given)
      : Interpreter(Given, "this Python code") {}

  std::vector<Target> run();

private:
  // In Setup.cpp.
  std::optional<Value> operate(StringRef Operator, const Value &Left,
                               const Value &Right, Span Where) override;
  std::optional<Value> lookUp(const Value &Object, const Node &Key,
                              Span Where) override;
  void storeInto(const Value &Object, const Value &Key, const Value &Assigned,
                 Span Where) override;
  void define(const Node &Definition) override;
  void import(const Node &Statement) override;
  void forget(const Node &Skipped) override;
  std::optional<Value> findModule(StringRef Dotted);
  std::optional<Value> loadModule(StringRef Path, StringRef Name);
  StringRef directory() const;

  // In SetupLibrary.cpp.
  Value symbol(const Twine &Name, Span Where) override;
  Value callLibrary(const Value &Function, const Call &Given) override;
  std::optional<Value> callOn(const Value &Object, StringRef Name,
                              const Call &Given) override;
  std::optional<Value> callEnviron(StringRef Method, const Call &Given);
  std::optional<Value> callOnTools(StringRef Function, const Call &Given);
  std::optional<Value> callOnItems(StringRef Function, const Call &Given);
  std::optional<Value> callOnRecords(StringRef Function, const Call &Given);
  std::optional<Value> callImporter(StringRef Function, const Call &Given);
  void startProgram(const Call &Given);
  /// Nothing if the variable is not set.
  std::optional<Value> getenv(const Value &Name, Span Where);

  // In SetupFiles.cpp.
  std::optional<Value> callOnPaths(StringRef Function, const Call &Given);
  std::optional<Value> callOnPath(const Value &Object, StringRef Method,
                                  const Call &Given);

  // In Extensions.cpp.
  std::optional<Value> callBuilder(StringRef Function, const Call &Given);
  void addExtension(const Value &Extension);
  void addTorchArchs(ArrayRef<Text> Flags, Compile &Step);
  void addHookFlags(const Call &Given);
  bool usesNinja() const;

  /// What the script has added to `sys.path`.
  std::vector<std::string> ModuleFolders;
  /// Each is imported from many others.
  llvm::DenseSet<const SourceFile *> UnrelatedModules;
  /// What the file itself puts into the environment; None if it unsets it.
  llvm::StringMap<Value> Environment;
  /// The functions that load an extension when the project's users call them.
  std::vector<const Node *> Loaders;
  /// The methods by which setuptools lets a class build, each with its class.
  std::vector<std::pair<Value, StringRef>> Hooks;
  /// Those that `setup` is to build, each an object with its arguments.
  Values Extensions;
  std::vector<Target> Targets;
  /// A class of the file may change these during the build.
  bool HooksChangeFlags = false, HooksChangeLinks = false;
  bool IsInHook = false;
};

} // namespace cudalint::python

#endif
