#include "Kernels/Races.h"

namespace cudalint::kernels {

static constexpr unsigned MaxPairs = 30'000;
/// Under a limit that the host keeps, only this many threads are sure to run.
static constexpr int64_t FewThreads = 4;
static constexpr int64_t FewRows = 2;

namespace {

/// An access that no barrier has followed yet.
struct Open {
  const Event *Access;
  bool IsWarpSynced = false;
  /// Other threads write the same value there, so a reader may have done so.
  bool IsRedundant = false;
  /// What may have been a barrier since.
  const Event *Unclear = nullptr;
};

class RaceFinder {
public:
  RaceFinder(Trace &In, const RaceListener &Listener)
      : In(In), All(In.All), Listener(Listener) {}

  void run() {
    for (const Event &Each : In.Events) {
      In.IsCut |= Pairs > MaxPairs;
      if (Pairs > MaxPairs || In.Asker.isExhausted())
        return;
      if (!Each.isAccess())
        order(Each);
      else if (In.memoryOf(Each).Is == Kernel::Memory::Space::Shared)
        access(Each);
    }
  }

private:
  void order(const Event &Each) {
    switch (Each.Is) {
    case Event::Kind::Barrier:
      Lock = nullptr;
      [[fallthrough]];
    case Event::Kind::Gap:
      return Pending.clear();
    case Event::Kind::Lock:
      Lock = &Each;
      return;
    case Event::Kind::Fork:
      return Forks.push_back(Pending);
    case Event::Kind::Else:
      return std::swap(Forks.back(), Pending);
    case Event::Kind::Join:
      return join(Each);
    default:
      for (Open &Earlier : Pending)
        if (Each.Is == Event::Kind::WarpBarrier)
          Earlier.IsWarpSynced = true;
        else
          Earlier.Unclear = &Each;
    }
  }

  /// A barrier on either side counts for what came before the branch, since
  /// the test may hold just when one is needed.
  void join(const Event &End) {
    std::vector<Open> Then = Forks.pop_back_val();
    const Event *Start = &End;
    while (Start->Is != Event::Kind::Fork || Start->From != End.From)
      --Start;
    if (End.Leaves[0] || End.Leaves[1]) {
      if (End.Leaves[1])
        Pending = std::move(Then);
      return;
    }
    std::vector<Open> Both;
    for (Open Each : Then) {
      auto Other = std::ranges::find(Pending, Each.Access, &Open::Access);
      if (Other != Pending.end()) {
        Each.IsWarpSynced |= Other->IsWarpSynced;
        Each.Unclear = Each.Unclear ? Each.Unclear : Other->Unclear;
      }
      if (Other != Pending.end() || Each.Access > Start)
        Both.push_back(Each);
    }
    for (const Open &Each : Pending)
      if (Each.Access > Start)
        Both.push_back(Each);
    Pending = std::move(Both);
  }

  /// The thread is in the first row of a block whose rows are only supposed.
  Test isInSureRow() {
    Test Holds = Test::True;
    for (size_t Axis : {1, 2})
      if (!In.Setting.Launch.Block[Axis])
        Holds = All.both(Holds, All.equal(In.Values.thread(Axis), {}));
    return Holds;
  }

  /// If supposed rows write over each other, the kernel is meant for one row.
  void noteRows(const Event &Write) {
    Test IsSure = isInSureRow();
    if (IsSure == Test::True || InOneRow.contains(Write.Memory))
      return;
    Test Collide = All.all({All.equal(Write.Operand, All.twin(Write.Operand)),
                            IsSure, !All.twin(IsSure)});
    if (In.Asker
            .solve(Collide, All.both(Write.On.Holds, All.twin(Write.On.Holds)))
            .Found)
      InOneRow.insert(Write.Memory);
  }

