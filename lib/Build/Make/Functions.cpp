// The functions that steer evaluation or look at its state.

#include "Functions.h"
#include "Evaluator.h"
#include "cudalint/Core/Paths.h"

namespace cudalint::make {

static constexpr unsigned Unlimited = ~0U;

static Text argument(const Call &Given, size_t Index) {
  ArrayRef<Expr> All = Given.Syntax.Arguments;
  return Index < All.size() ? Given.Make.expand(All[Index]) : Text();
}

static Text runIf(const Call &Given) {
  const Expr &Test = Given.Syntax.Arguments[0];
  auto Fails = [&](size_t Index) {
    return Index < Given.Syntax.Arguments.size() &&
           Given.Syntax.Arguments[Index].Raw.str().contains("$(error ");
  };
  bool Holds = Given.Make.isNonEmpty(Given.Make.expandTest(Test), !Fails(1),
                                     Given.Syntax.Where);
  // `$(if $(X),$(X),default)` leaves the choice to the user.
  Text Result = argument(Given, Holds ? 1 : 2);
  if (!Holds && !Test.isLiteral() &&
      Test.Raw.str().trim() == Given.Syntax.Arguments[1].Raw.str().trim())
    Result.mark(Text::Overridable);
  return Result;
}

static Text runOr(const Call &Given) {
  for (const Expr &Test : Given.Syntax.Arguments) {
    Text Value = Given.Make.expandTest(Test);
    if (Given.Make.isNonEmpty(Value, /*Likely=*/true, Given.Syntax.Where))
      return Value;
  }
  return {};
}

static Text runAnd(const Call &Given) {
  Text Value;
  for (const Expr &Test : Given.Syntax.Arguments) {
    Value = Given.Make.expandTest(Test);
    if (!Given.Make.isNonEmpty(Value, /*Likely=*/true, Given.Syntax.Where))
      return {};
  }
  return Value;
}

static Text intcmp(const Call &Given) {
  Text Operands[] = {argument(Given, 0), argument(Given, 1)};
  int64_t Left = 0, Right = 0;
  if (Operands[0].str().trim().getAsInteger(10, Left) ||
      Operands[1].str().trim().getAsInteger(10, Right))
    return Call{Given.Make, Given.Syntax, Operands}.unknown();
  size_t Count = Given.Syntax.Arguments.size();
  if (Count == 2)
    return Left == Right ? Operands[0].trim() : Text();
  if (Left < Right)
    return argument(Given, 2);
  return argument(Given, Left > Right && Count == 5 ? 4 : 3);
}

static Text runForeach(const Call &Given) {
  std::string Name = argument(Given, 0).str().trim().str();
  Text Result;
  bool IsFirst = true;
  for (Text &Word : argument(Given, 1).words()) {
    if (Result.size() > MaxValueSize || !Given.Make.context().spend(1))
      break;
    if (!std::exchange(IsFirst, false))
      Result += " ";
    Result += Given.Make.withLocals({{Name, std::move(Word)}},
                                    [&] { return argument(Given, 2); });
  }
  return Result;
}

static Text let(const Call &Given) {
  std::vector<Text> Names = argument(Given, 0).words();
  std::vector<Text> Words = argument(Given, 1).words();
  ArrayRef<Text> Rest = Words;
  std::vector<Local> Bound;
  for (const Text &Name : Names) {
    ArrayRef<Text> Taken = &Name == &Names.back() ? Rest : Rest.take_front();
    Bound.push_back({Name.str().str(), Text::join(Taken, " ")});
    Rest = Rest.drop_front(Taken.size());
  }
  return Given.Make.withLocals(std::move(Bound),
                               [&] { return argument(Given, 2); });
}

static Text call(const Call &Given) {
  StringRef Name = Given[0].str().trim();
  ArrayRef<Text> Rest = Given.Arguments.drop_front();
  const Function *BuiltIn = findFunction(Name);
  if (!BuiltIn)
    return Given.Make.call(Given.Arguments, Given.Syntax.Where);
  if (!BuiltIn->ExpandsArguments || BuiltIn->Run == call ||
      Rest.size() < BuiltIn->MinArguments)
    return Given.unknown();
  return BuiltIn->Run({Given.Make, Given.Syntax, Rest});
}

static Text eval(const Call &Given) {
  Given.Make.evaluate(Given[0], Given.Syntax.Where);
  return {};
}

static Text value(const Call &Given) {
  return Given.Make.rawValueOf(Given[0].str());
}

static Text origin(const Call &Given) {
  return Text(Given.Make.originOf(Given[0].str()));
}

static Text flavor(const Call &Given) {
  return Text(Given.Make.flavorOf(Given[0].str()));
}

static Text runShell(const Call &Given) {
  return Given.Make.shellOutput(Given[0], Given.Syntax.Where);
}

static Text file(const Call &Given) {
  StringRef Path = Given[0].str().trim();
  if (!Path.consume_front("<"))
    return {};
  const SourceFile *File = Given.Make.context().Files.read(
      resolvePath(Given.Make.directory(), Path.trim()));
  if (!File)
    return Given.unknown();
  return Text::derived(File->contents().rtrim("\r\n"), Given.Syntax.Where);
}

static Text error(const Call &Given) {
  Given.Make.fail(Given.Syntax.Where);
  return {};
}

static Text print(const Call &) { return {}; }
static Text guile(const Call &Given) { return Given.unknown(); }

const Function *findFunction(StringRef Name) {
  static constexpr Function Table[] = {
      {"and", 1, Unlimited, runAnd, false},
      {"call", 1, Unlimited, call},
      {"error", 1, 1, error},
      {"eval", 1, 1, eval},
      {"file", 1, 2, file},
      {"flavor", 1, 1, flavor},
      {"foreach", 3, 3, runForeach, false},
      {"guile", 1, 1, guile},
      {"if", 2, 3, runIf, false},
      {"info", 1, 1, print},
      {"intcmp", 2, 5, intcmp, false},
      {"let", 3, 3, let, false},
      {"or", 1, Unlimited, runOr, false},
      {"origin", 1, 1, origin},
      {"shell", 1, 1, runShell},
      {"value", 1, 1, value},
      {"warning", 1, 1, print},
  };
  for (ArrayRef<Function> Group : {ArrayRef(Table), textFunctions()})
    for (const Function &Each : Group)
      if (Each.Name == Name)
        return &Each;
  return nullptr;
}

} // namespace cudalint::make
