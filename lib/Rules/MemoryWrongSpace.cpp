#include "Analysis/Arguments.h"
#include "Analysis/Dereferences.h"
#include "Analysis/PointerOrigins.h"
#include "SourceRule.h"
#include "cudalint/Core/Strings.h"

namespace cudalint {

using namespace syntax;

/// Whether the unit names the function, other than in a header's idle helper.
static bool mayCall(const Code &In, StringRef Function) {
  return llvm::any_of(In.tokens().find(Function), [&](uint32_t At) {
    const Routine *Helper = In.tree().functionAt(At);
    return !Helper || !In.isInHeader(At) || Helper->owningClass() ||
           In.tokens().find(Helper->Spelling).size() > 1 ||
           !In.tokens().chevrons(Helper->Definition).empty();
  });
}

namespace {

class SpaceChecker {
public:
  explicit SpaceChecker(Code &In)
      : In(In), Origins(In), RegistersMemory(mayCall(In, "cudaHostRegister") ||
                                             mayCall(In, "cuMemHostRegister")) {
  }

  std::vector<Finding> run() {
    for (StringRef Copy :
         {"cudaMemcpy", "cudaMemcpyAsync", "cudaMemcpy2D", "cudaMemcpy2DAsync"})
      for (const Invocation *Call : In.tree().callsOf(Copy))
        if (!isInDeviceCode(*Call))
          checkCopy(*Call->Arguments, Copy.contains("2D"));
    for (const LaunchSite &Site : In.launches())
      if (!isInDeviceCode(*Site.Whole))
        checkKernelArguments(Site);
    for (StringRef Allocator :
         {"cudaMalloc", "cudaMallocAsync", "cudaMallocPitch"})
      for (const Invocation *Call : In.tree().callsOf(Allocator))
        if (!isInDeviceCode(*Call) && Call->Arguments->size())
          checkHostAccesses(variableOf(as<Name>(&PointerOrigins::subjectOf(
                                           *(*Call->Arguments)[0])),
                                       In.frame()),
                            *Call, Call->Tokens.End);
    // A directive may give the same name another memory, or another processor.
    std::erase_if(Found, [](const Finding &Each) {
      return Each.Where && containsAny(Each.Where.File->contents(),
                                       {"#pragma acc ", "#pragma omp target"});
    });
    return std::move(Found);
  }

private:
  /// "Host" or "Device"; empty for memory that is both, or is not known.
  StringRef spaceOf(const Node *Pointer) {
    Origin From = Origins.of(Pointer);
    return From.isFrom(Origin::Device)                         ? "Device"
           : From.isFrom(Origin::Pageable) && !RegistersMemory ? "Host"
                                                               : "";
  }

  Finding &report(const Node &Pointer, const Twine &Consequence) {
    const Node &Subject = PointerOrigins::subjectOf(Pointer);
    const Node &Last =
        as<Member>(&Subject) ? *as<Member>(&Subject)->Field : Subject;
    std::string Text = In.textOf(Subject);
    StringRef Name = StringRef(Text).trim("()");
    Name.consume_front("this->");
    Finding &Wrong = Found.emplace_back(
        In.place(Last),
        ("'" + Name + "' is " + spaceOf(&Pointer).lower() + " memory, " +
         Consequence)
            .str(),
        std::vector<Note>{{In.place(*Origins.of(&Pointer).First),
                           "it gets its memory here"}});
    Wrong.Cause = "A pointer is used on the wrong side";
    return Wrong;
  }

  void checkCopy(const List &Arguments, bool HasPitches) {
    const Node *Target = Arguments[0], *Source = Arguments[HasPitches ? 2 : 1];
    const auto *Direction = as<Name>(Arguments[HasPitches ? 6 : 3]);
    StringRef Way = Direction ? Direction->Spelling : "";
    if (!Way.consume_front("cudaMemcpy") || !Way.contains("To"))
      return;
    auto [From, To] = Way.split("To");
    StringRef TargetSpace = spaceOf(Target), SourceSpace = spaceOf(Source);
    bool IsTargetWrong = !TargetSpace.empty() && To != TargetSpace;
    if (!IsTargetWrong && (SourceSpace.empty() || From == SourceSpace))
      return;
    std::string Right =
        TargetSpace.empty() || SourceSpace.empty()
            ? ""
            : ("cudaMemcpy" + SourceSpace + "To" + TargetSpace).str();
    Finding &Wrong =
        report(IsTargetWrong ? *Target : *Source,
               "against this copy's direction, so the copy can fail with "
               "\"invalid argument\"; " +
                   (Right.empty() ? "correct the direction or the pointer"
                                  : "use " + Right + ", or swap the pointers"));
    if (Span Typed = In.place(*Direction);
        !Right.empty() && Typed.text().starts_with("cudaMemcpy"))
      Wrong.Remedy = Fix{false, "use " + Right, {{Typed, Right}}};
  }

