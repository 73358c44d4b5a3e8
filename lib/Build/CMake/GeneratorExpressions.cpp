// `$<...>`.

#include "Commands.h"
#include "Generator.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

namespace cudalint::cmake {

/// Expressions within each other, and properties that name other properties.
static constexpr unsigned MaxNesting = 64;

static Text truth(bool Holds) { return Text(Holds ? "1" : "0"); }

/// Cuts \p Chars at the first \p Delimiter outside any nested expression.
static size_t findOutside(StringRef Chars, char Delimiter) {
  unsigned Depth = 0;
  for (size_t At = 0; At < Chars.size(); ++At) {
    if (!Depth && Chars[At] == Delimiter)
      return At;
    if (Chars.substr(At).starts_with("$<"))
      ++Depth;
    else if (Depth && Chars[At] == '>')
      --Depth;
  }
  return StringRef::npos;
}

/// What stands for \p Content when it is not known whether it applies.
static Text perhaps(const Text &Content) {
  bool Matters = Content.hidesCudaFlags() || !Content.str().starts_with("-") ||
                 containsAny(Content.str(), {"arch", "code", "-l", "-D"});
  return Content.empty()
             ? Content
             : Text::unknown(Content.origin(),
                             Matters ? Text::None : Text::Unrelated);
}

namespace {

class ExpressionEvaluator {
public:
  explicit ExpressionEvaluator(const Context &For) : For(For) {}

  Text evaluate(const Text &Input) {
    llvm::SaveAndRestore Deeper(Depth, Depth + 1);
    StringRef Chars = Input.str();
    if (!Chars.contains("$<"))
      return Input;
    if (Depth > MaxNesting && Input.origin())
      For.CMake.giveUp(Input.origin(), "generator expressions nest more than " +
                                           Twine(MaxNesting) + " deep here");
    if (Depth > MaxNesting ||
        (For.Head && !For.CMake.spend(Chars.size(), For.Head->Where)))
      return Text::unknown(Input.origin());
    Text Result;
    Text::Cutter Scissors(Input);
    size_t At = 0;
    for (size_t Open = Chars.find("$<"); Open != StringRef::npos;
         Open = Chars.find("$<", At)) {
      size_t Length = findOutside(Chars.substr(Open + 2), '>');
      if (Length == StringRef::npos || Result.size() > MaxValueSize)
        break;
      Result += Scissors.take(At, Open);
      Result += evaluateExpression(Scissors.take(Open + 2, Open + 2 + Length));
      At = Open + Length + 3;
    }
    return Result + Scissors.take(At, Chars.size());
  }

private:
  /// \p Body is what stands between `$<` and `>`.
  Text evaluateExpression(const Text &Body) {
    size_t Colon = std::min(findOutside(Body.str(), ':'), Body.size());
    Text Name = evaluate(Body.slice(0, Colon));
    if (isOneOf(Name.str(), {"0", "INSTALL_INTERFACE"}) ||
        Name.str() == (For.IsLinking ? "COMPILE_ONLY" : "LINK_ONLY") ||
        (Name.str() == "DEVICE_LINK"))
      return {};
    Text Content = Body.slice(Colon + 1);
    if (!Name.isKnown())
      return perhaps(evaluate(Content));
    if (isOneOf(Name.str(), {"1", "BUILD_INTERFACE", "BUILD_LOCAL_INTERFACE",
                             "LINK_ONLY", "COMPILE_ONLY", "HOST_LINK",
                             "TARGET_NAME", "GENEX_EVAL", "SHELL_PATH"}))
      return evaluate(Content);

    List Arguments;
    for (size_t At = Colon + 1; At <= Body.size();) {
      StringRef Rest = Body.str().substr(At);
      size_t Length = std::min(findOutside(Rest, ','), Rest.size());
      Arguments.push_back(evaluate(Body.slice(At, At + Length)));
      At += Length + 1;
    }
    for (auto Family :
         {&ExpressionEvaluator::applyQuery, &ExpressionEvaluator::applyLogic,
          &ExpressionEvaluator::applyToStrings,
          &ExpressionEvaluator::applyToTarget})
      if (std::optional<Text> Result = (this->*Family)(Name.str(), Arguments))
        return std::move(*Result);
    return Text::unknown(Body.origin());
  }

  StringRef compilerOf(StringRef Lang) const {
    return For.CMake.value(("CMAKE_" + Lang + "_COMPILER_ID").str()).str();
  }

