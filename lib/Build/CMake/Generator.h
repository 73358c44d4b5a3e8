// Turns the targets of a configured project into compiles and links, as CMake's
// generate step does.

#ifndef CUDALINT_LIB_BUILD_CMAKE_GENERATOR_H
#define CUDALINT_LIB_BUILD_CMAKE_GENERATOR_H

#include "Interpreter.h"

namespace cudalint::cmake {

std::vector<Target> generateTargets(Interpreter &CMake);

/// Adds a target with no sources for each list of architectures that was typed
/// for code which cannot be read, unless one of \p Targets has it.
void addUnreadUsers(Interpreter &CMake, std::vector<Target> &Targets);
/// Adds the elements of a list like CUDA_ARCHITECTURES.
void addArchElements(List Elements, ArchSet &Archs);
/// \p Details, with what the directory and the project contribute.
CMakeTargetDetails detailsIn(const Project &State, const Directory &Home,
                             CMakeTargetDetails Details);

/// What generator expressions are evaluated for.
struct Context {
  Interpreter &CMake;
  const Directory &Home;
  /// The target that is being built; null for a custom command.
  const TargetDefinition *Head = nullptr;
  /// "C", "CXX" or "CUDA".
  StringRef Lang;
  /// Whether `$<LINK_ONLY:...>` counts.
  bool IsLinking = false;
  /// The targets that Head inherits from, once a property has asked for them.
  mutable std::optional<std::vector<const TargetDefinition *>> Lenders;
};

/// What `$<TARGET_OBJECTS:name>` gives, before the name.
constexpr llvm::StringLiteral ObjectsPrefix = "/.objects-of/";

/// The list \p Value, with its generator expressions evaluated.
List evaluateList(const Context &For, const Text &Value);

/// The head target's \p Property, then the usage requirements of that name
/// from all that it links.
List collectProperty(const Context &For, StringRef Property);

/// Stands for a target's objects on its link line.
constexpr llvm::StringLiteral OwnObjects = "/.own-objects.o";

/// What a target's link line holds besides its own objects.
struct LinkLine {
  /// The targets that it reaches, each once.
  std::vector<const TargetDefinition *> Targets;
  /// Flags, OwnObjects and other libraries, as the linker gets them.
  List Words;
  bool HasUnknownInputs = false;
  Span UnknownInput;

  void addUnknown(Span From) {
    HasUnknownInputs = true;
    UnknownInput = UnknownInput ? UnknownInput : From;
  }
};

LinkLine linkLineOf(const Context &For);

} // namespace cudalint::cmake

#endif
