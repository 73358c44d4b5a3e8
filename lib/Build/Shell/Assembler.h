// Turns the commands of a build into its targets.

#ifndef CUDALINT_BUILD_SHELL_ASSEMBLER_H
#define CUDALINT_BUILD_SHELL_ASSEMBLER_H

#include "cudalint/Build/BuildModel.h"
#include "cudalint/Core/FileStore.h"
#include <deque>

namespace cudalint::shell {

/// A link or an archive, before its inputs have been traced.
struct Link {
  Target Output;
  Compiler Tool = Compiler::Host;
  /// Each whole `-L` option.
  std::vector<Text> LibraryDirs;
};

class Assembler {
public:
  explicit Assembler(FileStore &Files) : Files(Files) {}

  /// Records a command that runs in \p Directory, if it compiles, archives or
  /// links. Returns a link, for the caller to add what it knows; else null.
  Link *add(ArrayRef<Text> Words, StringRef Directory, Span Where,
            StringRef HipPlatform = {});

  size_t productCount() const { return Products.size(); }
  bool compilesCuda() const { return HasCuda; }

  /// Follows every object to the links that take it.
  std::vector<Target> finish() &&;

private:
  /// A file that a command makes. An object's Output holds its compile.
  struct Product : Link {
    std::string Directory;
    /// Absolute paths of objects and libraries, which may be patterns.
    std::vector<std::string> Inputs;
    /// For each of the link's operands: a source's path, or one of Inputs.
    std::vector<std::string> Operands;
    /// Its linker drops a library that nothing has needed so far.
    bool MindsOrder = false;
    bool IsTaken = false;
  };

  Product &addProduct(StringRef Directory, StringRef Path, Target::Kind Type,
                      Span Where);
  std::optional<Compile> compileOf(const CompilerArguments &Arguments,
                                   Compiler Tool, const Text &Input,
                                   StringRef Directory, Span Where);
  void addObjects(const CompilerArguments &Arguments, Compiler Tool,
                  StringRef Directory, Span Where);
  Product *addLink(CompilerArguments Arguments, Compiler Tool,
                   StringRef Directory, Span Where);
  void addArchive(ArrayRef<Text> Arguments, StringRef Directory, Span Where);
  void addForeignLink(ArrayRef<Text> Arguments, StringRef Directory,
                      Span Where);
  void addCopy(ArrayRef<Text> Arguments, StringRef Directory);

  std::optional<size_t> producerOf(StringRef Path, size_t User) const;
  std::optional<size_t> producerOfLibrary(StringRef Name, size_t User) const;
  void take(size_t User, size_t Input);
  void traceInput(size_t User, StringRef Path);
  void traceOrder(size_t User);
  void traceLibraries(size_t User);
  void nameUniquely();

  FileStore &Files;
  std::deque<Product> Products;
  /// Indices into Products, ascending, by path and by the name after `-l`.
  std::map<std::string, SmallVector<size_t, 1>, std::less<>> ByPath, ByLibrary;
  /// Pairs of a link and a library of the project that it takes.
  std::vector<std::pair<size_t, size_t>> Dependencies;
  bool HasCuda = false;
};

} // namespace cudalint::shell

#endif