  void access(const Event &Later) {
    if (Later.Is == Event::Kind::Write)
      noteRows(Later);
    Open Own{&Later};
    if (Later.Is != Event::Kind::Write || !examine(Own, Own))
      for (Open &Earlier : Pending)
        if (conflicts(Earlier, Later) && examine(Earlier, Own))
          break;
    llvm::erase_if(Pending, [&](const Open &Each) {
      const Event &Old = *Each.Access;
      return (Old.Is == Later.Is && Old.Memory == Later.Memory &&
              Old.Operand == Later.Operand && Old.bytes() == Later.bytes() &&
              Old.On.Holds == Later.On.Holds);
    });
    if (std::exchange(IsMended, false))
      Pending.clear();
    Pending.push_back(Own);
  }

  static bool isInLoop(const Event &Access) {
    return llvm::any_of(scopesOf(Access),
                        [](const Scope *Each) { return Each->Run; });
  }

  static bool conflicts(const Open &Earlier, const Event &Later) {
    const Event &First = *Earlier.Access;
    return First.Memory == Later.Memory &&
           (First.Is != Later.Is || First.Is == Event::Kind::Write) &&
           !(Earlier.IsRedundant && Later.Is == Event::Kind::Read &&
             (Earlier.IsWarpSynced || isInLoop(First)));
  }

  /// Stands for a value by the places that it is read from.
  Term originOf(Term Value, unsigned Depth = 0) {
    Term Result = Value;
    for (auto [Id, Factor] : All[Value].Parts)
      if (const Atom &Each = All.atom(Id);
          Each.Is == Atom::Kind::Loaded && Depth < 8)
        Result = All.add(
            All.add(Result, All.termOf(Id), -Factor),
            All.plus(originOf(Each.Left, Depth + 1), Each.Number % 1021),
            Factor);
    return Result;
  }

  /// The access is reached, and stays within what the host is sure to allow.
  Test isMade(const Event &Access) {
    Test Holds = mayBeMade(Access);
    for (size_t Axis = 0; Axis < 3; ++Axis)
      if (Access.On.LimitedAxes >> Axis & 1)
        Holds = All.both(
            Holds, All.less(In.Values.thread(Axis), All.constant(FewThreads)));
    if (InOneRow.contains(Access.Memory))
      Holds = All.both(Holds, isInSureRow());
    // Its parts may lie at offsets that leave room for few rows.
    for (size_t Axis : {1, 2})
      if (In.memoryOf(Access).IsDynamic && !In.Setting.Launch.Block[Axis])
        Holds = All.both(
            Holds, All.less(In.Values.thread(Axis), All.constant(FewRows)));
    return Holds;
  }

  /// Likewise, if the host allows all that it can.
  Test mayBeMade(const Event &Access) {
    Test Holds = All.both(Access.On.Holds, All.atLeast(Access.Operand, {}));
    std::optional<uint64_t> Size = In.memoryOf(Access).Size;
    if (Size && !In.Setting.leaningOf(Access.From->Operand).OnUnshown)
      Holds = All.both(Holds,
                       All.less(Access.Operand, All.constant(int64_t(*Size))));
    return Holds;
  }

  /// A supposed thread that would leave the array somewhere is not launched.
  Test staysWithin(uint32_t Memory) {
    std::optional<uint64_t> Size = In.Setting.Form.Memories[Memory].Size;
    Test Holds = Test::True;
    if (!Size || In.Setting.Launch.Block[0])
      return Holds;
    for (const Event &Each : In.Events)
      if (Each.isAccess() && Each.Memory == Memory &&
          !In.Setting.leaningOf(Each.From->Operand).OnUnshown &&
          !(All[Each.Operand].Traits & (OnUnknown | OnData)))
        Holds = All.both(
            Holds,
            All.either(!Each.On.Holds,
                       All.less(Each.Operand, All.constant(int64_t(*Size)))));
    return Holds;
  }

