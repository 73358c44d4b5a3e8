#include "Analysis/Arguments.h"
#include "Analysis/ByteSizes.h"
#include "Analysis/Integers.h"
#include "Fixes/SourceEdits.h"
#include "SourceRule.h"
#include "cudalint/Core/Strings.h"
#include "llvm/ADT/BitVector.h"
#include <cmath>

namespace cudalint {

using namespace syntax;

/// That are followed from a pointer back to its buffer.
static constexpr unsigned MaxOffsets = 10;

static bool hasSizeof(const Node *Value) {
  const Binary *Joined = asOperation(Value, {"*", "/", "+", "-"});
  return Joined ? hasSizeof(Joined->Left) || hasSizeof(Joined->Right)
                : isSizeof(Value);
}

/// The sum or the product that \p Term is part of, or else itself.
static const Node *wholeSum(const Node *Term) {
  while (asOperation(Term->Parent, {"+", "-", "*"}))
    Term = Term->Parent;
  return Term;
}

/// Whether it is between a launch's chevrons, and does not just size the grid.
static bool isInConfiguration(const Node &Value) {
  const auto *Launch = enclosing<Chevrons>(Value);
  return Launch && Launch->Configuration->contains(Value) &&
         Launch->Configuration->size() &&
         !(*Launch->Configuration)[0]->contains(Value);
}

static bool isByteSize(const Node &Value) {
  const Invocation *Call = callTaking(Value);
  return Call && llvm::any_of(ByteFunctions, [&](const ByteFunction &Each) {
           return Each.Name == Call->foreignName() &&
                  Each.sizePosition() == positionOf(Value);
         });
}

namespace {

class OverflowChecker {
public:
  OverflowChecker(Code &In, const Routine &Function, Integers &Numbers,
                  std::vector<Finding> &Found)
      : In(In), Empty(In.frame()), Function(Function), Numbers(Numbers),
        Found(Found) {}

  void run() {
    walk(Function.body(), [&](const Node &Each) {
      const auto *Object = as<Variable>(&Each);
      // The compiler rejects a constant that overflows.
      if (Object && Object->has(Constexpr))
        return false;
      if (Object)
        checkNarrowing(*Object);
      else if (const Binary *Product = asOperation(&Each, {"*"}))
        checkProduct(*Product);
      return !isSizeof(&Each);
    });
  }

private:
  bool isWide(const Node *Value) {
    return Numbers.widthOf(Value) == Width::Wide;
  }

  bool anyMention(const Variable &Object,
                  function_ref<bool(const Node &)> Matches) const {
    return llvm::any_of(mentionsOf(Object, Empty),
                        [&](const Name *Each) { return Matches(*Each); });
  }

  /// The sizes of a block and of its shared memory are far below the limit.
  bool configuresLaunch(const Node &Value) const {
    if (const auto *Holder = as<Variable>(wholeSum(&Value)->Parent))
      return configuresLaunch(*Holder);
    return isInConfiguration(Value);
  }

  bool configuresLaunch(const Variable &Holder) const {
    return anyMention(Holder, isInConfiguration);
  }

  bool isWideArgument(const Node &Value) {
    if (!as<List>(Value.Parent))
      return false;
    if (isByteSize(Value))
      return true;
    const Invocation *Call = callTaking(Value);
    const auto *Made = as<Variable>(Value.Parent->Parent);
    if (positionOf(Value) == 0 && !as<List>(Value.Parent)->IsBraced) {
      const auto *Method = Call ? as<Member>(Call->Callee) : nullptr;
      Type Container =
          Made ? typeOf(*Made, Empty)
          : Method && isOneOf(Method->Field->Spelling, {"resize", "reserve"})
              ? typeOf(Method->Object, Empty)
              : Type();
      if (Container.Foreign && Container.Spelling.ends_with("vector"))
        return true;
    }
    SmallVector<const Variable *, 1> Takers = parametersTaking(Value, Empty);
    if (Takers.empty() && Call) {
      // `std::function<char *(size_t)>`
      Type Called = typeOf(Call->Callee, Empty);
      const WrittenType *Signature = Called.Arguments.size() == 1
                                         ? Called.Arguments.front().Of.Callable
                                         : Called.Callable;
      if (Signature && positionOf(Value) < Signature->Parameters.size())
        Takers = {Signature->Parameters[positionOf(Value)]};
    }
    return !Takers.empty() && llvm::all_of(Takers, [&](const Variable *Each) {
      return Numbers.widthOf(*Each) == Width::Wide;
    });
  }

