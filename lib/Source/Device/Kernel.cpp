#include "cudalint/Source/Kernel.h"

namespace cudalint {

using Value = Kernel::Value;
using Step = Kernel::Step;

bool hasAny(ArrayRef<Step> Steps, function_ref<bool(const Step &)> Is) {
  return llvm::any_of(Steps, [&](const Step &Each) {
    return Is(Each) || hasAny(Each.Body, Is) || hasAny(Each.Else, Is);
  });
}

Kernel::ValueId unconverted(const Kernel &Form, Kernel::ValueId Id) {
  for (;; Id = Form.Values[Id].Operands[0]) {
    const Value &Added = Form.Values[Form.Values[Id].Operands[1]];
    if (Form.Values[Id].Operator != "+" || Added.Is != Value::Kind::Constant ||
        Added.Number)
      return Id;
  }
}

uint64_t KernelLaunch::hash() const {
  uint64_t Hash = llvm::hash_value(SharedBytes);
  for (size_t Axis = 0; Axis < 3; ++Axis)
    Hash = llvm::hash_combine(Hash, Grid[Axis], Block[Axis], RoundedBy[Axis]);
  for (const auto &[Value, Most, Bytes, IsCount, CoversGrid, BlockAxis,
                    GridAxis, MayFitBlock] : Arguments)
    Hash = llvm::hash_combine(Hash, Value, Most, Bytes, BlockAxis, GridAxis,
                              MayFitBlock, llvm::hash_combine_range(IsCount),
                              llvm::hash_combine_range(CoversGrid));
  return Hash;
}

static void forEachStep(std::vector<Kernel::Step> &Steps,
                        function_ref<void(Kernel::Step &)> Visit) {
  for (Kernel::Step &Each : Steps) {
    Visit(Each);
    forEachStep(Each.Body, Visit);
    forEachStep(Each.Else, Visit);
  }
}

void Kernel::compact() {
  std::vector<bool> IsUsed(Values.size());
  std::vector<ValueId> Pending = {Unknown};
  forEachStep(Steps, [&](Step &Each) {
    Pending.insert(Pending.end(), {Each.Operand, Each.Stored});
  });
  while (!Pending.empty()) {
    ValueId Id = Pending.back();
    Pending.pop_back();
    if (!IsUsed[Id])
      llvm::append_range(Pending, Values[Id].Operands);
    IsUsed[Id] = true;
  }

  std::vector<ValueId> NewIds(Values.size());
  std::vector<Value> Kept;
  Kept.reserve(llvm::count(IsUsed, true));
  for (auto [Id, Each] : llvm::enumerate(Values))
    if (IsUsed[Id]) {
      NewIds[Id] = Kept.size();
      Kept.push_back(Each);
    }
  for (Value &Each : Kept)
    for (ValueId &Operand : Each.Operands)
      Operand = NewIds[Operand];
  Values = std::move(Kept);
  forEachStep(Steps, [&](Step &Each) {
    Each.Operand = NewIds[Each.Operand];
    Each.Stored = NewIds[Each.Stored];
    Each.Body.shrink_to_fit();
    Each.Else.shrink_to_fit();
  });
}

static std::string describe(const Kernel &Form, Kernel::ValueId Id,
                            SmallVector<Kernel::ValueId> Open = {},
                            unsigned Depth = 0) {
  const Value &Each = Form.Values[Id];
  auto Operand = [&](size_t Index) {
    return Depth > 8 ? "..."
                     : describe(Form, Each.Operands[Index], Open, Depth + 1);
  };
  std::string Number = std::to_string(Each.Number);
  auto OnAxis = [&](const std::string &Name) {
    return Name + "xyz"[Each.Number];
  };
  switch (Each.Is) {
  case Value::Kind::Unknown:
    return "?";
  case Value::Kind::Constant:
    return Number;
  case Value::Kind::ThreadIndex:
    return OnAxis("threadIdx.");
  case Value::Kind::BlockIndex:
    return OnAxis("blockIdx.");
  case Value::Kind::BlockSize:
    return OnAxis("blockDim.");
  case Value::Kind::GridSize:
    return OnAxis("gridDim.");
  case Value::Kind::Parameter:
    return "parameter" + Number;
  case Value::Kind::Symbol:
    return "symbol" + Number;
  case Value::Kind::Carried:
    // What comes next is spelt in terms of the variable itself.
    if (llvm::is_contained(Open, Id))
      return "it";
    Open.push_back(Id);
    return "{" + Operand(0) + ", " + Operand(1) + "}";
  case Value::Kind::Final:
    return "final" + Operand(0);
  case Value::Kind::Loaded:
    return "loaded";
  case Value::Kind::Operation:
    if (Each.Operator == "+" && Operand(1) == "0")
      return Operand(0);
    return "(" + Operand(0) + " " + Each.Operator.str() + " " + Operand(1) +
           ")";
  case Value::Kind::Choice:
    return "(" + Operand(0) + " ? " + Operand(1) + " : " + Operand(2) + ")";
  case Value::Kind::Derived:
    return "f(" + Operand(0) + ", " + Operand(1) + ")";
  case Value::Kind::Address:
    return Form.Memories[Each.Number].Name + "[" + Operand(0) + "]";
  }
  llvm_unreachable("unknown value");
}

static void print(const Kernel &Form, ArrayRef<Step> Steps, unsigned Indent,
                  raw_ostream &Out) {
  static constexpr StringRef Words[] = {
      "read", "write", "element", "barrier", "call",  "object",   "asm",
      "if",   "loop",  "helper",  "return",  "break", "continue", "unknown"};
  for (const Step &Each : Steps) {
    Out.indent(Indent) << Words[size_t(Each.Does)];
    if (Each.Does <= Step::Kind::Element || Each.Does == Step::Kind::Branch ||
        Each.Does == Step::Kind::Loop)
      Out << ' ' << describe(Form, Each.Operand);
    if (!Each.Name.empty())
      Out << ' ' << Each.Name;
    for (const std::string &Type : Each.Types)
      Out << ' ' << Type;
    for (const PtxInstruction &Instruction : Each.Instructions)
      Out << ' ' << Instruction.Opcode;
    Out << '\n';
    print(Form, Each.Body, Indent + 2, Out);
    if (!Each.Else.empty())
      Out.indent(Indent) << "else\n";
    print(Form, Each.Else, Indent + 2, Out);
  }
}

void Kernel::print(raw_ostream &Out) const {
  cudalint::print(*this, Steps, 0, Out);
}

} // namespace cudalint