  /// A class's constructor runs on the host, and may copy what is pointed to.
  bool becomesObject(const Node &Argument) const {
    return llvm::any_of(parametersTaking(Argument, In.frame()),
                        [&](const Variable *Each) {
                          Type Taken = typeOf(*Each, In.frame());
                          return Taken.isPlain() && Taken.Record;
                        });
  }

  bool isIgnored(const Node &Argument) const {
    auto Parameters = parametersTaking(Argument, In.frame());
    return !Parameters.empty() &&
           llvm::all_of(Parameters, [&](const Variable *Each) {
             const Routine *Kernel = enclosing<Routine>(*Each);
             // Its text has the branches for the device too.
             Span Open = Kernel && !Kernel->Definition.empty()
                             ? In.place(Kernel->Definition.Begin)
                             : Span();
             Span Close = Open ? In.place(Kernel->Definition.End - 1) : Span();
             return Open && Open.File == Close.File &&
                    !In.tokens().mentions(Each->Spelling, Kernel->Definition) &&
                    !Open.File->contents()
                         .slice(Open.Begin, Close.End)
                         .contains("#if");
           });
  }

  void checkKernelArguments(const LaunchSite &Site) {
    for (const Node *Each : Site.Arguments)
      if (spaceOf(Each) == "Host" && !becomesObject(*Each) && !isIgnored(*Each))
        report(
            *Each,
            "so a kernel that uses it can fail with \"an illegal memory access "
            "was encountered\"; pass memory from cudaMalloc");
  }

  /// Only of a local pointer: a method that uses a field may run on the GPU.
  void checkHostAccesses(const Variable *Local, const Invocation &Allocation,
                         uint32_t After) {
    if (!Local || !Local->isLocal() || !Followed.insert(Local).second)
      return;
    for (const Name *Each : mentionsOf(*Local, In.frame())) {
      if (Each->At < After || spaceOf(Each) != "Device" ||
          Origins.of(Each).First != Allocation.Callee ||
          enclosing<Routine>(*Each) != enclosing<Routine>(*Local))
        continue;
      if (isDereferenced(In, *Each))
        report(*Each,
               "so using it on the host is a segmentation fault; copy it with "
               "cudaMemcpy, or allocate it with cudaMallocManaged");
      followHandover(*Each, Allocation);
    }
  }

  /// Goes on with the local pointers that start as \p Value.
  void followHandover(const Node &Value, const Invocation &Allocation) {
    const Node *Above = Value.Parent;
    while (as<Cast>(Above) && as<Cast>(Above)->Target->Type.Pointers)
      Above = Above->Parent;
    checkHostAccesses(as<Variable>(Above), Allocation, Value.At);
    const Routine *Function =
        as<Jump>(Above) ? enclosing<Routine>(Value) : nullptr;
    if (Function && Followed.insert(Function).second)
      for (const Name *Each : In.tree().namesOf(Function->Spelling))
        if (const Invocation *Call = invocationOf(*Each);
            Call && !isInDeviceCode(*Call))
          followHandover(*Call, Allocation);
  }

  Code &In;
  PointerOrigins Origins;
  /// Registered memory is the device's too, and any may be meant.
  bool RegistersMemory;
  llvm::DenseSet<const Decl *> Followed;
  std::vector<Finding> Found;
};

} // namespace

static std::vector<Finding> read(Code &In) { return SpaceChecker(In).run(); }

const RuleSteps MemoryWrongSpace = Reporting<read>;

} // namespace cudalint