  std::string nameOf(const WrittenType &Written) const {
    return Written.Named                      ? In.textOf(*Written.Named)
           : Written.Builtin.contains("long") ? Written.Builtin.str()
                                              : "size_t";
  }

  std::string signedType() const {
    auto Declares = [&](const ForeignInclude &Each) {
      return Each.Position <= Function.At &&
             isOneOf(Each.Where.text(), {"cstdint", "stdint.h"});
    };
    return In.tokens().mentions("int64_t", {0, Function.Definition.End}) ||
                   llvm::any_of(In.directives().Includes, Declares)
               ? "int64_t"
               : "long long";
  }

  /// The 64-bit type that \p Value is converted to at once; empty if none.
  std::string widenedTo(const Node &Value) {
    const Node *Above = Value.Parent;
    if (const auto *Holder = as<Variable>(Above))
      return Numbers.widthOf(*Holder) == Width::Wide ? nameOf(Holder->Type)
                                                     : "";
    if (const auto *Converted = as<Cast>(Above))
      return isWide(Above) ? nameOf(Converted->Target->Type) : "";
    if (const Binary *Joined =
            asOperation(Above, {"+", "-", "*", "=", "+=", "-="})) {
      const Node *Other = otherOperand(*Joined, &Value);
      if (!isWide(Other))
        return "";
      return typeOf(Other, Empty).Spelling.starts_with("long") ? signedType()
                                                               : "size_t";
    }
    if (as<Jump>(Above)) {
      const WrittenType &Result = enclosing<Routine>(Value)->Result;
      return Integers::widthOf(resolve(Result, Empty)) == Width::Wide
                 ? nameOf(Result)
                 : "";
    }
    if (as<TypeId>(Above) && as<New>(Above->Parent))
      return "size_t";
    if (const Invocation *Call = callTaking(Value);
        Call && as<Name>(Call->Callee) &&
        Integers::widthOf(typeNamed(*Call->name(), Empty)) == Width::Wide)
      return In.textOf(*Call->Callee);
    return isWideArgument(Value) ? "size_t" : "";
  }

  /// Whether it moves a pointer that a kernel was given.
  bool isKernelOffset(const Node &Value) const {
    const Node *Base = nullptr;
    if (const auto *Element = as<Subscript>(Value.Parent))
      Base = Element->Index == &Value ? Element->Object : nullptr;
    else if (const Binary *Sum = asOperation(Value.Parent, {"+", "+="}))
      Base = otherOperand(*Sum, &Value);
    Base = originalOf({Base, Empty}).Expression;
    for (unsigned Step = 0; Step < MaxOffsets && asOperation(Base, {"+"});
         ++Step)
      Base = originalOf({as<Binary>(Base)->Left, Empty}).Expression;
    const Variable *Pointer = variableOf(Base, Empty);
    return Pointer && Pointer->Use == Variable::Role::Parameter &&
           Pointer->Type.Pointers;
  }

  bool mayOverflow(const Growth &Size) const {
    constexpr double Mega = 1e6, Limit = 1LL << 32;
    // Other large factors are those of hashes, which are meant to wrap.
    bool IsUnit =
        std::fmod(Size.Scale, 1024) == 0 || std::fmod(Size.Scale, 1000) == 0;
    if (Size.Unlimited != 1)
      return Size.Unlimited > 1 || (IsUnit && Size.Scale >= Limit);
    // A kernel that strides over its grid is launched with a small one.
    return Size.has(Growth::AlongX)
               ? Size.Scale > 1 &&
                     !In.tokens().mentions("gridDim", Function.Definition)
               : IsUnit && Size.Scale >= Mega;
  }

  static bool outgrowsGrid(const Growth &Size) {
    return Size.Unlimited > 1 &&
           (Size.has(Growth::FromGrid | Growth::Narrowed) ||
            Size.has(Growth::Loaded));
  }

