#include "Analysis/Arguments.h"
#include "Analysis/CompiledUnits.h"
#include "Analysis/DefaultStreamWork.h"
#include "Fixes/PassStream.h"
#include "SourceRule.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/Library.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringSet.h"
#include <set>

namespace cudalint {

using namespace syntax;

/// What shows that a stream may not wait for the default one.
static constexpr StringRef NonBlockingWords[] = {"cudaStreamNonBlocking",
                                                 "CU_STREAM_NON_BLOCKING",
                                                 "getCurrentCUDAStream",
                                                 "getStreamFromPool",
                                                 "rmm",
                                                 "raft"};
/// What shows that a library works in its callers' streams too.
static constexpr StringRef Setters[] = {"setStream", "SetStream", "set_stream"};
static constexpr StringRef Makers[] = {"cudaStreamCreate",
                                       "cudaStreamCreateWithFlags",
                                       "cudaStreamCreateWithPriority"};

namespace {

struct StreamWork {
  const Node *Whole, *Stream;
  /// The buffers that it names.
  SmallVector<std::string> Data;
  /// The one that it only copies from.
  std::string Source;
  bool IsAwaited = false;
};

/// What one function does in streams, and where it waits.
struct Schedule {
  std::vector<StreamWork> Work;
  SmallVector<const Node *> Waits;
};

struct Race {
  Finding Found;
  /// Where the variable or the field that holds the stream is declared.
  Span Holder;
};

struct Streams {
  std::vector<Race> Races;
  /// The holders of streams that wait for the default one, and it for them.
  std::vector<Span> Blocking;
  bool MayHaveNonBlocking = false;
  bool HasSetter = false;
};

} // namespace

static const Member *dataAccessOf(const Node *Pointer) {
  const auto *Call = as<Invocation>(Pointer);
  const auto *Method = Call ? as<Member>(Call->Callee) : nullptr;
  return Method && isOneOf(Method->Field->Spelling,
                           {"data", "data_ptr", "mutable_data_ptr",
                            "const_data_ptr", "get", "begin", "contiguous"})
             ? Method
             : nullptr;
}

/// The buffer that a pointer points into, as it is spelt.
static std::string bufferOf(const Code &In, const Node *Pointer) {
  Pointer = withoutCasts(Pointer);
  if (const Member *Access = dataAccessOf(Pointer))
    return bufferOf(In, Access->Object);
  if (const auto *Call = as<Invocation>(Pointer);
      Call && Call->foreignName().ends_with("pointer_cast"))
    return bufferOf(In, (*Call->Arguments)[0]);
  if (const Variable *Wrapper =
          as<Name>(Pointer) ? variableOf(Pointer, In.frame()) : nullptr;
      Wrapper && Wrapper->Initializer &&
      Wrapper->Initializer->Tokens.End <= Pointer->At &&
      typeOf(*Wrapper, In.frame()).isForeign("device_ptr"))
    return bufferOf(In, Wrapper->Initializer);
  if (as<List>(Pointer) && Pointer->Children.size() == 1)
    return bufferOf(In, Pointer->Children.front());
  if (const Binary *Sum = asOperation(Pointer, {"+"}))
    return bufferOf(In, Sum->Left);
  if (const auto *Address = as<Unary>(Pointer);
      Address && Address->Operator == "&") {
    const auto *Element = as<Subscript>(Address->Operand);
    return bufferOf(In, Element ? Element->Object : Address->Operand);
  }
  if (!as<Name>(Pointer) && !as<Member>(Pointer) && !as<Subscript>(Pointer))
    return "";
  std::string Text = isNull(Pointer) ? "" : In.textOf(*Pointer);
  StringRef Buffer = StringRef(Text).trim("()");
  Buffer.consume_front("this->");
  return Buffer.str();
}

static bool isPointer(const Code &In, const DefaultWork &Work,
                      const Node &Value) {
  Type Given = typeOf(&Value, In.frame());
  bool IsRuntimes = StringRef(Work.Name).starts_with("cudaMem");
  return (IsRuntimes && positionOf(Value) == 0) ||
         dataAccessOf(withoutCasts(&Value)) || !Given.isPlain() ||
         Given.isForeign("device_ptr") ||
         StringRef(In.textOf(Value)).contains("pointer_cast") ||
         llvm::any_of(parametersTaking(Value, In.frame()),
                      [](const Variable *Each) { return Each->Type.Pointers; });
}

/// The variable that the function's only `return` gives; else null.
static const Variable *returnedBy(const Code &In, const Routine &Function) {
  const Node *Body = Function.body();
  const auto *Return =
      Body && In.tokens().find("return", Body->Tokens).size() == 1
          ? as<Jump>(Body->Children.back())
          : nullptr;
  return Return ? variableOf(Return->Value, In.frame()) : nullptr;
}

/// The field that an object gives as a stream; or null.
static const Variable *wrappedBy(const Code &In, const Variable &Object) {
  const Class *Wrapper = typeOf(Object, In.frame()).Record;
  for (const Decl *Each : Wrapper && Wrapper->Members
                              ? Wrapper->Members->members()
                              : ArrayRef<const Decl *>())
    if (as<Routine>(Each) && Each->Spelling == "operator cudaStream_t")
      return returnedBy(In, *as<Routine>(Each));
  return nullptr;
}

/// The variable or the field of `s`, `&a.s`, `s[i]` or `s + i`; or null.
static const Variable *holderOf(const Code &In, const Node *Stream) {
  while (as<Subscript>(Stream) || as<Unary>(Stream) ||
         asOperation(Stream, {"+"}))
    Stream = Stream->Children.empty() ? nullptr : Stream->Children.front();
  if (const auto *Getter = as<Invocation>(Stream)) {
    auto Callees = calleesOf(*Getter, In.frame());
    return Callees.size() == 1 ? returnedBy(In, *Callees.front().Function)
                               : nullptr;
  }
  const Variable *Holder = variableOf(Stream, In.frame());
  if (const Variable *Field = Holder ? wrappedBy(In, *Holder) : nullptr)
    return Field;
  return Holder && Holder->IsElement
             ? variableOf(Holder->Initializer, In.frame())
             : Holder;
}

static Streams findStreams(const Code &In) {
  Streams Found;
  auto IsMentioned = [&](StringRef Word) { return In.tokens().mentions(Word); };
  Found.MayHaveNonBlocking = llvm::any_of(NonBlockingWords, IsMentioned);
  Found.HasSetter = llvm::any_of(Setters, IsMentioned);
  for (StringRef Maker : Makers)
    for (const Invocation *Call : In.tree().callsOf(Maker)) {
      const Node *Flags = (*Call->Arguments)[1];
      if (Flags && !isOneOf(In.textOf(*Flags), {"0", "cudaStreamDefault"}))
        Found.MayHaveNonBlocking = true;
      else if (const Variable *Holder = holderOf(In, (*Call->Arguments)[0]))
        Found.Blocking.push_back(In.place(*Holder));
    }
  return Found;
}

/// Whether the stream is only handed to what takes it by value.
static bool isPassedByValue(const Code &In, const Name &Stream) {
  const Invocation *Taker = callTaking(Stream);
  // `Timer watch(stream)` only keeps it.
  if (!Taker)
    return as<Chevrons>(Stream.Parent->Parent) ||
           (as<List>(Stream.Parent) && as<Variable>(Stream.Parent->Parent));
  auto Parameters = parametersTaking(Stream, In.frame());
  if (Parameters.empty())
    return libraryOfFunction(Taker->foreignName()) ||
           (Taker->name() && Taker->name()->Spelling == "on");
  return llvm::none_of(
      Parameters, [](const Variable *Each) { return Each->Type.IsReference; });
}

static bool keepsItsStream(const Code &In, const Variable &Holder) {
  return isNeverChanged(Holder, In.frame()) ||
         (Holder.isLocal() &&
          llvm::all_of(mentionsOf(Holder, In.frame()), [&](const Name *Each) {
            return isPassedByValue(In, *Each);
          }));
}

/// Whether the unit shows that it is the default stream, or a blocking one.
static bool isOrderedWithDefault(const Code &In, const Node *Stream,
                                 ArrayRef<Span> Blocking, unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 4;
  if (!Stream || Depth > MaxDepth)
    return false;
  if (isNull(withoutCasts(Stream)) ||
      (as<List>(Stream) && Stream->Children.empty()) ||
      isOneOf(In.textOf(*Stream), {"cudaStream_t{}", "cudaStream_t()",
                                   "cudaStream_t{0}", "cudaStream_t(0)"}) ||
      containsAny(In.textOf(*Stream),
                  {"cudaStreamDefault", "cudaStreamLegacy",
                   "cudaStreamPerThread", "getDefaultCUDAStream"}))
    return true;
  const Variable *Holder = holderOf(In, Stream);
  if (!Holder || llvm::is_contained(Blocking, In.place(*Holder)))
    return Holder;
  SmallVector<const Node *> Given;
  if (Holder->Use == Variable::Role::Parameter)
    Given = argumentsGivenTo(*Holder, In.frame());
  else if (keepsItsStream(In, *Holder))
    Given = {Holder->Initializer};
  return !Given.empty() && llvm::all_of(Given, [&](const Node *Each) {
    return isOrderedWithDefault(In, Each, Blocking, Depth + 1);
  });
}

static bool mayWait(const Code &In, const Invocation &Call) {
  StringRef Function = Call.name() ? Call.name()->Spelling : "";
  if (Function.contains_insensitive("async"))
    return false;
  // Also the helpers of libraries, whose bodies are absent.
  if (containsAnyInsensitive(Function, {"sync", "wait"}) ||
      isOneOf(Function, {"cudaFree", "item", "cpu", "cudaStreamBeginCapture",
                         "cudaStreamEndCapture"}) ||
      (isOneOf(Function, {"cudaStreamQuery", "cudaEventQuery"}) &&
       !as<Evaluation>(Call.Parent)))
    return true;
  return llvm::any_of(calleesOf(Call, In.frame()), [&](const Callee &Each) {
    return llvm::any_of(
        In.tokens().slice(Each.Function->Definition),
        [](const Token &Tok) { return Tok.Text.ends_with("Synchronize"); });
  });
}

static Schedule scheduleOf(const Code &In, const Routine &Function) {
  SmallVector<const Node *> All;
  llvm::StringSet<> Streams;
  walk(Function.body(), [&](const Node &Each) {
    if (as<Invocation>(&Each) || as<Chevrons>(&Each))
      All.push_back(&Each);
    if (const Node *Stream = streamGivenTo(Each); Stream && !isNull(Stream))
      Streams.insert(In.textOf(*Stream));
    return true;
  });
  Schedule Found;
  bool HasStreamType = In.tokens().mentions("cudaStream_t");
  auto IsStream = [&](const Node *Each) {
    if (!as<Name>(Each) && !as<Member>(Each) && !as<Invocation>(Each))
      return false;
    if (!Streams.empty() && Streams.contains(In.textOf(*Each)))
      return true;
    Type Given = HasStreamType ? typeOf(Each, In.frame()) : Type();
    return Given.isPlain() && Given.isForeign("cudaStream_t");
  };
  for (const Node *Each : All) {
    const auto *Call = as<Invocation>(Each);
    const List *Arguments =
        Call ? Call->Arguments : as<Chevrons>(Each)->Arguments;
    if (!Arguments)
      continue;
    const Node *Stream = streamGivenTo(*Each);
    if (const auto *Given = llvm::find_if(Arguments->Children, IsStream);
        Call && !Stream && Given != Arguments->Children.end())
      Stream = *Given;
    if (!Stream)
      continue;
    StreamWork &Work = Found.Work.emplace_back(Each, Stream);
    // `thrust::sort(thrust::cuda::par.on(stream), ...)`
    if (Call && Call->name() && Call->name()->Spelling == "on" &&
        callTaking(*Call)) {
      Arguments = callTaking(*Call)->Arguments;
      Work.IsAwaited = In.tokens().mentions("par", Call->Callee->Tokens);
    } else if (Call && as<Member>(Call->Callee)) {
      Work.Data.push_back(bufferOf(In, as<Member>(Call->Callee)->Object));
    }
    if (Call && Call->foreignName() == "cudaMemcpyAsync")
      Work.Source = bufferOf(In, (*Arguments)[1]);
    for (const Node *Argument : Arguments->Children)
      Work.Data.push_back(bufferOf(In, Argument));
  }
  for (const Node *Each : Found.Work.empty() ? ArrayRef<const Node *>() : All)
    if (as<Invocation>(Each) && mayWait(In, *as<Invocation>(Each)))
      Found.Waits.push_back(Each);
  return Found;
}

/// Whether one run of the function may do both, \p First first.
static bool mayFollow(const Node &First, const Node &Second) {
  // A lambda with a name runs where it is called.
  for (auto [Own, Other] : {std::pair(&First, &Second), {&Second, &First}})
    if (const Routine *Holder = enclosing<Routine>(*Own);
        as<Variable>(Holder->Parent) && !Holder->contains(*Other))
      return false;
  const Node *Around = First.Parent;
  for (; !Around->contains(Second); Around = Around->Parent)
    if (as<syntax::Block>(Around) && as<Jump>(Around->Children.back()))
      return false;
  return as<syntax::Block>(Around) && !as<Switch>(Around->Parent);
}

/// Whether a test around the work may choose the stream: it looks at it, or has
/// the work alone as the `else` of the same call with it.
static bool isChosenBy(const Code &In, const Node &Work, const Node &Stream) {
  auto HasStream = [&](const Node *Part) {
    ArrayRef<Token> Within = In.tokens().slice(Part ? Part->Tokens : Range());
    return !std::ranges::search(Within, In.tokens().slice(Stream.Tokens), {},
                                &Token::Text, &Token::Text)
                .empty();
  };
  auto IsOnlyWork = [&](const Node *Arm) {
    return Arm && Arm->contains(Work) &&
           Arm->Tokens.size() <= Work.Tokens.size() + strlen("{;}");
  };
  for (const If *Branch = enclosing<If>(Work); Branch;
       Branch = enclosing<If>(*Branch))
    if (HasStream(Branch->Test) ||
        (IsOnlyWork(Branch->Else) && HasStream(Branch->Then) &&
         In.tokens().mentions(In.tokens()[Work.Tokens.Begin].Text,
                              Branch->Then->Tokens)))
      return true;
  return false;
}

static bool isAssigned(const Code &In, StringRef Pointer, Range Within) {
  return llvm::any_of(
      In.tree().namesOf(Pointer, Within), [&](const Name *Each) {
        const Binary *Assignment = asOperation(Each->Parent, {"="});
        return Assignment && Assignment->Left == Each &&
               !In.tokens().mentions(Pointer, Assignment->Right->Tokens);
      });
}

static std::optional<Race> check(const Code &In, const DefaultWork &Work,
                                 const Schedule &Others,
                                 ArrayRef<Span> Blocking) {
  for (const StreamWork &Other : Others.Work) {
    const Node *First = Work.Whole, *Second = Other.Whole;
    if (Second->At < First->At)
      std::swap(First, Second);
    if (First == Work.Whole ? Work.IsAwaited : Other.IsAwaited)
      continue;
    Range Between{First->Tokens.End, Second->Tokens.Begin};
    const auto *Shared = llvm::find_if(Work.Data, [&](const Node *Each) {
      std::string Buffer = bufferOf(In, Each);
      bool BothRead = Buffer == Other.Source &&
                      llvm::count(Other.Data, Buffer) == 1 &&
                      isOneOf(Work.Name, {"cudaMemcpy", "cudaMemcpyAsync"}) &&
                      positionOf(*Each) == 1;
      return !Buffer.empty() && !BothRead &&
             llvm::is_contained(Other.Data, Buffer) &&
             !isAssigned(In, Buffer, Between) &&
             Buffer != In.textOf(*Other.Stream) && isPointer(In, Work, *Each);
    });
    auto IsBetween = [&](const Node *Wait) {
      return First->Tokens.Begin <= Wait->At && Wait->At < Second->Tokens.Begin;
    };
    if (Shared == Work.Data.end() || First->contains(*Second) ||
        Second->contains(*First) || llvm::any_of(Others.Waits, IsBetween) ||
        !mayFollow(*First, *Second) ||
        isOrderedWithDefault(In, Other.Stream, Blocking) ||
        isChosenBy(In, *Work.Whole, *Other.Stream))
      continue;
    std::string Stream = quote(In, *Other.Stream);
    Finding Found{
        In.place(Work.Whole->Tokens.Begin),
        "'" + Work.Name + "' uses '" + bufferOf(In, *Shared) +
            "' in the default stream, and its neighbour does in " + Stream +
            ", so the two race if that stream is non-blocking; " +
            (Work.IsAwaited    ? "synchronise " + Stream + " first"
             : Work.NeedsAsync ? "use " + Work.Name + "Async with " + Stream
                               : "pass " + Stream),
        {{In.place(Other.Whole->Tokens.Begin), "this uses the stream"}},
        passStream(In, Work, *Other.Stream)};
    Found.Cause = "Calls leave out their stream";
    const Variable *Holder = holderOf(In, Other.Stream);
    return Race{std::move(Found), Holder ? In.place(*Holder) : Span()};
  }
  return std::nullopt;
}

static Streams read(Code &In) {
  llvm::MapVector<const Routine *, SmallVector<DefaultWork, 1>> ByFunction;
  for (DefaultWork &Each : findDefaultWork(In))
    if (const Routine *Function = enclosingFunction(*Each.Whole);
        Function && !isInDeviceCode(*Each.Whole))
      ByFunction[Function].push_back(std::move(Each));
  Streams Found = findStreams(In);
  for (const auto &[Function, All] : ByFunction) {
    Schedule Others = scheduleOf(In, *Function);
    // Such a function looks at a running kernel's progress on purpose.
    bool Polls = In.tokens().mentions("cudaStreamQuery", Function->Definition);
    for (const DefaultWork &Each : All)
      if (std::optional<Race> Unordered =
              Polls && Each.IsAwaited ? std::nullopt
                                      : check(In, Each, Others, Found.Blocking))
        Found.Races.push_back(std::move(*Unordered));
  }
  return Found;
}

namespace {

/// A program has no streams but its own, and those may all be blocking ones. So
/// may those of a library that makes its own.
class BlockingStreams {
public:
  explicit BlockingStreams(RuleContext &Context) : Context(Context) {
    for (StringRef Word :
         llvm::concat<const StringRef>(Makers, Setters, NonBlockingWords))
      Context.Wanted.askForMentions(Word);
    for (const CompiledUnit &Each : Context.get<CompiledUnits>().all()) {
      Compiles[&Each.Facts].push_back(&Each.In);
      add(Each.Facts, OfBuild[&Each.In.Project]);
      add(Each.Facts, OfTarget[&Each.In.Output]);
    }
    for (const Unit &Each : Context.Sources.Units) {
      add(Each, OfAll);
      HasMain |= Each.hasMain();
    }
  }

