#include "Kernels/Divergence.h"
#include "llvm/Support/FormatVariadic.h"

namespace cudalint::kernels {

using Step = Kernel::Step;

Note Parting::describe(Trace &In) {
  return {At.Of->Other ? At.Of->Other : At.Of->Where,
          llvm::formatv("this lets thread {0} in and keeps thread {1} out, {2}",
                        In.describeThread(Values, false),
                        In.describeThread(Values, true), In.describeBlock())};
}

static bool returns(ArrayRef<Step> Steps) {
  return llvm::any_of(Steps, [](const Step &Each) {
    return Each.Does == Step::Kind::Return ||
           (Each.Does != Step::Kind::Helper &&
            (returns(Each.Body) || returns(Each.Else)));
  });
}

std::optional<Parting> findParting(Trace &In, const Event &Meeting, Test Among,
                                   function_ref<bool(const Scope &)> Counts) {
  Terms &All = In.All;
  const Step *Call = Meeting.From;
  bool IsOnlyInLoops = true;
  SmallVector<const Scope *> Tests;
  for (const Scope *Innermost : {Meeting.In, Meeting.On.Passed})
    for (const Scope *Each = Innermost; Each; Each = Each->Outer)
      Tests.push_back(Each);
  for (const Scope *Each : Tests) {
    if (Each->Of->Does == Step::Kind::Helper) {
      // A helper's own tests may go with its caller's.
      if (Each->Before != Meeting.On.Holds && !IsOnlyInLoops)
        return std::nullopt;
      Call = Each->Of;
      continue;
    }
    IsOnlyInLoops &= Each->Run || Each->Taken == Test::True;
    unsigned Traits = All[Each->Taken].Traits;
    if (!(Traits & OnThread) || Traits & (OnOwnData | OnOwnUnknown | OnRound) ||
        returns(otherSideOf(*Each)) || !Counts(*Each))
      continue;
    Test Core = All.all({Each->Taken, !All.twin(Each->Taken), Among});
    Test Rest = All.both(Meeting.On.Holds, All.twin(Each->Before));
    if (Solution Answer = In.Asker.solve(Core, Rest); Answer.Found)
      return Parting{*Each, *Call, *Answer.Found, All.both(Core, Rest)};
  }
  return std::nullopt;
}

/// Whether the loop's head names only numbers, parameters and its own counter.
static bool isSameForAll(const syntax::Loop &Repeated) {
  using namespace syntax;
  bool IsSame = Repeated.Setup;
  walk(Repeated.Body, [&](const Node &Each) {
    IsSame &= !as<Jump>(&Each);
    return IsSame;
  });
  for (const Node *Part : {Repeated.Setup, Repeated.Test, Repeated.Step})
    walk(Part, [&](const Node &Each) {
      const auto *Named = as<Name>(&Each);
      const auto *Object = Named ? as<Variable>(Named->Meant) : nullptr;
      IsSame &= !as<Invocation>(&Each) &&
                !(Named && Named->Spelling == "threadIdx") &&
                !(Object && Object->Use == Variable::Role::Local &&
                  !Object->has(Constexpr) && !Repeated.contains(*Object));
      return IsSame;
    });
  return IsSame;
}

/// \p Uniform keeps what is known of loops, which may hold thousands of calls.
static bool
mayBeUnderTest(const syntax::Node &Call,
               llvm::DenseMap<const syntax::Loop *, bool> &Uniform) {
  using namespace syntax;
  auto IsUniform = [&](const Loop *Repeated) {
    auto [Known, IsNew] = Uniform.try_emplace(Repeated);
    return IsNew ? Known->second = isSameForAll(*Repeated) : Known->second;
  };
  const Node *Around = &Call;
  while (llvm::isa_and_present<Name, Member, Invocation, List, Evaluation,
                               Block, Variable, Declaration>(Around) ||
         (as<Binary>(Around) && !as<Binary>(Around)->isLogical()) ||
         (as<Loop>(Around) && IsUniform(as<Loop>(Around))))
    Around = Around->Parent;
  return !as<Routine>(Around) || !as<Routine>(Around)->has(Global);
}

void findCallsUnderTests(const syntax::Tree &Syntax, ArrayRef<StringRef> Words,
                         llvm::SmallVectorImpl<uint32_t> &Tokens) {
  llvm::DenseMap<const syntax::Loop *, bool> Uniform;
  for (StringRef Word : Words)
    for (uint32_t At : Syntax.Tokens.find(Word))
      if (mayBeUnderTest(Syntax.nodeAt(At), Uniform))
        Tokens.push_back(At);
}

static ArrayRef<Step> stepsAfter(const Kernel &Form, const Scope &Inner) {
  const Scope *Outer = Inner.Outer;
  ArrayRef<Step> Around = !Outer          ? Form.Steps
                          : Outer->IsElse ? Outer->Of->Else
                                          : Outer->Of->Body;
  return Around.drop_until([&](const Step &Each) { return &Each > Inner.Of; });
}

ArrayRef<Step> takenInstead(const Kernel &Form, const Scope &Side) {
  ArrayRef<Step> Own = Side.IsElse ? Side.Of->Else : Side.Of->Body;
  bool Jumps = Side.Of->Does == Step::Kind::Branch && !Side.Run &&
               !Own.empty() && Own.back().Does == Step::Kind::Continue &&
               otherSideOf(Side).empty();
  return Jumps && Side.Outer && Side.Outer->Of->Does == Step::Kind::Loop
             ? stepsAfter(Form, Side)
             : otherSideOf(Side);
}

bool othersLeave(const Kernel &Form, const Scope &Side,
                 function_ref<bool(const Step &)> IsIdle) {
  if (Side.Run || !otherSideOf(Side).empty())
    return false;
  for (const Scope *Each = &Side; Each; Each = Each->Outer)
    if (Each->Run || !llvm::all_of(stepsAfter(Form, *Each), IsIdle))
      return false;
  return true;
}

} // namespace cudalint::kernels