  /// The innermost products within a sum for which \p IsLarge holds.
  void findLarge(const Node *Value, function_ref<bool(const Growth &)> IsLarge,
                 llvm::SmallVectorImpl<const Binary *> &Large) {
    const Binary *Joined = asOperation(Value, {"+", "-", "*"});
    if (!Joined)
      return;
    size_t Before = Large.size();
    findLarge(Joined->Left, IsLarge, Large);
    findLarge(Joined->Right, IsLarge, Large);
    if (Large.size() == Before && Joined->Operator == "*" &&
        IsLarge(Numbers.growthOf(Joined)))
      Large.push_back(Joined);
  }

  bool addCast(const Binary &Product, const std::string &Wide,
               std::vector<Edit> &Edits) const {
    const Node *First = Product.Left;
    while (asOperation(First, {"*"}) && !First->IsParenthesized)
      First = as<Binary>(First)->Left;
    Span Where = typedSpan(In, *First);
    if (!Where || !typedSpan(In, Product) || typedSpan(In, Product) == Where)
      return false;
    bool HasParentheses =
        First->IsParenthesized && Where.text().starts_with("(");
    std::string Operand =
        HasParentheses ? Where.text().str() : ("(" + Where.text() + ")").str();
    // A C file may include any header.
    bool IsCxx =
        In.flags().Lang != Language::C && !Where.File->path().ends_with(".h");
    Edits.push_back(
        {Where, IsCxx
                    ? "static_cast<" + Wide + ">" + Operand
                    : "(" + Wide + ")" +
                          (as<Binary>(First) ? Operand : Where.text().str())});
    return true;
  }

  bool addRetyping(const Variable &Object, const std::string &Wide,
                   std::vector<Edit> &Edits) const {
    const auto *Whole = as<Declaration>(Object.Parent);
    if (!Whole || Whole->Declared.size() != 1)
      return false;
    Node Written;
    Written.Tokens = {Whole->Tokens.Begin, Object.At};
    while (In.tokens()[Written.Tokens.Begin].isAny({"const", "static"}))
      ++Written.Tokens.Begin;
    if (In.tokens()[Written.Tokens.End - 1].is("const"))
      --Written.Tokens.End;
    Span Where = typedSpan(In, Written);
    if (Where)
      Edits.push_back({Where, Wide});
    return bool(Where);
  }

  void checkProduct(const Binary &Product) {
    if (Product.At < CheckedUpTo || Numbers.widthOf(&Product) != Width::Narrow)
      return;
    const Node *Whole = &Product;
    while (const Binary *Joined = asOperation(Whole->Parent, {"+", "-", "*"})) {
      if (Numbers.widthOf(otherOperand(*Joined, Whole)) != Width::Narrow)
        break;
      Whole = Joined;
    }
    CheckedUpTo = Whole->Tokens.End;

    SmallVector<const Binary *> Large;
    std::string Wide = widenedTo(*Whole), Consequence;
    const Variable *Holder = nullptr;
    if (!Wide.empty()) {
      findLarge(
          Whole, [&](const Growth &Size) { return mayOverflow(Size); }, Large);
      Consequence = " is computed in 32 bits and widened only afterwards, so a "
                    "large value has already wrapped";
    } else if (isInDeviceCode(Product)) {
      Holder = as<Variable>(Whole->Parent);
      if (Holder ? anyMention(*Holder,
                              [&](const Node &Each) {
                                return isKernelOffset(Each) ||
                                       isKernelOffset(*wholeSum(&Each));
                              })
                 : isKernelOffset(*Whole))
        findLarge(Whole, outgrowsGrid, Large);
      Consequence =
          " is an offset computed in 32 bits, so in a buffer of over 2^31 "
          "elements it wraps and the kernel makes an illegal memory access";
    }
    if (Large.empty() || configuresLaunch(*Whole))
      return;
    if (Wide.empty())
      Wide = signedType();
    Fix Remedy{false, "multiply as " + Wide, {}};
    bool IsFixed = llvm::all_of(Large,
                                [&](const Binary *Each) {
                                  return addCast(*Each, Wide, Remedy.Edits);
                                }) &&
                   (!Holder || Holder->Type.isAuto() ||
                    addRetyping(*Holder, Wide, Remedy.Edits));
    Found.push_back({In.place(Large.front()->Tokens.Begin),
                     quote(In, *Large.front()) + Consequence +
                         "; cast its first factor to " + Wide,
                     {},
                     IsFixed ? std::optional(Remedy) : std::nullopt});
  }

