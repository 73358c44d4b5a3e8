// The nodes of the syntax tree. Text that does not parse is a node too, so a
// missing header costs no launch and no call.

#ifndef CUDALINT_SOURCE_SYNTAX_H
#define CUDALINT_SOURCE_SYNTAX_H

#include "cudalint/Source/Tokens.h"
#include "llvm/Support/Casting.h"

namespace cudalint::syntax {

class Scope;
class Tree;
struct Class;
struct Decl;
struct List;
struct Name;
struct Routine;
struct Variable;

// clang-format off
#define CUDALINT_SYNTAX_KINDS(X)                                               \
  X(Unparsed) X(Literal) X(Name) X(Member) X(Unary) X(Binary) X(Conditional)   \
  X(List) X(Invocation) X(Chevrons) X(Subscript) X(Cast) X(New) X(TypeId)      \
  X(Block) X(Evaluation) X(If) X(Switch) X(Loop) X(Label) X(Jump) X(Try)       \
  X(Asm) X(Declaration) X(Namespace) X(Class) X(Alias) X(Variable) X(Routine)
// clang-format on

enum class Kind : uint8_t {
#define ENUMERATOR(Name) Name,
  CUDALINT_SYNTAX_KINDS(ENUMERATOR)
#undef ENUMERATOR
};

struct Node {
  Kind Is = Kind::Unparsed;
  /// Parentheses have no node, but count among their expression's tokens.
  bool IsParenthesized = false;
  /// Of the tree below it.
  uint16_t Height = 0;
  /// The token that says most of it: its name, keyword or operator.
  uint32_t At = 0;
  Range Tokens;
  const Node *Parent = nullptr;
  /// In the order of the text. Of functions, only a lambda has its body here.
  ArrayRef<const Node *> Children;

  bool contains(const Node &Other) const { return Tokens.contains(Other.At); }
};

template <Kind Own, typename Base = Node> struct NodeOf : Base {
  static constexpr Kind Id = Own;
  static bool classof(const Node *Other) { return Other->Is == Own; }
};

/// Null if \p From is null or of another kind.
template <typename T> const T *as(const Node *From) {
  return llvm::dyn_cast_if_present<T>(From);
}

/// The nearest such node above \p From, or null.
template <typename T> const T *enclosing(const Node &From) {
  for (const Node *Above = From.Parent; Above; Above = Above->Parent)
    if (const T *Found = as<T>(Above))
      return Found;
  return nullptr;
}

/// Visits \p Root, and what is below each node for which \p Visit gives true.
void walk(const Node *Root, function_ref<bool(const Node &)> Visit);

/// A type as it is written; Types.h says what it means.
struct WrittenType {
  /// One of these four says what the pointers and arrays are of.
  StringRef Builtin;
  const Name *Named = nullptr;
  const Class *Defined = nullptr;
  /// The operand of `decltype`.
  const Node *Like = nullptr;

  uint8_t Pointers = 0;
  bool IsReference = false;
  /// The object itself is constant, or the one that the reference is to.
  bool IsConst = false;
  /// For a function, or a pointer to one; the rest then describes its result.
  bool IsCallable = false;
  ArrayRef<const Variable *> Parameters;
  /// An array's bounds, the outermost first; null for one that is left out.
  ArrayRef<const Node *> Extents;

  bool isAuto() const { return Builtin == "auto"; }
  bool isPlain() const { return !Pointers && !IsCallable && Extents.empty(); }
};

//===----------------------------------------------------------------------===//
// Expressions
//===----------------------------------------------------------------------===//

/// Its children are the pieces that do parse.
struct Unparsed : NodeOf<Kind::Unparsed> {};

/// A number, adjacent strings, `true`, `nullptr` or `this`.
struct Literal : NodeOf<Kind::Literal> {
  StringRef Text;
};

/// `Qualifier::Spelling<Arguments>`
struct Name : NodeOf<Kind::Name> {
  /// "f", "~Box", "operator()".
  StringRef Spelling;
  const Name *Qualifier = nullptr;
  const List *Arguments = nullptr;
  /// It starts with `::`.
  bool IsGlobal = false;
  /// Null for what the project does not declare, and for an object's member.
  const Decl *Meant = nullptr;
  /// Where Meant was found, along with its overloads.
  const Scope *FoundIn = nullptr;
  /// The scope that it is written in.
  const Scope *Within = nullptr;

  /// The qualifier's last name, with any alias of a namespace followed.
  StringRef qualifier() const;
  /// Whether this is where something gets its name, and not a use.
  bool isDeclared() const;
  /// Whether it follows `.` or `->`.
  bool isMember() const;
  /// Whether it names something that the project does not declare.
  bool isForeign() const { return !Meant && !isMember() && !isDeclared(); }
};

struct Member : NodeOf<Kind::Member> {
  /// Null in a designator.
  const Node *Object = nullptr;
  const Name *Field = nullptr;
  bool IsArrow = false;
};

/// Also `sizeof`, `delete`, `throw` and a pack's `...`.
struct Unary : NodeOf<Kind::Unary> {
  StringRef Operator;
  const Node *Operand = nullptr;
  bool IsPostfix = false;

