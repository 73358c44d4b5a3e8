#include "Analysis/Arguments.h"
#include "Analysis/PointerOrigins.h"
#include "SourceRule.h"
#include "cudalint/Core/Strings.h"

namespace cudalint {

using namespace syntax;

namespace {

class SpaceChecker {
public:
  explicit SpaceChecker(Code &In)
      : In(In), Origins(In),
        RegistersMemory(In.tokens().mentions("cudaHostRegister") ||
                        In.tokens().mentions("cuMemHostRegister")) {}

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
          checkHostAccesses(*Call);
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

  /// A reference is an address. A kernel that is not in sight may take one.
  bool mayBindReference(const Node &Argument) const {
    auto Parameters = parametersTaking(Argument, In.frame());
    if (Parameters.empty())
      return as<List>(Argument.Parent) &&
             as<Chevrons>(Argument.Parent->Parent) &&
             as<Chevrons>(Argument.Parent->Parent)->Arguments ==
                 Argument.Parent;
    return llvm::any_of(Parameters, [](const Variable *Each) {
      return Each->Type.IsReference;
    });
  }

  bool isDereferenced(const Name &Pointer) const {
    const Node *Access = Pointer.Parent;
    if (as<Binary>(Access) && as<Binary>(Access)->Operator == "+")
      Access = Access->Parent;
    if (const auto *Taker =
            as<List>(Access) ? as<Invocation>(Access->Parent) : nullptr)
      return !Taker->isInOtherNamespace() &&
             isOneOf(Taker->foreignName(), {"memcpy", "memmove", "memset",
                                            "memcmp", "fread", "fwrite"});
    const auto *Element = as<Subscript>(Access);
    if (Element ? !Element->Object->contains(Pointer)
                : !as<Unary>(Access) || as<Unary>(Access)->Operator != "*")
      return false;
    // A member or a row may be an array, which stands for its address.
    const auto *Applied = as<Unary>(Access->Parent);
    const auto *Holder = as<Variable>(Access->Parent);
    const auto *Row = as<Subscript>(Access->Parent);
    return !as<Member>(Access->Parent) && !(Row && Row->Object == Access) &&
           !(Applied && Applied->Operator == "&") &&
           !(Holder && Holder->Type.IsReference) && !mayBindReference(*Access);
  }

  /// As in `float (*rows)[8]`, where an element stands for its address.
  bool pointsToRows(const Variable &Pointer) const {
    auto IsArrayType = [](const Name *Named) {
      const auto *Other = Named ? as<Alias>(Named->Meant) : nullptr;
      return Other && !Other->Type.Extents.empty();
    };
    return IsArrayType(Pointer.Type.Named) ||
           (In.tokens()[Pointer.At + 1].is(")") &&
            In.tokens()[Pointer.At + 2].is("["));
  }

  /// Only of a local pointer: a method that uses a field may run on the GPU.
  void checkHostAccesses(const Invocation &Allocation) {
    const auto *Named =
        as<Name>(&PointerOrigins::subjectOf(*(*Allocation.Arguments)[0]));
    const auto *Local = Named ? as<Variable>(Named->Meant) : nullptr;
    if (!Local || !Local->isLocal() || pointsToRows(*Local) ||
        spaceOf(Named) != "Device" ||
        Origins.of(Named).First != Allocation.Callee)
      return;
    for (const Name *Each : mentionsOf(*Local, In.frame()))
      if (Each->At > Named->At && isDereferenced(*Each) && isEvaluated(*Each) &&
          enclosing<Routine>(*Each) == enclosing<Routine>(*Local))
        report(*Each,
               "so using it on the host is a segmentation fault; copy it with "
               "cudaMemcpy, or allocate it with cudaMallocManaged");
  }

  Code &In;
  PointerOrigins Origins;
  /// Registered memory is the device's too, and any may be meant.
  bool RegistersMemory;
  std::vector<Finding> Found;
};

} // namespace

static std::vector<Finding> read(Code &In) { return SpaceChecker(In).run(); }

const RuleSteps MemoryWrongSpace = Reporting<read>;

} // namespace cudalint