  /// Says whether the pair has been taken as a race.
  bool examine(Open &Earlier, Open &Own) {
    const Event &First = *Earlier.Access, &Later = *Own.Access;
    bool IsSelf = &First == &Later;
    // A look before an atomic only saves work, or polls.
    if (First.Is == Event::Kind::Read && Later.Is == Event::Kind::Atomic)
      Peeks.insert(First.From);
    if (Peeks.contains(First.Is == Event::Kind::Atomic   ? Later.From
                       : Later.Is == Event::Kind::Atomic ? First.From
                                                         : nullptr) ||
        (!IsSelf && !Listener.Wants(First, Later)))
      return false;
    ++Pairs;
    Term Apart = All.add(First.Operand, All.twin(Later.Operand), -1);
    Term Rank = In.Values.rank();
    Test Core = All.all({All.less(Apart, All.constant(Later.bytes())),
                         All.atLeast(Apart, All.constant(1 - First.bytes())),
                         IsSelf ? All.less(Rank, All.twin(Rank))
                                : !All.equal(Rank, All.twin(Rank))});
    if (Earlier.IsWarpSynced && !IsSelf)
      Core = All.both(Core, !In.inOneWarp());
    // One doubt is enough to leave the kernel unjudged.
    if (Core == Test::False ||
        (HasDoubt && !IsSelf && !doubtOf(Earlier, Later, Apart, false).empty()))
      return false;
    Test Rest = All.both(isMade(First), All.twin(isMade(Later)));
    // A reader that has written the value itself needs no other thread's.
    if (Earlier.IsRedundant && Later.Is == Event::Kind::Read)
      Rest = All.both(
          Rest, !All.twin(All.both(First.On.Holds,
                                   All.equal(First.Operand, Later.Operand))));
    Solution Answer = In.Asker.solve(Core, Rest);
    Own.IsRedundant |=
        IsSelf && Answer.Found &&
        !((All[Later.Operand].Traits | All[Later.On.Holds].Traits) &
          OnOwnUnknown);
    // If supposed columns write over each other, a row may be one warp.
    if (IsSelf && Answer.Found && !In.Setting.Launch.Block[0] &&
        In.Chosen.Block[1] > 1) {
      Test IsSure = All.less(In.Values.thread(0), All.constant(WarpSize));
      Rest = All.all({Rest, IsSure, All.twin(IsSure)});
    }
    if (Answer.Found && First.Is == Later.Is) {
      // A value that is not followed is often one that the threads agree on.
      if (First.From == Later.From && All[First.Stored].Traits & OnUnknown)
        return false;
      Rest = All.both(Rest, !All.equal(originOf(First.Stored),
                                       All.twin(originOf(Later.Stored))));
      Answer = In.Asker.solve(Core, Rest);
    }
    if ((!Answer.Found && !Answer.IsOpen) || !Listener.Wants(First, Later))
      return false;
    if (Test Fits = Answer.Found ? staysWithin(Later.Memory) : Test::True;
        Fits != Test::True) {
      Rest = All.all({Rest, Fits, All.twin(Fits)});
      if (!(*Answer.Found)(Rest))
        Answer = In.Asker.solve(Core, Rest);
      if (!Answer.Found && !Answer.IsOpen)
        return false;
    }
    if (StringRef Why = doubtOf(Earlier, Later, Apart, Answer.IsOpen);
        !Why.empty()) {
      const Event *Unclear = Lock ? Lock : Earlier.Unclear;
      Listener.Doubts((Unclear ? *Unclear : Later).From->Where, Why);
      HasDoubt = true;
      return false;
    }
    return offer(
        Own,
        {First, Later, *Answer.Found,
         All.both(Core, All.both(First.On.Holds, All.twin(Later.On.Holds)))},
        Core, Rest);
  }

  /// A divisor in an index is mostly made to fit the block, and so is the
  /// layout of dynamic shared memory.
  bool restsOnTwoGuesses(const Event &First, const Event &Later) const {
    Leaning Own = In.Setting.leaningOf(First.From->Operand),
            Other = In.Setting.leaningOf(Later.From->Operand);
    if (In.Setting.Launch.Block[0] || !Own.ThreadAxes || !Other.ThreadAxes)
      return false;
    return In.memoryOf(Later).IsDynamic
               ? Own.OnUnshown || Other.OnUnshown
               : Own.OnUnshownScale && Other.OnUnshownScale;
  }