  /// Whether the operand is only looked at, as that of `sizeof` is.
  bool isUnevaluated() const;
};

struct Binary : NodeOf<Kind::Binary> {
  StringRef Operator;
  const Node *Left = nullptr, *Right = nullptr;
  /// `=`, `+=` and the like.
  bool IsAssignment = false;

  bool isLogical() const { return Operator == "&&" || Operator == "||"; }
};

struct Conditional : NodeOf<Kind::Conditional> {
  /// Then is null in `a ?: b`.
  const Node *Test = nullptr, *Then = nullptr, *Else = nullptr;
};

/// Its children are the items between its brackets.
struct List : NodeOf<Kind::List> {
  bool IsBraced = false;

  size_t size() const { return Children.size(); }
  /// Null past the end.
  const Node *operator[](size_t Index) const {
    return Index < size() ? Children[Index] : nullptr;
  }
  bool expandsPack() const;
};

/// `f(x)`, `T(x)` or `T{x}`.
struct Invocation : NodeOf<Kind::Invocation> {
  const Node *Callee = nullptr;
  const List *Arguments = nullptr;

  /// The name of the function or the method; null for any other callee.
  const Name *name() const;
  /// The name of a free function that the project does not declare, or "".
  StringRef foreignName() const;
  /// Whether it names a namespace that C's functions are not in, so that
  /// `gpu::malloc` is not `malloc`.
  bool isInOtherNamespace() const;
};

/// `Kernel<<<Configuration>>>(Arguments)`
struct Chevrons : NodeOf<Kind::Chevrons> {
  const Node *Kernel = nullptr;
  const List *Configuration = nullptr, *Arguments = nullptr;
};

struct Subscript : NodeOf<Kind::Subscript> {
  const Node *Object = nullptr, *Index = nullptr;
};

struct TypeId : NodeOf<Kind::TypeId> {
  WrittenType Type;
};

struct Cast : NodeOf<Kind::Cast> {
  const TypeId *Target = nullptr;
  const Node *Operand = nullptr;
};

struct New : NodeOf<Kind::New> {
  const List *Placement = nullptr;
  const TypeId *Made = nullptr;
  const List *Arguments = nullptr;
};

/// Takes the casts off an expression.
const Node *withoutCasts(const Node *Expression);
/// The invocation that \p Callee is the callee of, or the method of; or null.
const Invocation *invocationOf(const Name &Callee);
/// Whether it is outside any `sizeof`, `decltype` or the like.
bool isEvaluated(const Node &Expression);
/// `0`, `NULL` or `nullptr`.
bool isNull(const Node *Expression);

//===----------------------------------------------------------------------===//
// Statements
//===----------------------------------------------------------------------===//

/// Its children are its statements. It may stand in an expression.
struct Block : NodeOf<Kind::Block> {};

/// An expression and its semicolon.
struct Evaluation : NodeOf<Kind::Evaluation> {
  /// Null in an empty statement.
  const Node *Expression = nullptr;
  /// The block after a macro from a missing header: `FOR_EACH(i) { ... }`.
  const Node *Owned = nullptr;
};

/// A Test here and below may be a Declaration.
struct If : NodeOf<Kind::If> {
  const Node *Setup = nullptr, *Test = nullptr;
  const Node *Then = nullptr, *Else = nullptr;
  bool IsConstexpr = false;
};

struct Switch : NodeOf<Kind::Switch> {
  const Node *Setup = nullptr, *Test = nullptr, *Body = nullptr;
};

struct Loop : NodeOf<Kind::Loop> {
  const Node *Setup = nullptr, *Test = nullptr, *Step = nullptr;
  const Node *Body = nullptr;
  /// Setup declares a variable whose initialiser is the range.
  bool IsOverRange = false;
  bool TestsLast = false;
};

/// `name:`, `case Value:` or `default:`, as a statement of its own.
struct Label : NodeOf<Kind::Label> {
  /// Empty in a switch.
  StringRef Spelling;
  const Node *Value = nullptr;
};

struct Jump : NodeOf<Kind::Jump> {
  enum class To : uint8_t { Return, Break, Continue, Goto };