  bool areAllOf(const Unit &In) const {
    auto Known = Compiles.find(&In);
    // Where no build shows its target, `main` shows a program.
    if (Known == Compiles.end()) {
      Context.Wanted.askForMentions("main");
      return HasMain && OfAll.areBlocking() && !OfAll.HasSetter;
    }
    return llvm::all_of(Known->second, [&](const TargetInBuild *Each) {
      // A library may get its streams from the programs of another build.
      if (Each->Output.Type == Target::Kind::Executable)
        return OfBuild.at(&Each->Project).areBlocking() ||
               areOwnBlocking(*Each);
      return OfAll.areBlocking() && !OfAll.HasSetter &&
             OfTarget.at(&Each->Output).HasBlocking;
    });
  }

private:
  struct Made {
    bool HasBlocking = false, MayHaveNonBlocking = false, HasSetter = false;

    bool areBlocking() const { return HasBlocking && !MayHaveNonBlocking; }
  };

  bool areOwnBlocking(const TargetInBuild &Program) const {
    return OfTarget.at(&Program.Output).HasBlocking &&
           llvm::none_of(Program.Variant.linkedParts(Program.Output),
                         [&](const Target *Part) {
                           // What a shared library loads is not on this link's
                           // line.
                           return Part->HasUnknownInputs ||
                                  Part->Type == Target::Kind::SharedLibrary ||
                                  OfTarget.lookup(Part).MayHaveNonBlocking;
                         });
  }

