#include "Analysis/Arguments.h"
#include "SourceRule.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/Library.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace cudalint {

using namespace syntax;

namespace {

/// It takes the address of its result first.
struct Acquirer {
  StringRef Name, Gives, Releaser;
};

} // namespace

static constexpr Acquirer Acquirers[] = {
    {"cudaMalloc", "device memory", "cudaFree"},
    {"cudaMallocAsync", "device memory", "cudaFreeAsync"},
    {"cudaMallocPitch", "device memory", "cudaFree"},
    {"cudaMallocManaged", "managed memory", "cudaFree"},
    {"cudaMallocHost", "pinned memory", "cudaFreeHost"},
    {"cudaHostAlloc", "pinned memory", "cudaFreeHost"},
    {"cuMemAlloc", "device memory", "cuMemFree"},
    {"cudaStreamCreate", "a stream", "cudaStreamDestroy"},
    {"cudaStreamCreateWithFlags", "a stream", "cudaStreamDestroy"},
    {"cudaStreamCreateWithPriority", "a stream", "cudaStreamDestroy"},
    {"cudaEventCreate", "an event", "cudaEventDestroy"},
    {"cudaEventCreateWithFlags", "an event", "cudaEventDestroy"},
    {"cublasCreate", "a handle", "cublasDestroy"},
    {"cublasLtCreate", "a handle", "cublasLtDestroy"},
    {"cudnnCreate", "a handle", "cudnnDestroy"},
    {"cusparseCreate", "a handle", "cusparseDestroy"},
    {"cusolverDnCreate", "a handle", "cusolverDnDestroy"},
    {"curandCreateGenerator", "a generator", "curandDestroyGenerator"},
    {"cufftPlan1d", "a plan", "cufftDestroy"},
    {"cufftPlan2d", "a plan", "cufftDestroy"},
    {"cufftPlan3d", "a plan", "cufftDestroy"},
    {"cufftPlanMany", "a plan", "cufftDestroy"}};

/// That a resource is followed into.
static constexpr unsigned MaxVariables = 50;

/// Whether the library's function may release its argument, or hand it to
/// something that lives on.
static bool mayTakeOver(const Invocation &Call, size_t Position) {
  StringRef Function = Call.name() ? Call.name()->Spelling : "";
  if (isOneOf(Function, {"printf", "fprintf", "memcpy", "memset", "assert"}) ||
      (as<Name>(Call.Callee) && Call.name()->qualifier().starts_with("Device")))
    return false;
  if (Call.foreignName().empty() || !libraryOfFunction(Function))
    return true;
  return containsAny(Function, {"Free", "Destroy", "Ipc", "Bind", "Register",
                                "Callback", "HostFunc", "Graph"}) ||
         (Position &&
          containsAny(Function, {"Set", "Create", "GetDevicePointer"}));
}

namespace {

class EscapeFinder {
public:
  explicit EscapeFinder(const Code &In) : In(In), Empty(In.frame()) {}

  /// Whether what the variable holds may be released, or outlive the function.
  bool escapes(const Variable *Holder) {
    const auto *Function = Holder ? enclosing<Routine>(*Holder) : nullptr;
    if (!Function || !Holder->isLocal() || Holder->has(Static | Extern) ||
        Followed.size() > MaxVariables || isManaged(*Holder))
      return true;
    if (!Followed.insert(Holder).second)
      return false;
    // What a kernel of another file does is rarely more than to use it.
    if (!Function->body())
      return !Function->has(Global);
    return isInSkippedCode(*Holder, *Function) ||
           llvm::any_of(mentionsOf(*Holder, Empty),
                        [&](const Name *Each) {
                          return isEvaluated(*Each) && escapesFrom(*Each);
                        }) ||
           // A mention that was not parsed as one may do anything.
           llvm::any_of(In.tokens().find(Holder->Word, Function->Definition),
                        [&](uint32_t At) { return !In.tree().nameAt(At); });
  }

private:
  /// Whether it outlives the call, or an attribute releases it.
  bool isManaged(const Variable &Holder) const {
    return as<Declaration>(Holder.Parent) &&
           llvm::any_of(Strings{"thread_local", "__thread", "cleanup"},
                        [&](StringRef Word) {
                          return In.tokens().mentions(Word,
                                                      Holder.Parent->Tokens);
                        });
  }

  bool isInSkippedCode(const Variable &Holder, const Routine &Function) const {
    Span First = In.place(Function.Definition.Begin),
         Last = In.place(Function.Definition.End - 1);
    return llvm::any_of(In.directives().Guards, [&](const Guard &Each) {
      return Each.Test.File == First.File && First.Begin < Each.Test.Begin &&
             Each.Test.Begin < Last.End &&
             Each.block().contains(Holder.Spelling) &&
             containsAnyInsensitive(Each.block(),
                                    {"free", "destroy", "return"});
    });
  }