  /// Why a clash of the two would show nothing; empty if it is a race.
  StringRef doubtOf(const Open &Earlier, const Event &Later, Term Apart,
                    bool IsOpen) const {
    const Event &First = *Earlier.Access;
    unsigned Tested = All[First.On.Holds].Traits | All[Later.On.Holds].Traits;
    return Lock || Earlier.Unclear
               ? "the threads may be ordered in a way that is not understood"
           : All[Apart].Traits & OnData
               ? "an index into shared memory depends on data"
           : All[Apart].Traits & OnUnknown || IsOpen
               ? "an index into shared memory is not followed"
           : restsOnTwoGuesses(First, Later)
               ? "no launch shows the block, or a number in an index"
           : First.From->Number != Later.From->Number
               ? "the sizes of a template's types are not known"
           : Tested & OnOwnUnknown
               ? "it is not known which threads touch shared memory"
           : All[First.On.Holds].Traits & All[Later.On.Holds].Traits & OnOwnData
               ? "data decides which threads touch shared memory"
           : In.Setting.Form.HasHiddenJumps
               ? "a jump may skip an access to shared memory"
               : "";
  }

  /// Whether rows as long as the block keep the threads apart, and are only
  /// supposed to fit in a warp.
  bool isInSupposedRow(const Event &Access) const {
    return !In.Setting.Launch.Block[0] && In.Chosen.Block[0] <= WarpSize &&
           In.Setting.leaningOf(Access.From->Operand).OnSupposedShape;
  }

  bool offer(Open &Own, Race Found, Test Core, Test Rest) {
    // Threads of two warps make the better witness: no GPU runs them in step.
    Solution Across = In.Asker.solve(Core, All.both(Rest, !In.inOneWarp()));
    // Rows that were left out may be in other warps.
    bool IsSure = !InOneRow.contains(Found.Later.Memory);
    Found.IsWithinWarp = !Across.Found && !Across.IsOpen && IsSure;
    Found.IsWarpBarrierEnough =
        Found.IsWithinWarp && !isInSupposedRow(Found.Earlier) &&
        !isInSupposedRow(Found.Later) &&
        (!(Found.Earlier.On.LimitedAxes | Found.Later.On.LimitedAxes) ||
         !In.Asker
              .solve(Core, All.all({mayBeMade(Found.Earlier),
                                    All.twin(mayBeMade(Found.Later)),
                                    !In.inOneWarp()}))
              .Found);
    Found.IsContended =
        Own.IsRedundant &&
        (&Found.Earlier == &Found.Later ||
         (Found.Earlier.Operand == Found.Later.Operand &&
          Found.Earlier.From->Where == Found.Later.From->Where));
    if (Across.Found)
      Found.Values = *Across.Found;
    if (!Listener.Takes(Found))
      return false;
    IsMended = !Found.IsWarpBarrierEnough;
    for (Open &Each : Pending)
      Each.IsWarpSynced = true;
    // A step that is split in two ends in a barrier.
    Own.IsWarpSynced = Found.Earlier.Is == Event::Kind::Read &&
                       Found.Earlier.In == Found.Later.In;
    return true;
  }

  Trace &In;
  Terms &All;
  const RaceListener &Listener;
  std::vector<Open> Pending;
  SmallVector<std::vector<Open>> Forks;
  llvm::SmallDenseSet<const Kernel::Step *> Peeks;
  llvm::SmallDenseSet<uint32_t> InOneRow;
  const Event *Lock = nullptr;
  bool IsMended = false, HasDoubt = false;
  unsigned Pairs = 0;
};

} // namespace

void findRaces(Trace &In, const RaceListener &Listener) {
  RaceFinder(In, Listener).run();
}

} // namespace cudalint::kernels
