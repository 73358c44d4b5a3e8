// awk: rules of `print`, `split`, `sub`, `gsub`, `exit` and assignments.

#include "Filters.h"
#include "cudalint/Core/Strings.h"

namespace cudalint::shell {

/// These bound the recursion and the work. Past them the outcome is unknown.
static constexpr size_t MaxProgramSize = 500;
static constexpr size_t MaxLines = 1000;

/// Takes from \p Rest up to the first of \p Ends that is in no string or
/// brackets, and drops that.
static StringRef takeUntil(StringRef &Rest, StringRef Ends) {
  size_t At = 0;
  bool InString = false;
  for (int Depth = 0; At < Rest.size(); ++At) {
    if (!InString && !Depth && Ends.contains(Rest[At]))
      break;
    InString ^= Rest[At] == '"';
    if (!InString)
      Depth += StringRef("([").contains(Rest[At]) -
               StringRef(")]").contains(Rest[At]);
  }
  StringRef Taken = Rest.take_front(At).trim();
  Rest = Rest.substr(At + 1).ltrim();
  return Taken;
}

namespace {
class Awk {
public:
  Outcome run(const Options &Given, const Lines &Input) {
    Variables["FS"] = Text(Given.value('F', " "));
    for (StringRef Setting : Given.Assignments)
      Variables[Setting.split('=').first] = Text(Setting.split('=').second);
    runRules(Given.Operands[0], "BEGIN");
    for (auto [Index, Line] : llvm::enumerate(Input)) {
      Fields = split(Line, Variables["FS"].str());
      Variables["NR"] = Text(std::to_string(Index + 1));
      Variables["NF"] = Text(std::to_string(Fields.size()));
      Fields.insert(Fields.begin(), Line);
      runRules(Given.Operands[0], "");
    }
    runRules(Given.Operands[0], "END");
    return Failed ? Outcome::unknown()
                  : Outcome{joinLines(Printed), Status.value_or(0) == 0};
  }

private:
  Lines split(const Text &Whole, StringRef Separator) {
    if (Separator == " ")
      return Whole.words();
    std::optional<llvm::Regex> Between =
        compilePattern(Separator.size() == 1 ? llvm::Regex::escape(Separator)
                                             : Separator.str(),
                       /*IsExtended=*/true);
    Failed |= !Between;
    Text Marked = Whole;
    if (Between)
      replace(Marked, *Between, "\n", /*Repeats=*/true);
    return Marked.split('\n', /*KeepEmpty=*/true);
  }

  /// \p Stage is BEGIN or END, or is empty for a line of the input.
  void runRules(StringRef Program, StringRef Stage) {
    while (!(Program = Program.ltrim("; \n")).empty() && !Failed && !Status) {
      std::optional<llvm::Regex> Wanted = compilePattern(
          Program.consume_front("/") ? takeDelimited(Program, '/') : "^",
          /*IsExtended=*/true);
      bool HasAction = Program.contains('{');
      StringRef Test = takeUntil(Program, "{");
      StringRef Action = HasAction ? takeUntil(Program, "}") : "print";
      Failed |= !Wanted || Action.contains('{');
      bool Applies = isOneOf(Test, {"BEGIN", "END"})
                         ? Test == Stage
                         : Stage.empty() && !Failed &&
                               Wanted->match(Fields[0].str()) &&
                               (Test.empty() || numberOf(Test) != 0);
      while (Applies && !Action.empty() && !Failed && !Status)
        runStatement(takeUntil(Action, ";\n"));
    }
  }

  void runStatement(StringRef Rest) {
    StringRef Name = Rest.take_while(isNameChar);
    Rest = Rest.drop_front(Name.size()).trim();
    if (Name == "print") {
      Lines Items;
      for (Rest = Rest.empty() ? "$0" : Rest; !Rest.empty();)
        Items.push_back(evaluate(takeUntil(Rest, ",")));
      Printed.push_back(Text::join(Items, " "));
      Failed |= (PrintedSize += Printed.back().size()) > MaxInputSize;
    } else if (Name == "exit") {
      Status = Rest.empty() ? 0 : numberOf(Rest);
    } else if (Rest.consume_front("=")) {
      Text Value = evaluate(Rest);
      Variables[Name] = std::move(Value);
    } else if (Name == "split" && Rest.consume_front("(")) {
      Text Whole = evaluate(takeUntil(Rest, ","));
      StringRef Array = takeUntil(Rest, ",)");
      Text Separator =
          Rest.empty() ? Variables["FS"] : evaluate(takeUntil(Rest, ")"));
      size_t Index = 0;
      for (const Text &Part : split(Whole, Separator.str()))
        Variables[(Array + "[" + Twine(++Index)).str()] = Part;
    } else if (isOneOf(Name, {"sub", "gsub"}) && Rest.consume_front("(")) {
      substitute(Rest.ltrim(), Name == "gsub");
    } else {
      Failed |= !Name.empty() || !Rest.empty();
    }
  }