  bool isAcquiredAt(const Node *Address) const {
    while (as<Cast>(Address->Parent))
      Address = Address->Parent;
    const Invocation *Call = callTaking(*Address);
    return Call && llvm::any_of(Acquirers, [&](const Acquirer &Each) {
             return Each.Name == Call->foreignName();
           });
  }

  /// An element or a field of the memory is not the memory, but its address is.
  bool escapesFromPart(const Node *Part) {
    while (as<Member>(Part->Parent) ||
           (as<Subscript>(Part->Parent) &&
            as<Subscript>(Part->Parent)->Object == Part))
      Part = Part->Parent;
    const auto *Address = as<Unary>(Part->Parent);
    return Address && Address->Operator == "&" && escapesFrom(*Address);
  }

  bool escapesFromOperation(const Binary &Joined, const Node &Value) {
    if (Joined.IsAssignment)
      return Joined.Right == &Value && escapesInto(as<Name>(Joined.Left));
    return isOneOf(Joined.Operator, {"+", "-", ",", "&"}) &&
           escapesFrom(Joined);
  }

  /// A reference or a structure may hand it on in other ways.
  bool escapesInto(const Variable *Copy) {
    return !Copy || Copy->Type.IsReference || Copy->Type.Extents.size() ||
           !(Copy->Type.Pointers || Copy->Type.isAuto()) || escapes(Copy);
  }
  bool escapesInto(const Name *Copy) {
    return escapesInto(Copy ? as<Variable>(Copy->Meant) : nullptr);
  }

  bool escapesFromList(const Node &Value) {
    const auto *Launch = as<Chevrons>(Value.Parent->Parent);
    if (Launch && Launch->Configuration == Value.Parent)
      return false;
    SmallVector<const Variable *, 1> Takers = parametersTaking(Value, Empty);
    if (!Takers.empty())
      return llvm::any_of(Takers,
                          [&](const Variable *Each) { return escapes(Each); });
    const Invocation *Call = callTaking(Value);
    return !Call || mayTakeOver(*Call, positionOf(Value));
  }

  bool escapesFrom(const Node &Value) {
    const Node *Above = Value.Parent;
    if (as<Cast>(Above) ||
        (as<Conditional>(Above) && as<Conditional>(Above)->Test != &Value))
      return escapesFrom(*Above);
    if (as<Subscript>(Above) || as<Member>(Above))
      return (as<Member>(Above) && invocationOf(*as<Member>(Above)->Field)) ||
             escapesFromPart(Above);
    if (const auto *Applied = as<Unary>(Above)) {
      if (Applied->Operator == "&")
        return !isAcquiredAt(Applied);
      return Applied->Operator == "*" ? escapesFromPart(Applied)
                                      : Applied->Operator != "!";
    }
    if (const auto *Joined = as<Binary>(Above))
      return escapesFromOperation(*Joined, Value);
    if (const auto *Copy = as<Variable>(Above))
      return escapesInto(Copy);
    if (as<List>(Above))
      return escapesFromList(Value);
    return !as<If>(Above) && !as<Conditional>(Above) && !as<Evaluation>(Above);
  }

  const Code &In;
  const Frame &Empty;
  llvm::SmallPtrSet<const Variable *, 8> Followed;
};

} // namespace

/// Whether all that the process holds is released when the function is done.
static bool endsProgram(const Code &In, const Routine &Function) {
  ArrayRef<const Node *> Statements = Function.body()->Children;
  return isOneOf(Function.Spelling, {"main", "wmain", "WinMain"}) ||
         (!Statements.empty() && as<Evaluation>(Statements.back()) &&
          In.tokens().mentions("exit", Statements.back()->Tokens)) ||
         llvm::any_of(
             Strings{"cudaDeviceReset", "cudaThreadExit", "cuCtxDestroy"},
             [&](StringRef Reset) {
               return In.tokens().mentions(Reset, Function.Definition);
             });
}

static std::vector<Finding> read(Code &In) {
  std::vector<Finding> Found;
  for (const Acquirer &By : Acquirers)
    for (const Invocation *Call : In.tree().callsOf(By.Name)) {
      const auto *Address = as<Unary>(withoutCasts((*Call->Arguments)[0]));
      const auto *Named = Address && Address->Operator == "&"
                              ? as<Name>(Address->Operand)
                              : nullptr;
      const auto *Holder = Named ? as<Variable>(Named->Meant) : nullptr;
      const Routine *Function = enclosingFunction(*Call);
      if (!Holder || Holder->Type.IsReference || !Function ||
          !Function->body() || endsProgram(In, *Function) ||
          EscapeFinder(In).escapes(Holder))
        continue;
      Found.push_back({In.place(*Call->name()),
                       ("'" + Holder->Spelling + "' holds " + By.Gives +
                        " that is never released, so each call of '" +
                        Function->Spelling + "' leaks it; call " + By.Releaser)
                           .str()});
    }
  return Found;
}

const RuleSteps MemoryLeak = Reporting<read>;

} // namespace cudalint
