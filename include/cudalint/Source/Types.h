// What the types of the syntax tree mean, as far as the project's own files
// say. A library's type is known by its name and its arguments.

#ifndef CUDALINT_SOURCE_TYPES_H
#define CUDALINT_SOURCE_TYPES_H

#include "cudalint/Source/SyntaxTree.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/Support/SaveAndRestore.h"

namespace cudalint::syntax {

struct Argument;

/// What a question has cost so far, and what it has met.
struct Effort {
  unsigned Depth = 0;
  unsigned Steps = 0, MaxSteps = 4000;
  /// Counts the parameters that were read with no argument bound to them, and
  /// those whose argument was a number.
  unsigned Unbound = 0, Bound = 0;
};

/// The arguments that the parameters of templates and functions stand for.
class Frame {
public:
  Frame() = default;
  Frame(const Tree &Syntax, Effort &Spent) : Syntax(&Syntax), Spent(&Spent) {}

  const Tree &tree() const { return *Syntax; }
  Effort &effort() const { return *Spent; }

  Frame with(const Decl &Parameter, Argument Value) const;
  Frame withoutArguments() const { return {*Syntax, *Spent}; }
  /// Null if nothing is bound to it.
  const Argument *find(const Decl &Parameter) const;

  /// Counts a step, and a level while the result lives.
  [[nodiscard]] auto step() const {
    Spent->Steps = Spent->Depth ? Spent->Steps + 1 : 0;
    return llvm::SaveAndRestore(Spent->Depth, Spent->Depth + 1);
  }
  /// Whether the question must be given up.
  bool isExhausted() const {
    return Spent->Depth > 200 || Spent->Steps > Spent->MaxSteps;
  }

private:
  struct Binding;

  const Tree *Syntax = nullptr;
  Effort *Spent = nullptr;
  std::shared_ptr<const Binding> Last;
};

struct Type {
  /// "unsigned int", or the last name of a class. Empty if it is unknown.
  StringRef Spelling;
  /// The project's class or enumeration, with the frame of its members.
  const Class *Record = nullptr;
  Frame Members;
  /// A specialisation may apply, so the members' values are not known.
  bool IsUncertain = false;
  /// For a library's type, a place where it is named.
  const Name *Foreign = nullptr;
  std::vector<Argument> Arguments;

  uint8_t Pointers = 0;
  bool IsArray = false;
  bool IsConst = false;
  /// For a function or a pointer to one, where its parameters are written.
  const WrittenType *Callable = nullptr;
  const Routine *Lambda = nullptr;

  bool isKnown() const { return !Spelling.empty(); }
  bool isPlain() const { return !Pointers && !IsArray && !Callable; }
  /// Whether it is the library's type of this name, or points to it.
  bool isForeign(StringRef Named) const { return !Record && Spelling == Named; }
  /// What `*`, `->` or `[]` gives, also of a smart pointer or a container.
  Type element() const;
};

/// At most one of its parts is set, but for the type of a Number.
struct Argument {
  std::optional<llvm::APSInt> Number;
  Type Of;
  const Routine *Function = nullptr;
  /// A function's argument, to be evaluated in the caller's frame.
  const Node *Expression = nullptr;
  Frame Caller;

  bool isKnown() const { return Number || Of.isKnown() || Function; }
};

/// A declaration, with the frame that its type and value are read in.
struct Entity {
  const Decl *Meant = nullptr;
  const Scope *FoundIn = nullptr;
  Frame In;
};

/// Follows a qualifier that depends on template arguments, and the object of a
/// member's name.
Entity resolve(const Name &Named, const Frame &In);
/// The member with this word, of the class or of its bases.
Entity findMember(const Type &Object, uint32_t Word);

Type resolve(const WrittenType &Written, const Frame &In);
/// Unknown unless the name is a type's.
Type typeNamed(const Name &Named, const Frame &In);
Type typeOf(const Variable &Object, const Frame &In);
Type typeOf(const Node *Expression, const Frame &In);

/// Nothing unless it is sure on every 64-bit system.
std::optional<uint64_t> sizeOf(const Type &Object);
/// Zero in the width and sign of an integer type; nothing for other types.
std::optional<llvm::APSInt> zeroOf(const Type &Integer);
/// The built-in type, or the one name, that a well-known alias stands for.
StringRef canonicalName(StringRef Alias);

} // namespace cudalint::syntax

#endif
