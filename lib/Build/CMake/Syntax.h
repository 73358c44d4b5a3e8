// The syntax of CMake files.

#ifndef CUDALINT_LIB_BUILD_CMAKE_SYNTAX_H
#define CUDALINT_LIB_BUILD_CMAKE_SYNTAX_H

#include "cudalint/Core/Finding.h"
#include "cudalint/Core/Text.h"

namespace cudalint::cmake {

/// A stretch of literal text, or one `${...}`.
struct Fragment {
  enum class Kind { Literal, Variable, Environment, Cache };

  Kind Type = Kind::Literal;
  /// A literal's text, with its escapes resolved.
  Text Value;
  /// A reference's name, which may hold references itself.
  std::vector<Fragment> Name;
  Span Where;
};

/// The text of \p Fragments if they hold no reference; otherwise empty.
StringRef constantOf(ArrayRef<Fragment> Fragments);

struct Argument {
  /// With its quotes or brackets.
  Span Where;
  bool IsQuoted = false;
  std::vector<Fragment> Fragments;

  StringRef constant() const { return constantOf(Fragments); }
};

struct Command {
  /// In lower case.
  std::string Name;
  /// From the name to the closing parenthesis.
  Span Where;
  std::vector<Argument> Arguments;
  /// The `if`, `else`, `foreach` or the like whose body holds this command.
  const Command *Parent = nullptr;
  /// For a command with a body: the `elseif`, `else` or `end...` after it.
  const Command *Next = nullptr;
  /// For `elseif` and `else`: the clause before.
  const Command *Previous = nullptr;

  /// The argument's text if it is there and holds no reference.
  StringRef constant(size_t Index) const {
    return Index < Arguments.size() ? Arguments[Index].constant() : "";
  }
  bool hasKeyword(StringRef Keyword) const;
  bool isCondition() const { return Name == "if" || Name == "elseif"; }
  ArrayRef<Command> body() const { return {this + 1, Next}; }
  /// From the name to the end of the first argument.
  Span head() const;
};

/// Commands point at each other, so a script stays where it is made.
struct Script {
  explicit Script(const SourceFile &File);
  Script(const Script &) = delete;

  /// Up to the first error, and with every block closed.
  std::vector<Command> Commands;
  std::optional<Gap> Problem;
};

} // namespace cudalint::cmake

#endif
