// What source analysis learns of a translation unit. All of it is plain data
// that can be sent between processes, and none of it needs Clang to be read.

#ifndef CUDALINT_SOURCE_FACTS_H
#define CUDALINT_SOURCE_FACTS_H

#include "cudalint/Core/Coverage.h"
#include "cudalint/Core/Finding.h"
#include <memory>

namespace cudalint {

/// For an index that refers to nothing.
inline constexpr uint32_t NoIndex = ~0U;

/// A use of a function by its name. Which function that is gets decided once
/// all units are known.
struct Call {
  enum class Kind : uint8_t {
    /// `f(x)`, `A::f(x)`, or the construction of an `A`.
    Plain,
    /// `a.f(x)`
    Member,
    /// Through a pointer; Name is the variable's.
    Indirect,
    /// Of a parameter whose type is a template's.
    Callback,
    /// The function is an argument of the call Outer.
    Passed,
    /// The function is stored or returned.
    AddressTaken,
    /// `dlsym(RTLD_DEFAULT, "f")`
    Lookup,
  };
  /// What becomes of the result.
  enum class Use : uint8_t {
    Used,
    Dropped,
    Returned,
    /// It is the argument Position of the call Outer.
    Argument,
    /// It is put in a variable that some path never reads.
    Forgotten,
  };

  Kind How = Kind::Plain;
  Use Result = Use::Used;
  std::string Name;
  /// The innermost scope written before the name, or "::".
  std::string Qualifier;
  /// The project's classes that the object of a member call may have.
  std::vector<std::string> ReceiverClasses;
  bool IsReceiverKnown = false;
  /// As in Function, if the pointer's type is known.
  std::optional<std::string> Shape;
  std::string ReturnType;
  /// NoIndex if a pack is expanded.
  uint32_t Arguments = 0;
  /// As Function::ParameterTypes, with 0 for a type that is not known.
  std::string ArgumentTypes;
  uint32_t Outer = NoIndex;
  uint32_t Position = 0;
  /// It is compiled only because some macro is not defined.
  bool NeedsUndefinedMacro = false;
  /// It is in a branch that may get no code, as one of `if constexpr`.
  bool MayBeDiscarded = false;
  /// A dropped result is cast to `void`, or is left to a macro, which may check
  /// it in other builds.
  bool IsDroppedOnPurpose = false;
  Span Where;

  /// Whether Name is a variable's, and says nothing of the function.
  bool isThroughVariable() const {
    return How == Kind::Indirect || How == Kind::Callback;
  }
};

/// Identifies a macro, a declaration or a standard header by its name and its
/// definition, so that two files' different `CHECK`s are told apart.
using NameId = uint32_t;

NameId standardHeaderId(StringRef Header);
/// Identifies a spelling, whatever it means.
NameId wordId(StringRef Word);

/// The statement after a launch, if it could be copied to another place.
struct Follower {
  std::string Spelling;
  /// What must be visible wherever it is copied, or be among the Conditions.
  std::vector<NameId> Needs;
  /// The words that it looks up, which no nearer declaration may hide.
  std::vector<NameId> Words;
  /// What its `return` statements give.
  std::vector<NameId> Returns;
  /// The namespace that it must stay in.
  std::string Scope;
  /// It relies on something more that only its own file is known to have.
  bool StaysInFile = false;
  /// It writes to a stream even if all is well.
  bool AlwaysPrints = false;
  /// Its flow nodes are [FirstNode, EndNode).
  uint32_t FirstNode = 0;
  uint32_t EndNode = 0;
};

/// A statement that ends in a launch, after which another can be added.
struct LaunchStatement {
  /// With its semicolon, unless that is left to a macro's user.
  Span Where;
  /// The last token of the `if`, `else` or loop whose only statement this is.
  Span Header;
  /// The first token of that `if`, `else` or loop.
  Span HeaderStart;
  /// The least code around it that can be laid out by itself.
  Span Paragraph;
  bool NeedsBraces = false;
  bool LacksSemicolon = false;
  bool IsInMacroDefinition = false;
  /// It chooses among launches, and may choose none.
  bool MayNotLaunch = false;
};

/// What a check that is added after a launch can use, and can do.
struct Surroundings {
  /// What the function or lambda does when something fails.
  enum class Failing : uint8_t { Unknown, Throws, ReturnsError, ReturnsValue };
  /// Whether PyTorch's macro for launches is declared.
  enum class Torch : uint8_t { Absent, NeedsInclude, Declared };

  Failing Fails = Failing::Unknown;
  /// For ReturnsValue.
  std::string FailureValue;
  /// Empty where no `return` can be added.
  std::string ResultType;
  /// A value of that type means the same in any function.
  bool HasDistinctResult = false;
  /// What its `return` statements give.
  std::vector<NameId> Returns;
  bool IsDestructor = false;
  bool IsNoexcept = false;
  /// It has C linkage, or is a parallel region.
  bool StopsExceptions = false;
  bool RunsOnDevice = false;
  /// A macro from a missing header may stand for any of these.
  bool IsUncertain = false;

  /// The words of the local variables, types and template parameters.
  std::vector<NameId> Locals;
  /// The tests of the directives around the launch.
  std::vector<NameId> Conditions;
  /// Of the standard headers that a check may want, those that are included
  /// whenever the launch is compiled.
  std::vector<NameId> Headers;
  Torch TorchCheck = Torch::Absent;

