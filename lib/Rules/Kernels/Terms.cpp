#include "Kernels/Terms.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/xxhash.h"
#include <numeric>

namespace cudalint::kernels {

static constexpr Interval AnyInt = {INT32_MIN, INT32_MAX};

namespace {
enum KeyKind : int64_t { OfAtom, OfSum, OfTest };
} // namespace

/// Stops at Largest, which then stands for any number beyond.
static int64_t multiplyAdd(int64_t Left, int64_t Right, int64_t Added) {
  return int64_t(std::clamp<__int128>(__int128(Left) * Right + Added,
                                      -Terms::Largest, Terms::Largest));
}

Terms::Terms() {
  intern(Sum());
  Tests.emplace_back();
}

uint32_t Terms::numberOf(ArrayRef<int64_t> Key, size_t Next) {
  StringRef Bytes(reinterpret_cast<const char *>(Key.data()),
                  Key.size() * sizeof(int64_t));
  uint32_t Hash = llvm::xxh3_64bits(Bytes);
  if (auto Known = Numbers.find({Bytes, Hash}); Known != Numbers.end())
    return Known->second;
  return Numbers[{Bytes.copy(Keys), Hash}] = Next;
}

Term Terms::intern(Sum Fresh) {
  SmallVector<int64_t, 12> Key = {OfSum, Fresh.Constant};
  Fresh.Range = {Fresh.Constant, Fresh.Constant};
  Fresh.Traits = 0;
  bool IsTooLarge = std::abs(Fresh.Constant) >= Largest;
  for (auto [Id, Factor] : Fresh.Parts) {
    Key.append({Id, Factor});
    auto [Low, High] = Atoms[Id].Range;
    if (Factor < 0)
      std::swap(Low, High);
    Fresh.Range = {multiplyAdd(Low, Factor, Fresh.Range.Least),
                   multiplyAdd(High, Factor, Fresh.Range.Most)};
    Fresh.Traits |= Atoms[Id].Traits;
    IsTooLarge |= Fresh.Range.Least == -Largest || Fresh.Range.Most == Largest;
  }
  if (IsTooLarge)
    return unknown(Fresh.Traits);
  uint32_t Id = numberOf(Key, Sums.size());
  if (Id == Sums.size())
    Sums.push_back(std::move(Fresh));
  return Term(Id);
}

Term Terms::intern(Atom Fresh) {
  if (Fresh.Range.Least == Fresh.Range.Most)
    return constant(Fresh.Range.Least);
  Fresh.Traits |= (*this)[Fresh.Left].Traits | (*this)[Fresh.Right].Traits |
                  (*this)[Fresh.Holds].Traits;
  AtomId Id = numberOf({OfAtom, int64_t(Fresh.Is), Fresh.IsTwin, Fresh.Traits,
                        Fresh.Number, int64_t(Fresh.Left), int64_t(Fresh.Right),
                        int64_t(Fresh.Holds)},
                       Atoms.size());
  if (Id == Atoms.size())
    Atoms.push_back(Fresh);
  return termOf(Id);
}

Test Terms::intern(TestNode Fresh) {
  Fresh.Traits = (*this)[Fresh.Value].Traits | (*this)[Fresh.Left].Traits |
                 (*this)[Fresh.Right].Traits;
  uint32_t Id = numberOf(
      {OfTest, int64_t(Fresh.Value), int64_t(Fresh.Left), int64_t(Fresh.Right)},
      Tests.size());
  if (Id == Tests.size())
    Tests.push_back(Fresh);
  return Test(2 * Id + 1);
}

std::optional<int64_t> Terms::constantOf(Term Id) const {
  const Sum &Whole = (*this)[Id];
  return Whole.Parts.empty() ? std::optional(Whole.Constant) : std::nullopt;
}

int64_t Terms::factorOf(Term Whole, Term Of) const {
  for (auto [Id, Factor] : (*this)[Whole].Parts)
    if ((*this)[Of].Parts.size() == 1 && (*this)[Of].Parts.front().first == Id)
      return Factor;
  return 0;
}

Term Terms::constant(int64_t Number) { return intern(Sum{Number}); }

Term Terms::variable(unsigned Traits, int64_t Number, Interval Range) {
  return intern(Atom{.Traits = Traits, .Number = Number, .Range = Range});
}

Term Terms::fresh(unsigned Traits, Interval Range) {
  return variable(Traits, --FreshOnes, Range);
}

Term Terms::unknown(unsigned From) {
  return fresh(From & PerThread ? OnOwnUnknown : OnSharedUnknown, AnyInt);
}

Term Terms::loaded(int64_t Memory, Term Place, Interval Range) {
  bool IsOwn = (*this)[Place].Traits & PerThread;
  return intern(Atom{.Is = Atom::Kind::Loaded,
                     .Traits = IsOwn ? OnData | OnOwnData : OnData,
                     .Number = Memory,
                     .Left = Place,
                     .Range = Range});
}

Term Terms::add(Term Left, Term Right, int64_t Factor) {
  if (Right == Term::Zero || !Factor)
    return Left;
  Sum Both = (*this)[Left];
  const Sum &Other = (*this)[Right];
  Both.Constant = multiplyAdd(Other.Constant, Factor, Both.Constant);
  for (auto [Id, Times] : Other.Parts) {
    auto *At = std::ranges::lower_bound(Both.Parts, Id, {}, &Sum::Part::first);
    if (At == Both.Parts.end() || At->first != Id)
      At = Both.Parts.insert(At, {Id, 0});
    At->second = multiplyAdd(Times, Factor, At->second);
    if (!At->second)
      Both.Parts.erase(At);
  }
  return intern(std::move(Both));
}

Term Terms::quotient(Term Left, int64_t Divisor) {
  // Whole multiples come out, and often leave a rest that is too small to
  // count.
  Sum Whole, Rest;
  Whole.Constant = llvm::divideFloorSigned((*this)[Left].Constant, Divisor);
  Rest.Constant = (*this)[Left].Constant - Whole.Constant * Divisor;
  for (auto [Id, Factor] : (*this)[Left].Parts)
    if (Factor % Divisor)
      Rest.Parts.emplace_back(Id, Factor);
    else
      Whole.Parts.emplace_back(Id, Factor / Divisor);
  Term Small = intern(std::move(Rest));
  auto [Least, Most] = (*this)[Small].Range;
  return add(intern(std::move(Whole)),
             intern(Atom{.Is = Atom::Kind::Quotient,
                         .Number = Divisor,
                         .Left = Small,
                         .Range = {llvm::divideFloorSigned(Least, Divisor),
                                   llvm::divideFloorSigned(Most, Divisor)}}));
}

Term Terms::remainder(Term Left, int64_t Divisor) {
  return add(Left, quotient(Left, Divisor), -Divisor);
}

Term Terms::choice(Test Holds, Term Then, Term Else) {
  if (Holds == Test::False || Holds == Test::True || Then == Else)
    return Holds == Test::True ? Then : Else;
  if (isNegated(Holds))
    return choice(!Holds, Else, Then);
  Interval First = (*this)[Then].Range, Second = (*this)[Else].Range;
  return intern(Atom{.Is = Atom::Kind::Choice,
                     .Left = Then,
                     .Right = Else,
                     .Holds = Holds,
                     .Range = {std::min(First.Least, Second.Least),
                               std::max(First.Most, Second.Most)}});
}

Term Terms::nonlinear(char Operator, Term Left, Term Right) {
  Interval Range = AnyInt;
  if ((*this)[Left].Range.Least >= 0 && (*this)[Right].Range.Least >= 0)
    Range.Least = 0;
  return intern(Atom{.Is = Atom::Kind::Nonlinear,
                     .Traits = IsNonlinear,
                     .Number = Operator,
                     .Left = Left,
                     .Right = Right,
                     .Range = Range});
}

Test Terms::notNegative(Term Value) {
  Sum Whole = (*this)[Value];
  if (Whole.Range.Least >= 0 || Whole.Range.Most < 0)
    return Whole.Range.Least >= 0 ? Test::True : Test::False;
  // A test and its negation share a node.
  if (Whole.Parts.front().second < 0)
    return !notNegative(add(constant(-1), Value, -1));
  // A choice between numbers is mostly a test that was kept in a variable.
  if (const Atom &Only = Atoms[Whole.Parts.front().first];
      Whole.Parts.size() == 1 && Only.Is == Atom::Kind::Choice &&
      constantOf(Only.Left) && constantOf(Only.Right))
    return *constantOf(Only.Left) > *constantOf(Only.Right) ? Only.Holds
                                                            : !Only.Holds;
  int64_t Common = 0;
  for (auto [Id, Factor] : Whole.Parts)
    Common = std::gcd(Common, Factor);
  for (auto &[Id, Factor] : Whole.Parts)
    Factor /= Common;
  Whole.Constant = llvm::divideFloorSigned(Whole.Constant, Common);
  return intern(TestNode{intern(std::move(Whole))});
}

Test Terms::atLeast(Term Left, Term Right) {
  return notNegative(add(Left, Right, -1));
}

Test Terms::equal(Term Left, Term Right) {
  Test NotLess = atLeast(Left, Right);
  return both(NotLess, atLeast(Right, Left));
}

Test Terms::both(Test Left, Test Right) {
  if (Left > Right)
    std::swap(Left, Right);
  if (Left == Test::False || Left == !Right)
    return Test::False;
  if (Left == Test::True || Left == Right)
    return Right;
  return intern(TestNode{{}, Left, Right});
}

Test Terms::all(std::initializer_list<Test> Each) {
  return std::accumulate(
      Each.begin(), Each.end(), Test::True,
      [&](Test Left, Test Right) { return both(Left, Right); });
}

Term Terms::twin(Term Own) {
  const Sum &Whole = (*this)[Own];
  if (!(Whole.Traits & PerThread))
    return Own;
  if (auto Known = TwinOfTerm.find(Own); Known != TwinOfTerm.end())
    return Known->second;
  Term Result = constant(Whole.Constant);
  for (auto [Id, Factor] : Whole.Parts) {
    Atom Other = Atoms[Id];
    if (Other.Traits & PerThread) {
      Other.IsTwin = true;
      Other.Left = twin(Other.Left);
      Other.Right = twin(Other.Right);
      Other.Holds = twin(Other.Holds);
    }
    Result = add(Result, intern(Other), Factor);
  }
  return TwinOfTerm[Own] = Result;
}

Test Terms::twin(Test Own) {
  const TestNode &Node = (*this)[Own];
  if (!(Node.Traits & PerThread))
    return Own;
  if (isNegated(Own))
    return !twin(!Own);
  if (auto Known = TwinOfTest.find(Own); Known != TwinOfTest.end())
    return Known->second;
  Test Left = twin(Node.Left);
  Test Result = Node.isComparison() ? notNegative(twin(Node.Value))
                                    : both(Left, twin(Node.Right));
  return TwinOfTest[Own] = Result;
}

} // namespace cudalint::kernels
