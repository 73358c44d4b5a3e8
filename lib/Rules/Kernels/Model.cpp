#include "Kernels/Model.h"
#include "cudalint/Source/Constants.h"

namespace cudalint::kernels {

/// As an argument, it is enough for two rounds of the widest block.
static constexpr int64_t LargeCount = 4096;

Model Model::with(AtomId Id, int64_t Number) const {
  Model Other(*All, Chosen);
  Other.Chosen[Id] = Number;
  return Other;
}

int64_t Model::compute(AtomId Id) {
  const Atom &Each = All->atom(Id);
  switch (Each.Is) {
  case Atom::Kind::Free:
    return Chosen.lookup_or(
        Id, std::clamp(Each.Traits & OnArgument ? LargeCount : 0,
                       Each.Range.Least, Each.Range.Most));
  case Atom::Kind::Loaded: {
    std::pair Place(Each.Number, (*this)(Each.Left));
    AtomId First = FirstLoads.try_emplace(Place, Id).first->second;
    int64_t Held = Chosen.lookup(First);
    if (Held != Chosen.lookup_or(Id, Held))
      Clash.emplace(Each.Left, All->atom(First).Left);
    return Held;
  }
  case Atom::Kind::Quotient:
    return llvm::divideFloorSigned((*this)(Each.Left), Each.Number);
  case Atom::Kind::Choice:
    return (*this)((*this)(Each.Holds) ? Each.Left : Each.Right);
  case Atom::Kind::Nonlinear:
    break;
  }
  std::string Operator(Each.Number == '<' || Each.Number == '>' ? 2 : 1,
                       char(Each.Number));
  syntax::Number Result =
      syntax::applyOperator(Operator, llvm::APSInt::get((*this)(Each.Left)),
                            llvm::APSInt::get((*this)(Each.Right)));
  bool Fits =
      Result && *Result >= Each.Range.Least && *Result <= Each.Range.Most;
  IsDefined &= Fits;
  return Fits ? Result->getSExtValue() : 0;
}

int64_t Model::valueOf(AtomId Id) {
  if (auto Known = Computed.find(Id); Known != Computed.end())
    return Known->second;
  int64_t Value = compute(Id);
  return Computed[Id] = Value;
}

int64_t Model::operator()(Term Value) {
  int64_t Total = (*All)[Value].Constant;
  for (auto [Id, Factor] : (*All)[Value].Parts)
    Total += Factor * valueOf(Id);
  return Total;
}

bool Model::operator()(Test Holds) {
  if (Terms::isNegated(Holds))
    return !(*this)(!Holds);
  if (Holds == Test::True)
    return true;
  if (auto Known = Outcomes.find(Holds); Known != Outcomes.end())
    return Known->second;
  const TestNode &Node = (*All)[Holds];
  bool Outcome = Node.isComparison()
                     ? (*this)(Node.Value) >= 0
                     : (*this)(Node.Left) && (*this)(Node.Right);
  return Outcomes[Holds] = Outcome;
}

} // namespace cudalint::kernels