  bool mayThrow() const {
    return !IsDestructor && !IsNoexcept && !StopsExceptions && !RunsOnDevice;
  }
};

struct Launch {
  /// From the kernel's name to the closing parenthesis, where they are spelt.
  Span Where;
  std::string Kernel;
  bool GridMayBeEmpty = true;
  std::optional<LaunchStatement> Statement;
  /// A later or a larger statement, after which one check serves several.
  std::optional<LaunchStatement> Shared;
  Surroundings Around;
  std::optional<Follower> Next;
};

/// A point in a function's control flow.
struct FlowNode {
  enum class Kind : uint8_t {
    /// Nothing happens: an entry, a label, a loop's head.
    Join,
    /// Operand indexes Function::Launches.
    Launch,
    /// Operand indexes Function::Calls.
    Call,
    /// Is passed only if Function::Conditions[Operand] holds.
    Assume,
    /// Is passed only when an error has been noticed already. Operand is a
    /// Reaction.
    Failure,
    /// The program ends in the ordinary way.
    Exit,
    Return,
  };
  enum Reaction : uint8_t { GoesOn, Throws, Aborts };

  Kind Does = Kind::Join;
  uint32_t Operand = 0;
  /// The innermost of Function::Conditions that holds here.
  uint32_t Under = NoIndex;
  /// For Exit and Return.
  Span Where;
  SmallVector<uint32_t, 2> Next;
};

/// One outcome of a test that a function makes more than once.
struct Condition {
  uint32_t Test = 0;
  bool Outcome = false;
  uint32_t Enclosing = NoIndex;
};

/// A host function, a device function that launches, a named lambda, or the
/// initialiser of a global.
struct Function {
  std::string Name;
  /// The enclosing namespaces and classes, each followed by "::".
  std::string Scope;
  /// Empty for a free function. For a definition outside its class, any
  /// qualifier that is not a namespace.
  std::string Class;
  /// Its name, and the offset of its end; 0 if that is in another file.
  Span Where;
  uint32_t End = 0;
  /// A letter for each parameter: pointer, reference or value.
  std::string Shape;
  /// A byte for each parameter, the same for types that are spelt alike.
  std::string ParameterTypes;
  /// The last word of it.
  std::string ReturnType;
  /// Bit N is set if the body never mentions parameter N.
  uint32_t IgnoredParameters = 0;
  bool IsVariadic = false;
  bool IsDeviceCode = false;
  /// Other units cannot call it.
  bool IsLocal = false;
  bool HasCLinkage = false;
  /// It gets no code unless it is used: inline, static, or a template.
  bool IsDiscardable = false;

  /// The first is the entry.
  std::vector<FlowNode> Nodes;
  std::vector<Condition> Conditions;
  std::vector<Call> Calls;
  std::vector<Launch> Launches;
};

/// What each rule has read from a unit, in the order of the readers.
struct RuleFacts {
  std::vector<std::shared_ptr<const void>> OfReader;
};

/// One source file, preprocessed with one set of the flags that matter to it.
struct Unit {
  struct Inheritance {
    std::string Derived;
    std::string Base;
  };
  /// Positions count tokens from the start of the unit.
  struct Declared {
    NameId Id = 0;
    uint32_t Position = 0;
  };
  struct LaunchPosition {
    Span Where;
    uint32_t Position = 0;
  };
  /// A launch of a kernel that the unit does not define.
  struct OutsideLaunch {
    std::string Kernel;
    Span Where;
    /// Empty unless all three sizes are known.
    std::vector<int64_t> Block;
  };
  /// A macro, and a place where a test of it decides on device code.
  struct Switch {
    std::string Macro;
    Span Where;
  };

  /// Macros with which an absent header would turn a test, and so bring in
  /// CUDA code.
  struct Supposition {
    Span Test;
    std::vector<std::string> Defines;
  };

  /// The main file, then every project file that it includes.
  std::vector<const SourceFile *> Files;
  /// For each of them, a fingerprint of the macros that it tests, at its end.
  std::vector<uint64_t> TestedMacros;
  /// A function that two units have alike is one object.
  std::vector<std::shared_ptr<const Function>> Functions;
  std::vector<Inheritance> Bases;
  /// Sorted by Id. Kept only if there is a launch.
  std::vector<Declared> Names;
  std::vector<LaunchPosition> LaunchPositions;
  std::vector<OutsideLaunch> OutsideLaunches;
  /// The names of the functions with a launch that an `#if` may keep a call
  /// from.
  std::vector<Span> WithSkippedCallers;
  /// The blocks of `if (false)`. Kept only if there is a launch.
  std::vector<Span> NeverRun;
  /// The kernels that have a finding under a block which is only supposed,
  /// since the unit does not launch them.
  std::vector<std::string> UnlaunchedKernels;
  /// Bit N is set if a string names the file of cudaLibraries()[N].
  uint32_t OpenedLibraries = 0;
  std::vector<Switch> DeviceSwitches;
  /// The highest CUDA_VERSION among the flags that give this unit.
  uint32_t NewestCuda = 0;
  /// A header is absent that may define any macro.
  bool MissesUnknownHeader = false;
  /// An included file is absent that is no header, and may define any function.
  bool MissesCode = false;
  std::vector<Supposition> Suppositions;
  bool IncludesPython = false;
  bool IsCuda = false;
  /// Only the directives of its headers were read.
  bool SkipsHeaders = false;
  /// It is a header that sources name only under tests which fail.
  bool IsFallbackHeader = false;
  /// Its launches and kernels.
  std::vector<Subject> Subjects;
  std::vector<Gap> Gaps;
  RuleFacts ForRules;

  bool hasMain() const {
    return llvm::any_of(Functions,
                        [](const auto &Body) { return Body->Name == "main"; });
  }
  /// Whether \p Id is declared before every expansion of the launch.
  bool isVisibleAt(NameId Id, Span LaunchWhere) const;
};

} // namespace cudalint

#endif
