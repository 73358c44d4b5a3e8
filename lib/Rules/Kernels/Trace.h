// What one thread of a kernel does in one scenario, as a list of events. A loop
// is shown by a few of its rounds, or by one that stands for any.

#ifndef CUDALINT_LIB_RULES_KERNELS_TRACE_H
#define CUDALINT_LIB_RULES_KERNELS_TRACE_H

#include "Kernels/Solver.h"
#include "Kernels/Valuation.h"

namespace cudalint::kernels {

struct Scope;

/// What it takes to get to a place.
struct Path {
  Test Holds = Test::True;
  /// The axes of the thread's index that are compared with an argument or with
  /// data, which may be a limit that the host keeps.
  uint8_t LimitedAxes = 0;
  /// Anything is compared so, and not with the block's index as a size is.
  bool IsLimited = false;
  /// The axes of the block's index that some test reads.
  uint8_t TestedBlockAxes = 0;
  /// Some test compares an argument or data.
  bool ComparesUnshown = false;
  /// The last `break` or `continue` that was not taken, as a scope of its loop
  /// whose Outer is the one before.
  const Scope *Passed = nullptr;
};

/// One side of a branch, one round of a loop, or one call of a helper.
struct Scope {
  const Kernel::Step *Of = nullptr;
  const Scope *Outer = nullptr;
  /// The path up to it, and its own test.
  Test Before = Test::True, Taken = Test::True;
  bool IsElse = false;
  /// The same for all rounds of one run of a loop.
  uint32_t Run = 0;
  uint32_t Round = 0;
};

struct Event {
  enum class Kind : uint8_t {
    Read,
    Write,
    Atomic,
    Barrier,
    /// Anything that the threads of a warp do together.
    WarpBarrier,
    /// It may order the threads in a way that is not understood.
    Unclear,
    /// From here to the next barrier, the threads may hold a lock.
    Lock,
    /// Rounds of a loop are left out, which may order the threads.
    Gap,
    /// Around the two sides of a branch that has barriers.
    Fork,
    Else,
    Join,
  };

  Kind Is = Kind::Read;
  const Kernel::Step *From = nullptr;
  const Scope *In = nullptr;
  Path On;
  /// The thread has left the kernel.
  Test HasLeft = Test::False;
  uint32_t Memory = 0;
  /// The offset of an access, or the mask of a WarpBarrier.
  Term Operand = {};
  Term Stored = {};
  /// For a Join, whether each side always ends in a jump.
  std::array<bool, 2> Leaves = {};

  bool isAccess() const { return Is <= Kind::Atomic; }
  int64_t bytes() const { return std::max<int64_t>(From->Bytes, 1); }
};

class Trace {
public:
  Trace(const Scenarios &Setting, Scenario Given);
  Trace(const Trace &) = delete;

  /// It is cut short, or the solver has stopped.
  bool isExhausted() const {
    return IsCut || Values.isExhausted() || Asker.isExhausted();
  }
  const Kernel::Memory &memoryOf(const Event &Access) const {
    return Setting.Form.Memories[Access.Memory];
  }
  /// Whether the thread and its twin are in one warp.
  Test inOneWarp();
  /// "5", or "(5, 2)".
  std::string describeThread(Model &Found, bool IsTwin);
  /// "tile[17]", as if it had one dimension.
  std::string describeElement(const Event &Access, int64_t Offset) const;
  /// "in a block of 16 x 16 threads", with a word on whether that is supposed.
  std::string describeBlock() const;

  const Scenarios &Setting;
  const Scenario Chosen;
  Terms All;
  Valuation Values;
  Solver Asker;
  std::vector<Event> Events;
  std::deque<Scope> Scopes;
  bool IsCut = false;
};

/// The scopes around the event, the outermost first.
SmallVector<const Scope *> scopesOf(const Event &Each);
/// Nothing for a step that does not order threads by itself.
std::optional<Event::Kind> orderingOf(const Kernel::Step &Each);
/// Adds the events of the kernel's steps.
void unfold(Trace &Into);

} // namespace cudalint::kernels

#endif
