#include "Kernels/Scenario.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/Architecture.h"

namespace cudalint::kernels {

using Value = Kernel::Value;
using ValueId = Kernel::ValueId;
using Step = Kernel::Step;

static constexpr size_t MaxSpecialCases = 3;

void Leaning::add(Leaning Other) {
  ThreadAxes |= Other.ThreadAxes;
  BlockAxes |= Other.BlockAxes;
  OnUnshown |= Other.OnUnshown;
  OnUnshownScale |= Other.OnUnshownScale;
  OnLoop |= Other.OnLoop;
  OnSupposedShape |= Other.OnSupposedShape;
  OnTemplateValue |= Other.OnTemplateValue;
  OnFitted |= Other.OnFitted;
}

Scenarios::Scenarios(const Kernel &Form, const KernelLaunch &Launch,
                     bool SeesGlobal)
    : Form(Form), Launch(Launch), SeesGlobal(SeesGlobal),
      Leanings(Form.Values.size()), Needs(Form.Values.size()) {
  // The second time, what a loop carries is seen from its start.
  findLeanings();
  findLeanings();
  findNeeds(Form.Steps);
}

static KernelLaunch::Argument argumentFor(const Value &Parameter,
                                          const Scenarios &In) {
  if (Parameter.Is == Value::Kind::Parameter && Parameter.Bits &&
      In.Launch.Arguments.size() == In.Form.Parameters.size())
    for (auto [Own, Given] : llvm::zip(In.Form.Parameters, In.Launch.Arguments))
      if (Own.Is == Kernel::Parameter::Kind::Integer &&
          Own.Number == Parameter.Number)
        return Given;
  return {};
}

KernelLaunch::Size Scenarios::shown(const Value &Parameter) const {
  return argumentFor(Parameter, *this).Value;
}

int64_t Scenarios::limited(const Value &Given, int64_t Number) const {
  return std::min(Number, argumentFor(Given, *this).Most.value_or(Number));
}

void Scenarios::findLeanings() {
  for (auto [Each, Own] : llvm::zip(Form.Values, Leanings)) {
    for (ValueId Operand : Each.Operands)
      Own.add(Leanings[Operand]);
    switch (Each.Is) {
    case Value::Kind::ThreadIndex:
      Own.ThreadAxes = 1 << Each.Number;
      break;
    case Value::Kind::BlockIndex:
      Own.BlockAxes = 1 << Each.Number;
      break;
    case Value::Kind::BlockSize:
      Own.OnSupposedShape = !Launch.Block[Each.Number];
      break;
    case Value::Kind::GridSize:
      Own.OnUnshown = !Launch.Grid[Each.Number];
      break;
    case Value::Kind::Parameter:
      Own.OnUnshown = !shown(Each);
      Own.OnFitted = argumentFor(Each, *this).MayFitBlock;
      break;
    case Value::Kind::Loaded:
      // Where data lies says nothing of its size.
      Own.BlockAxes = 0;
      Own.OnUnshown = true;
      break;
    case Value::Kind::Symbol:
      Own.OnUnshown = true;
      Own.OnTemplateValue = Each.Number != Kernel::SizeOfType;
      break;
    default:
      Own.OnLoop |= Each.Is == Value::Kind::Carried;
      Own.OnUnshownScale |= isOneOf(Each.Operator, {"/", "%", "<<", ">>"}) &&
                            Leanings[Each.Operands[1]].OnUnshown;
    }
  }
}

void Scenarios::need(ValueId Root, bool All) {
  SmallVector<std::pair<ValueId, bool>> Pending = {{Root, All}};
  while (!Pending.empty()) {
    auto [Id, IsAll] = Pending.pop_back_val();
    const Value &Each = Form.Values[Id];
    Need Wanted = IsAll ? Need::All : Need::Linear;
    if (Needs[Id] >= Wanted || Each.Is == Value::Kind::Loaded ||
        Each.Is == Value::Kind::Derived)
      continue;
    Needs[Id] = Wanted;
    std::array<bool, 3> IsNumber = {IsAll, IsAll, IsAll};
    if (Each.Is == Value::Kind::Choice)
      IsNumber[0] = false;
    if (Each.Is == Value::Kind::Final)
      IsNumber[2] = IsAll;
    auto Varies = [&](Leaning Side) {
      return Side.ThreadAxes || Side.BlockAxes || Side.OnLoop;
    };
    Leaning Left = Leanings[Each.Operands[0]],
            Right = Leanings[Each.Operands[1]];
    if (isOneOf(Each.Operator, {"<<", ">>"}))
      Shifts.insert(unconverted(Form, Each.Operands[1]));
    if (isOneOf(Each.Operator, {"/", "%", "<<", ">>"}))
      IsNumber[1] = true;
    else if (isOneOf(Each.Operator, {"*", "&", "|", "^"}) && Each.Bits > 1 &&
             (Varies(Left) || Left.OnUnshown) &&
             (Varies(Right) || Right.OnUnshown))
      IsNumber[Right.ThreadAxes || (Varies(Right) && !Varies(Left)) ? 0 : 1] =
          true;
    for (auto [Operand, Flag] : llvm::zip(Each.Operands, IsNumber))
      Pending.emplace_back(Operand, Flag);
  }
}

void Scenarios::findNeeds(ArrayRef<Step> Steps) {
  for (const Step &Each : Steps) {
    const Value &Operand = Form.Values[Each.Operand];
    bool IsGlobal =
        Operand.Is == Value::Kind::Address &&
        Form.Memories[Operand.Number].Is != Kernel::Memory::Space::Shared;
    if ((Each.Does == Step::Kind::Branch &&
         !Leanings[Each.Operand].picksBlocks()) ||
        Each.Does == Step::Kind::Loop || (IsGlobal && SeesGlobal))
      need(Each.Operand, false);
    else if (Operand.Is == Value::Kind::Address && !IsGlobal)
      need(Each.Operand, true);
    findNeeds(Each.Body);
    findNeeds(Each.Else);
  }
}

/// The bytes that the offset moves by with the thread's index on this axis, if
/// it is no more than that product.
static int64_t strideOf(const Kernel &Form, ValueId Offset, int64_t Axis) {
  const Value &Scaled = Form.Values[unconverted(Form, Offset)];
  const Value &Index = Form.Values[unconverted(Form, Scaled.Operands[0])],
              &By = Form.Values[Scaled.Operands[1]];
  return Scaled.Operator == "*" && Index.Is == Value::Kind::ThreadIndex &&
                 Index.Number == Axis && By.Is == Value::Kind::Constant
             ? By.Number
             : 0;
}

/// The block that some shared array has an element for each thread of: one that
/// is written only as `a[threadIdx.x]`, or only as
/// `a[threadIdx.y][threadIdx.x]`.
static std::optional<Shape> shapeOfArrays(const Kernel &Form) {
  std::map<int64_t, std::optional<Shape>> OfMemory;
  hasAny(Form.Steps, [&](const Step &Each) {
    const Value &Place = Form.Values[Each.Operand];
    if (Each.Does != Step::Kind::Write || Place.Is != Value::Kind::Address ||
        Form.Memories[Place.Number].Is != Kernel::Memory::Space::Shared)
      return false;
    int64_t Size = int64_t(Form.Memories[Place.Number].Size.value_or(0));
    const Value &Offset = Form.Values[Place.Operands[0]];
    int64_t Alone = strideOf(Form, Place.Operands[0], 0);
    int64_t Row =
        Offset.Operator == "+" ? strideOf(Form, Offset.Operands[0], 1) : 0;
    int64_t Column = strideOf(Form, Offset.Operands[1], 0);
    std::optional<Shape> Own;
    // A row may have an element of padding.
    if (Size && Alone > 0)
      Own = Shape{Size / Alone, 1, 1};
    else if (Size && Row > 0 && Column > 0)
      Own = Shape{Row / Column & ~1, Size / Row, 1};
    if (auto [Known, IsNew] = OfMemory.try_emplace(Place.Number, Own);
        Known->second != Own)
      Known->second.reset();
    return false;
  });
  std::optional<Shape> Smallest;
  for (const auto &[Memory, Each] : OfMemory)
    // An array for the largest block there is fits any.
    if (Each && (*Each)[0] >= 8 && (*Each)[1] >= 1 &&
        (*Each)[0] < MaxBlockThreads &&
        (*Each)[0] * (*Each)[1] <= MaxBlockThreads &&
        (*Each)[0] * (*Each)[1] > WarpSize)
      Smallest = std::min(*Each, Smallest.value_or(*Each));
  return Smallest;
}

bool Scenarios::testsRowAgainstTemplate() const {
  return !Launch.Block[1] && hasAny(Form.Steps, [&](const Step &Each) {
    Leaning Test = Leanings[Each.Operand];
    return (Each.Does == Step::Kind::Branch || Each.Does == Step::Kind::Loop) &&
           Test.OnTemplateValue && (Test.ThreadAxes & 1 << 1);
  });
}

Shape Scenarios::shape(bool IsGenerous) const {
  // A kernel that singles out the first 64 threads is meant for more, and one
  // that numbers its warps for several.
  Shape Least = {};
  for (const Value &Each : Form.Values) {
    const Value &Left = Form.Values[unconverted(Form, Each.Operands[0])];
    const Value &Right = Form.Values[Each.Operands[1]];
    if (Each.Is == Value::Kind::ThreadIndex)
      Least[Each.Number] = std::max<int64_t>(Least[Each.Number], 1);
    if (Left.Is != Value::Kind::ThreadIndex ||
        Right.Is != Value::Kind::Constant || Right.Number < 0 ||
        Right.Number >= MaxBlockThreads)
      continue;
    int64_t Passed =
        isOneOf(Each.Operator, {"<", ">=", "==", "<=", ">"}) ? Right.Number
        : Each.Operator == "/" && Right.Number <= WarpSize   ? Right.Number
        : Each.Operator == ">>" && Right.Number <= 5         ? 1 << Right.Number
        : Each.Operator == "%" && Right.Number <= WarpSize   ? Right.Number - 1
        : Each.Operator == "&" && Right.Number < WarpSize    ? Right.Number
                                                             : 0;
    Least[Left.Number] = std::max<int64_t>(
        Least[Left.Number],
        int64_t(llvm::NextPowerOf2(std::max<int64_t>(Passed, 0))));
  }
  if (std::optional<Shape> Fitting =
          Launch.Block[0] ? std::nullopt : shapeOfArrays(Form);
      Fitting && !Least[2] &&
      ((*Fitting)[1] > 1
           ? Least[1] && Launch.Block[1] != 1
           : (*Fitting)[0] *
                     Launch.Block[1].value_or(Least[1] ? MaxBlockThreads : 1) <=
                 MaxBlockThreads))
    return {(*Fitting)[0], Launch.Block[1].value_or((*Fitting)[1]),
            Launch.Block[2].value_or(1)};
  // A helper that numbers the threads by all three indices serves any shape.
  auto ScalesLayer = [&](const Value &Each) {
    Leaning Left = Leanings[Each.Operands[0]],
            Right = Leanings[Each.Operands[1]];
    constexpr unsigned Layers = 1 << 2;
    return Each.Operator == "*" &&
           ((Left.ThreadAxes & Layers && Right.OnSupposedShape) ||
            (Right.ThreadAxes & Layers && Left.OnSupposedShape));
  };
  bool IsFlat = !Least[1] || Launch.Block[1] == 1 ||
                (!IsGenerous && llvm::any_of(Form.Values, ScalesLayer));
  Shape Block = IsFlat       ? Shape{IsGenerous ? 256 : 8, 1, 1}
                : IsGenerous ? Shape{32, 4, Least[2] ? 2 : 1}
                             : Shape{4, 4, 1};
  for (size_t Axis = 0; Axis < 3; ++Axis)
    Block[Axis] =
        Launch.Block[Axis].value_or(!Least[Axis] ? 1
                                    : !IsGenerous && Least[1] && Least[Axis] > 2
                                        ? Least[Axis]
                                        : std::max(Block[Axis], Least[Axis]));
  for (size_t Axis : {2, 1, 0})
    while (Block[0] * Block[1] * Block[2] > MaxBlockThreads &&
           !Launch.Block[Axis] && Block[Axis] > 1)
      Block[Axis] /= 2;
  return Block;
}

Scenario Scenarios::make(bool IsGenerous) const {
  // No sum of a few of these is another.
  static constexpr int64_t Primes[] = {37, 41, 43, 47, 53, 59,
                                       61, 67, 71, 73, 79, 83};
  Scenario Made{shape(IsGenerous), SeesGlobal};
  auto BlocksAlong = [&](size_t Axis) { return Launch.Grid[Axis].value_or(2); };
  size_t Count = 0;
  for (auto [Id, Each] : llvm::enumerate(Form.Values)) {
    bool IsNeeded = Needs[Id] == Need::All;
    KernelLaunch::Size Number;
    if (KernelLaunch::Size Axis = argumentFor(Each, *this).BlockAxis)
      Number = Made.Block[*Axis];
    else if (KernelLaunch::Size Along = argumentFor(Each, *this).GridAxis)
      Number = BlocksAlong(*Along);
    else if (Each.Is == Value::Kind::Parameter)
      Number = shown(Each);
    else if (Each.Is == Value::Kind::GridSize)
      Number = BlocksAlong(Each.Number);
    else if (Each.Is == Value::Kind::BlockIndex && IsNeeded)
      Number = 0;
    else if (Each.Is == Value::Kind::Symbol &&
             Each.Number == Kernel::SizeOfType)
      Number = 4;
    if (!Number && IsNeeded && Each.Bits > 1 &&
        (Each.Is == Value::Kind::Parameter || Each.Is == Value::Kind::Symbol))
      Number = Shifts.contains(Id) ? llvm::Log2_64(Made.threads()) + 2
               : IsGenerous ? WarpSize * Primes[Count++ % std::size(Primes)]
                            : std::max(Made.threads(), 2 * WarpSize) *
                                  (Each.Is == Value::Kind::Symbol ? 1 : 4);
    if (Number)
      Made.Numbers[Id] = limited(Each, *Number);
  }
  return Made;
}

std::vector<Scenario> Scenarios::specialCases() const {
  std::vector<Scenario> Found;
  for (const Value &Each : Form.Values) {
    ValueId Tested = unconverted(Form, Each.Operands[0]);
    const Value &Right = Form.Values[Each.Operands[1]];
    if (Each.Operator != "==" ||
        Form.Values[Tested].Is != Value::Kind::Symbol ||
        Needs[Tested] != Need::All || Right.Is != Value::Kind::Constant ||
        Found.size() == MaxSpecialCases)
      continue;
    Scenario Special = generous();
    Special.Numbers[Tested] = Right.Number;
    if (!llvm::is_contained(Found, Special))
      Found.push_back(std::move(Special));
  }
  return Found;
}

} // namespace cudalint::kernels