  void add(const Unit &Each, Made &Into) const {
    const Streams &Own = Context.factsOf<read>(Each);
    Into.HasBlocking |= !Own.Blocking.empty();
    Into.MayHaveNonBlocking |= Own.MayHaveNonBlocking;
    Into.HasSetter |= Own.HasSetter;
  }

  RuleContext &Context;
  llvm::DenseMap<const Unit *, SmallVector<const TargetInBuild *, 1>> Compiles;
  llvm::DenseMap<const Build *, Made> OfBuild;
  llvm::DenseMap<const Target *, Made> OfTarget;
  Made OfAll;
  bool HasMain = false;
};

} // namespace

/// A field's stream is often made in another file.
static void judge(RuleContext &Context) {
  std::set<Span> Blocking;
  for (const Unit &Each : Context.Sources.Units)
    for (Span Holder : Context.factsOf<read>(Each).Blocking)
      Blocking.insert(Holder);
  for (const Unit &Each : Context.Sources.Units)
    for (const Race &Unordered : Context.factsOf<read>(Each).Races)
      if ((!Unordered.Holder || !Blocking.contains(Unordered.Holder)) &&
          !Context.get<BlockingStreams>().areAllOf(Each))
        Context.report(Unordered.Found);
}

const RuleSteps StreamOmitted = {judge, Reading<read>, IsPrecaution};

} // namespace cudalint