  /// Whether it is bytes that were counted in 64 bits, or are made from such.
  bool isWideBytes(const Node *Value) {
    const Binary *Scaled = asOperation(Value, {"*", "/"});
    if (!Scaled || !hasSizeof(Value))
      return false;
    return llvm::any_of(Scaled->Children, [&](const Node *Each) {
      return hasSizeof(Each) ? isWideBytes(Each)
                             : isWide(Each) && Numbers.growthOf(Each).Unlimited;
    });
  }

  void checkNarrowing(const Variable &Object) {
    const Node *Value = Object.Initializer;
    const auto *Call = as<Invocation>(Value);
    if (Object.Use != Variable::Role::Local || Object.IsElement ||
        !(Call || asOperation(Value, {"*", "/", "+"})) ||
        Numbers.widthOf(Object) != Width::Narrow || !isWide(Value) ||
        sizeOf(typeOf(Object, Empty)) != 4)
      return;
    Growth Size = Numbers.growthOf(Value);
    bool IsSize =
        hasSizeof(Value) || (Call && !calleesOf(*Call, Empty).empty());
    auto IsWidened = [&](const Node &Each) { return isWideArgument(Each); };
    if (!Size.Unlimited ||
        !(Size.Unlimited > 1 || isWideBytes(Value) ||
          (IsSize && anyMention(Object, IsWidened))) ||
        configuresLaunch(Object))
      return;
    std::string Wide =
        IsSize && !asOperation(Value, {"/"}) ? "size_t" : signedType();
    Fix Remedy{false, "declare it as " + Wide, {}};
    Found.push_back(
        {In.place(Object),
         "'" + Object.Spelling.str() + "' keeps the 64-bit value of " +
             quote(In, *Value) +
             " in 32 bits, so a large one is cut short; declare it as " + Wide,
         {},
         addRetyping(Object, Wide, Remedy.Edits) ? std::optional(Remedy)
                                                 : std::nullopt});
  }

  Code &In;
  const Frame &Empty;
  const Routine &Function;
  Integers &Numbers;
  std::vector<Finding> &Found;
  /// The end of the last sum that was checked, with all its products.
  uint32_t CheckedUpTo = 0;
};

} // namespace

/// Other code that a CUDA project holds is for other linters.
static bool isCudaCode(const Code &In, const Routine &Function) {
  Span Where = In.place(Function);
  return Where && (Where.File->path().ends_with(".cu") ||
                   Where.File->path().ends_with(".cuh") ||
                   Function.has(Device | Global) ||
                   llvm::any_of(In.tokens().slice(Function.Definition),
                                [](const Token &Each) {
                                  return Each.Text.starts_with("cuda");
                                }));
}

static std::vector<Finding> read(Code &In) {
  // Only a function with one of these words is parsed for this rule.
  llvm::BitVector IsSign(In.tokens().size());
  for (StringRef Word :
       {"blockIdx", "sizeof", "size_t", "int64_t", "uint64_t", "ptrdiff_t",
        "long", "vector", "device_vector", "Tensor", "resize", "new"})
    for (uint32_t At : In.tokens().find(Word))
      IsSign.set(At);
  std::vector<Finding> Found;
  Integers Numbers(In);
  for (size_t Index = 0; Index < In.tree().functions().size(); ++Index) {
    const Routine &Each = *In.tree().functions()[Index];
    if (!Each.has(Constexpr) &&
        IsSign.find_first_in(Each.Tokens.Begin, Each.Definition.End) >= 0 &&
        isCudaCode(In, Each))
      OverflowChecker(In, Each, Numbers, Found).run();
  }
  return Found;
}

const RuleSteps IndexOverflow = Reporting<read>;

} // namespace cudalint