  To Where = To::Return;
  const Node *Value = nullptr;
  StringRef Target;
};

struct Try : NodeOf<Kind::Try> {
  const Node *Body = nullptr;
  ArrayRef<const Node *> Handlers;
};

/// Its children are the operands.
struct Asm : NodeOf<Kind::Asm> {
  /// The strings of its instructions.
  Range Program;
};

//===----------------------------------------------------------------------===//
// Declarations
//===----------------------------------------------------------------------===//

enum Specifier : uint16_t {
  Static = 1 << 0,
  Extern = 1 << 1,
  Inline = 1 << 2,
  Constexpr = 1 << 3,
  Virtual = 1 << 4,
  Friend = 1 << 5,
  Typedef = 1 << 6,
  Host = 1 << 7,
  Device = 1 << 8,
  Global = 1 << 9,
  Shared = 1 << 10,
  Constant = 1 << 11,
  Managed = 1 << 12,
  /// A macro from a missing header, which may stand for any of the others.
  UnknownMacro = 1 << 13,
  /// `template class Box<int>;`
  Instantiation = 1 << 14,
};

/// All that one semicolon or one body ends.
struct Declaration : NodeOf<Kind::Declaration> {
  ArrayRef<const Decl *> Declared;
};

/// Something with a name.
struct Decl : Node {
  /// Empty if it has none.
  StringRef Spelling;
  /// The number of the word that finds it, or NoIndex.
  uint32_t Word = NoIndex;
  const Name *Written = nullptr;
  /// The scope that it is a member of, wherever it is written.
  const Scope *Owner = nullptr;
  /// The scope of its own template parameters, if it has a template head.
  const Scope *Template = nullptr;
  unsigned Specifiers = 0;
  /// The same in every unit in which the outermost declaration around it has
  /// the same tokens, and its names mean the same. 0 within a function.
  uint64_t Fingerprint = 0;

  bool has(unsigned AnyOf) const { return Specifiers & AnyOf; }
  /// The arguments that make it a specialisation, or null.
  const List *specialization() const {
    return Written ? Written->Arguments : nullptr;
  }
  /// Whether it is a template, or is within one.
  bool isTemplated() const;
  /// Null unless it is a member of a class that the project defines.
  const Class *owningClass() const;

  static bool classof(const Node *Other) {
    return Other->Is >= Kind::Namespace;
  }
};

/// Also an alias of one, and an `extern "C"` block.
struct Namespace : NodeOf<Kind::Namespace, Decl> {
  /// Null for an alias of a namespace that the project does not open.
  const Scope *Members = nullptr;
  const Name *Aliased = nullptr;
};

/// Also a union or an enumeration.
struct Class : NodeOf<Kind::Class, Decl> {
  /// Null unless this is the definition.
  const Scope *Members = nullptr;
  ArrayRef<const TypeId *> Bases;
  bool IsEnum = false;
  /// Between its braces.
  Range Body;

  /// Null if the unit has none.
  const Class *definition() const;
};

/// A `typedef`, a `using`, or a template's type parameter.
struct Alias : NodeOf<Kind::Alias, Decl> {
  /// For a parameter, its default.
  WrittenType Type;
  bool IsParameter = false;
  bool IsPack = false;
};

struct Variable : NodeOf<Kind::Variable, Decl> {
  enum class Role : uint8_t {
    Local,
    Parameter,
    Field,
    /// At namespace scope, or a static member.
    Global,
    Enumerator,
    TemplateParameter,
    Concept,
  };

  Role Use = Role::Local;
  WrittenType Type;
  /// After `=`, or the List that follows the name. For a parameter, its
  /// default. For an enumerator, the last value that is written up to it.
  const Node *Initializer = nullptr;
  /// A parameter's place in its list, or an enumerator's distance from
  /// Initializer.
  uint32_t Position = 0;
  bool IsPack = false;
  /// It takes each element of Initializer in turn.
  bool IsElement = false;

  bool isLocal() const { return Use <= Role::Parameter; }
};

/// A function, or a lambda where it stands in an expression.
struct Routine : NodeOf<Kind::Routine, Decl> {
  WrittenType Result;
  ArrayRef<const Variable *> Parameters;
  /// `__launch_bounds__(...)` and the like.
  ArrayRef<const Invocation *> Attributes;
  bool IsVariadic = false;
  bool IsLambda = false;
  bool IsConstructor = false;
  /// The member initialisers and the body; empty in a mere declaration.
  Range Definition;
  /// The scope of the parameters.
  const Scope *Inner = nullptr;

  /// Parses it when first asked. Null if there is none, or it cannot be read.
  const Node *body() const;
  /// A constructor's member initialisers.
  ArrayRef<const Invocation *> initializers() const;
  /// For a method, the last name of its class, which a missing header may hold.
  StringRef className() const;
  bool isDestructor() const { return Spelling.starts_with("~"); }

private:
  friend class Tree;
  friend class Parser;

  /// The tree that parses the body when it is needed.
  Tree *Reader = nullptr;
  /// An index in the tree's records of lookups, once the body is parsed.
  mutable uint32_t Parsed = NoIndex;
  mutable const Node *Body = nullptr;
  mutable ArrayRef<const Invocation *> Initializers;
};

/// The function around \p From that is no lambda, or null.
const Routine *enclosingFunction(const Node &From);

} // namespace cudalint::syntax

#endif