  /// Expressions that give a setting, or test whether it is among those given.
  std::optional<Text> applyQuery(StringRef Name, ArrayRef<Text> Arguments) {
    StringRef Setting;
    if (Name.ends_with("_LANG_AND_ID") && !Arguments.empty())
      return truth(Arguments[0].str() == For.Lang &&
                   hasWord(Arguments.drop_front(), compilerOf(For.Lang)));
    if (Name == "COMPILE_LANGUAGE" || Name == "LINK_LANGUAGE")
      Setting = For.Lang;
    else if (Name == "CONFIG" || Name == "CONFIGURATION")
      Setting = For.Home.FinalVariables.get("CMAKE_BUILD_TYPE").str();
    else if (Name == "PLATFORM_ID")
      Setting = For.CMake.value("CMAKE_SYSTEM_NAME").str();
    else if (Name.consume_back("_COMPILER_ID"))
      Setting = compilerOf(Name);
    else if (Name.ends_with("_COMPILER_VERSION") && Arguments.empty())
      return For.CMake.lookup(("CMAKE_" + Name).str(), {});
    else
      return std::nullopt;
    if (Arguments.empty())
      return Text(Setting);
    return truth(llvm::any_of(Arguments, [&](const Text &Each) {
      return Each.str().equals_insensitive(Setting);
    }));
  }

  std::optional<Text> applyLogic(StringRef Name, ArrayRef<Text> Arguments) {
    if (Arguments.empty())
      return std::nullopt;
    const Text &First = Arguments.front();
    if (Name == "BOOL")
      return truth(For.CMake.isTrue(First, "", true, First.origin()));
    if (Name == "NOT")
      return computed(First.str() == "0" ? "1" : "0", First);
    if (Name == "IF" && Arguments.size() == 3)
      return First.isKnown() ? Arguments[First.str() == "1" ? 1 : 2]
                             : perhaps(joinList(Arguments.drop_front()));
    if (Name != "AND" && Name != "OR")
      return std::nullopt;
    if (hasWord(Arguments, Name == "AND" ? "0" : "1"))
      return truth(Name == "OR");
    return computed(Name == "AND" ? "1" : "0", joinList(Arguments));
  }

  static std::optional<bool> compare(StringRef Name, const Text &Left,
                                     const Text &Right) {
    if (Name == "STREQUAL" || Name == "EQUAL")
      return Left.str() == Right.str();
    if (Name == "IN_LIST")
      return hasWord(splitList(Right), Left.str());
    if (!Name.consume_front("VERSION_"))
      return std::nullopt;
    return satisfies(compareVersions(Left.str(), Right.str()), Name);
  }

  std::optional<Text> applyToStrings(StringRef Name, ArrayRef<Text> Arguments) {
    if (isOneOf(Name, {"COMMA", "SEMICOLON", "ANGLE-R"}))
      return Text(Name == "COMMA" ? "," : Name == "SEMICOLON" ? ";" : ">");
    if (Arguments.empty())
      return std::nullopt;
    if (Name == "UPPER_CASE" || Name == "LOWER_CASE")
      return changeCase(Arguments[0], Name == "UPPER_CASE");
    if (Name == "REMOVE_DUPLICATES")
      return Arguments[0];
    if (isOneOf(Name, {"LINK_LIBRARY", "LINK_GROUP", "TARGET_GENEX_EVAL"}))
      return joinList(Arguments.drop_front());
    if (Name == "JOIN")
      return joinWith(splitList(Arguments[0]),
                      Text::join(Arguments.drop_front(), ",").str());
    if (Arguments.size() == 2)
      if (std::optional<bool> Holds = compare(Name, Arguments[0], Arguments[1]))
        return computed(*Holds ? "1" : "0", joinList(Arguments));
    return std::nullopt;
  }

  std::optional<Text> applyToTarget(StringRef Name, ArrayRef<Text> Arguments) {
    if (Arguments.empty() || !Name.consume_front("TARGET_"))
      return std::nullopt;
    const Text &First = Arguments.front();
    const TargetDefinition *Subject = For.CMake.State.findTarget(First.str());
    bool MayExist = Subject || First.str().contains("::") ||
                    For.CMake.State.HasUnreadTargets;
    if (Name == "OBJECTS")
      return Text(ObjectsPrefix) + First;
    if (Name == "EXISTS")
      return truth(MayExist);
    if (Name == "NAME_IF_EXISTS")
      return MayExist ? First : Text();
    if (Name == "FILE" || Name == "LINKER_FILE")
      return First;
    if (Name != "PROPERTY")
      return installedPath("", First.origin());
    if (Arguments.size() == 1)
      Subject = For.Head;
    StringRef Property = Arguments.back().str();
    if (!Subject)
      return Text::unknown(First.origin(), Property.contains("INCLUDE")
                                               ? Text::Unrelated
                                               : Text::None);
    return evaluate(targetProperty(*Subject, Property).value_or(Text()));
  }

  const Context &For;
  unsigned Depth = 0;
};

} // namespace

List evaluateList(const Context &For, const Text &Value) {
  if (!Value.str().contains("$<"))
    return splitList(Value);
  return splitList(ExpressionEvaluator(For).evaluate(Value));
}

} // namespace cudalint::cmake