  /// Only in one field, since awk would split a changed line again.
  void substitute(StringRef Rest, bool Repeats) {
    char Delimiter = Rest.empty() ? '/' : Rest.front();
    Rest = Rest.substr(1);
    std::optional<llvm::Regex> Wanted =
        compilePattern(takeDelimited(Rest, Delimiter), /*IsExtended=*/true);
    takeUntil(Rest, ",");
    Text Replacement = evaluate(takeUntil(Rest, ",)"));
    size_t Index = 0;
    Failed |= !Wanted || !Rest.consume_front("$") ||
              Rest.consumeInteger(10, Index) || !Index;
    if (Failed || Index >= Fields.size())
      return;
    replace(Fields[Index], *Wanted, Replacement.str(), Repeats);
    Fields[0] = Text::join(ArrayRef(Fields).drop_front(), " ");
  }

  static double leadingNumber(const Text &Value) {
    StringRef Digits = Value.str().ltrim();
    Digits = Digits.take_front(Digits.find_first_not_of("-0123456789."));
    return std::strtod(Digits.str().c_str(), nullptr);
  }

  double numberOf(StringRef Expression) {
    return leadingNumber(evaluate(Expression));
  }
  size_t countOf(StringRef Expression) {
    return std::clamp<double>(numberOf(Expression), 0, MaxInputSize);
  }

  Text call(StringRef Name, StringRef Arguments) {
    Text First = evaluate(takeUntil(Arguments, ","));
    if (Name == "length")
      return Text(std::to_string(First.size()));
    if (Name == "int")
      return First.slice(0, First.str().find('.'));
    Failed |= !Name.empty() && Name != "substr";
    if (Name != "substr")
      return First;
    // Versions of awk differ on a start before the first character.
    size_t Start = countOf(takeUntil(Arguments, ","));
    Failed |= !Start;
    return First.slice(First.str().substr(
        Start - 1, Arguments.empty() ? StringRef::npos : countOf(Arguments)));
  }

  Text takeOperand(StringRef &Rest) {
    if (Rest.consume_front("\""))
      return Text(takeDelimited(Rest, '"'));
    if (Rest.consume_front("$")) {
      double Index = leadingNumber(takeOperand(Rest));
      return Index >= 0 && Index < double(Fields.size()) ? Fields[size_t(Index)]
                                                         : Text();
    }
    StringRef Name =
        Rest.take_while([](char C) { return isNameChar(C) || C == '.'; });
    Rest = Rest.drop_front(Name.size());
    if (Rest.consume_front("("))
      return call(Name, takeUntil(Rest, ")"));
    if (Rest.consume_front("["))
      return Variables.lookup(
          (Name + "[" + evaluate(takeUntil(Rest, "]")).str()).str());
    Failed |= Name.empty() || (isIdentifier(Name) && !Variables.contains(Name));
    return isIdentifier(Name) ? Variables.lookup(Name) : Text(Name);
  }

  /// Operands side by side are joined; with operators they are numbers.
  Text evaluate(StringRef Rest) {
    Text Joined;
    std::string Formula;
    bool HasOperator = false, HasWord = false;
    while (!(Rest = Rest.ltrim()).empty() && !Failed) {
      StringRef Operator =
          Rest.take_front(Rest.find_first_not_of("+-*/%<>=!&|"));
      HasOperator |= !Operator.empty();
      Rest = Rest.drop_front(Operator.size()).ltrim();
      Text Operand = takeOperand(Rest);
      HasWord |= llvm::any_of(Operand.str(), llvm::isAlpha);
      Joined += Operand;
      Formula +=
          (Operator + " " + std::to_string(leadingNumber(Operand))).str();
      Failed |= Joined.size() > MaxInputSize / MaxLines;
    }
    if (!HasOperator)
      return Joined;
    // Words would be compared as strings.
    std::optional<int64_t> Result = calculate(Formula, /*DividesWhole=*/false);
    Failed |= !Result || HasWord;
    return Text(std::to_string(Result.value_or(0)));
  }

  llvm::StringMap<Text> Variables;
  /// The line, then its fields.
  Lines Fields;
  Lines Printed;
  size_t PrintedSize = 0;
  /// Set by `exit`.
  std::optional<double> Status;
  bool Failed = false;
};
} // namespace

Outcome runAwk(ArrayRef<Text> Arguments, const Lines &Input) {
  Options Given(Arguments, "Fv");
  if (Given.Operands.size() != 1 || !Given.hasOnly("") ||
      Given.Operands[0].size() > MaxProgramSize || Input.size() > MaxLines)
    return Outcome::unknown();
  return Awk().run(Given, Input);
}

} // namespace cudalint::shell
