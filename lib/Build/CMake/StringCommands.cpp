// string(). Results are cut from the input, so they keep its origins.

#include "Commands.h"
#include "llvm/ADT/StringExtras.h"

namespace cudalint::cmake {

static constexpr size_t MaxGroups = 10;

static std::string groupVariable(size_t Index) {
  return "CMAKE_MATCH_" + std::to_string(Index);
}

static void storeGroups(Interpreter &CMake, ArrayRef<Text> Groups) {
  for (size_t Index = 0; Index < MaxGroups; ++Index) {
    std::string Name = groupVariable(Index);
    if (Index < Groups.size())
      CMake.Vars.set(Name, Groups[Index]);
    else if (CMake.Vars.findNormal(Name))
      CMake.Vars.set(Name, Text());
    else
      break;
  }
  CMake.Vars.set("CMAKE_MATCH_COUNT",
                 Text(std::to_string(Groups.empty() ? 0 : Groups.size() - 1)));
}

static List slicesOf(const Text &Input, ArrayRef<StringRef> Parts) {
  List Slices;
  for (StringRef Part : Parts)
    Slices.push_back(Input.slice(Part));
  return Slices;
}

bool matchAndStore(Interpreter &CMake, StringRef Pattern, const Text &Input) {
  List Groups =
      slicesOf(Input, CMake.Shared.Patterns.match(Pattern, Input.str()));
  storeGroups(CMake, Groups);
  return !Groups.empty();
}

void storeUnknownMatch(Interpreter &CMake, const Text &Input) {
  storeGroups(CMake, List(MaxGroups, unknownFrom(Input)));
}

/// Calls \p Visit with the text before each match and the match's groups, until
/// it gives false. Returns the text after the last match.
static Text
forEachMatch(Interpreter &CMake, StringRef Pattern, const Text &Input,
             function_ref<bool(const Text &, ArrayRef<Text>)> Visit) {
  Text::Cutter Scissors(Input);
  List Groups;
  size_t At = 0;
  while (At < Input.size()) {
    auto Parts = CMake.Shared.Patterns.match(Pattern, Input.str().substr(At));
    if (Parts.empty() || Parts[0].empty())
      break;
    size_t Begin = Parts[0].data() - Input.str().data();
    Text Before = Scissors.take(At, Begin);
    At = Begin + Parts[0].size();
    Text Match = Scissors.take(Begin, At);
    Groups.clear();
    for (StringRef Part : Parts) {
      size_t Offset = Part.empty() ? 0 : Part.data() - Parts[0].data();
      Groups.push_back(Match.slice(Offset, Offset + Part.size()));
    }
    if (!Visit(Before, Groups))
      break;
  }
  storeGroups(CMake, Groups);
  return Scissors.take(At, Input.size());
}

static Text substituteGroups(const Text &Replacement, ArrayRef<Text> Groups) {
  Text Result;
  StringRef Chars = Replacement.str();
  size_t At = 0;
  for (size_t Escape = Chars.find('\\');
       Escape < Chars.size() - 1 && Result.size() <= MaxValueSize;
       Escape = Chars.find('\\', At)) {
    Result += Replacement.slice(At, Escape);
    char Code = Chars[Escape + 1];
    if (!llvm::isDigit(Code))
      Result += Code == 'n' ? "\n" : Chars.substr(Escape + 1, 1);
    else if (size_t(Code - '0') < Groups.size())
      Result += Groups[Code - '0'];
    At = Escape + 2;
  }
  return Result + Replacement.slice(At);
}

Text replaceMatches(Interpreter &CMake, StringRef Pattern,
                    const Text &Replacement, const Text &Input) {
  Text Result;
  Text Tail = forEachMatch(CMake, Pattern, Input,
                           [&](const Text &Before, ArrayRef<Text> Groups) {
                             Result += Before;
                             Result += substituteGroups(Replacement, Groups);
                             return Result.size() <= MaxValueSize;
                           });
  Result += Tail;
  return Result.isKnown() && !Input.isKnown() ? unknownFrom(Input) : Result;
}

Text changeCase(const Text &Input, bool ToUpper) {
  // Only letters lose their spelling, so that digits can still be edited.
  Text Result;
  Text::Cutter Scissors(Input);
  StringRef Chars = Input.str();
  auto Changes = ToUpper ? llvm::isLower : llvm::isUpper;
  for (size_t At = 0; At < Chars.size();) {
    size_t Begin = std::min(Chars.find_if(Changes, At), Chars.size());
    Result += Scissors.take(At, Begin);
    At = std::min(Chars.find_if_not(Changes, Begin), Chars.size());
    Text Letters = Scissors.take(Begin, At);
    Result += computed(ToUpper ? Letters.str().upper() : Letters.str().lower(),
                       Letters);
  }
  return Result;
}

/// Each match costs a pass over the rest. A longer text is a file to embed.
static constexpr size_t MaxReplacedSize = 1 << 15;

static void runRegex(Interpreter &CMake, const Call &C) {
  StringRef Mode = C.word(1), Pattern = C.word(2);
  size_t Output = Mode == "REPLACE" ? 4 : 3;
  Text Input = Text::join(C.from(Output + 1), "");
  Text Result;
  if (Mode == "REPLACE" && Input.size() <= MaxReplacedSize) {
    Result = replaceMatches(CMake, Pattern, C[3], Input);
  } else if (Mode == "REPLACE" || !Input.isKnown() || !C[2].isKnown()) {
    Result = unknownFrom(Input + C[2]);
    storeUnknownMatch(CMake, Result);
  } else if (Mode == "MATCHALL") {
    forEachMatch(CMake, Pattern, Input,
                 [&](const Text &, ArrayRef<Text> Groups) {
                   appendToList(Result, Groups.front());
                   return true;
                 });
  } else if (matchAndStore(CMake, Pattern, Input)) {
    Result = CMake.value(groupVariable(0));
  }
  CMake.assign(C.word(Output), std::move(Result), C);
}

static Text replaceAll(const Text &Input, StringRef Old, const Text &New) {
  Text Result;
  Text::Cutter Scissors(Input);
  size_t At = 0;
  for (size_t Found = Old.empty() ? StringRef::npos : Input.str().find(Old);
       Found != StringRef::npos && Result.size() <= MaxValueSize;
       Found = Input.str().find(Old, At)) {
    Result += Scissors.take(At, Found);
    Result += New;
    At = Found + Old.size();
  }
  return Result + Scissors.take(At, Input.size());
}

static Text substring(const Call &C) {
  std::optional<int64_t> Begin = toInteger(C.word(2));
  std::optional<int64_t> Length = toInteger(C.word(3));
  if (!Begin || !Length || *Begin < 0 || !C[1].isKnown())
    return unknownFrom(C[1] + C[2] + C[3]);
  return C[1].slice(C.word(1).substr(*Begin, *Length));
}

static Text find(const Call &C) {
  size_t At = C.word(4) == "REVERSE" ? C.word(1).rfind(C.word(2))
                                     : C.word(1).find(C.word(2));
  return computed(Twine(int64_t(At)), C[1] + C[2]);
}

static Text compare(const Call &C) {
  bool Holds = satisfies(C.word(2).compare(C.word(3)), C.word(1));
  return computed(Holds ? "1" : "0", C[2] + C[3]);
}

static Text toIdentifier(const Text &Input) {
  std::string Name = Input.str().str();
  std::ranges::replace_if(Name, std::not_fn(llvm::isAlnum), '_');
  return computed((isIdentifier(Name) ? "" : "_") + Name, Input);
}

/// The subcommand's result, and the argument that names its variable.
static std::pair<Text, size_t> evaluate(Interpreter &CMake, const Call &C) {
  StringRef Action = C.word(0);
  if (Action == "PREPEND")
    return {Text::join(C.from(2), "") + CMake.read(C.word(1), C.where()), 1};
  if (Action == "CONCAT")
    return {Text::join(C.from(2), ""), 1};
  if (Action == "JOIN")
    return {joinWith(C.from(3), C.word(1)), 2};
  if (Action == "REPLACE")
    return {replaceAll(Text::join(C.from(4), ""), C.word(1), C[2]), 3};
  if (Action == "TOUPPER" || Action == "TOLOWER")
    return {changeCase(C[1], Action == "TOUPPER"), 2};
  if (Action == "STRIP")
    return {C[1].trim(), 2};
  if (Action == "LENGTH")
    return {computed(Twine(C[1].size()), C[1]), 2};
  if (Action == "SUBSTRING")
    return {substring(C), 4};
  if (Action == "FIND")
    return {find(C), 3};
  if (Action == "COMPARE")
    return {compare(C), 4};
  if (Action == "MAKE_C_IDENTIFIER")
    return {toIdentifier(C[1]), 2};
  if (Action == "CONFIGURE" || Action == "GENEX_STRIP")
    return {containsAny(C.word(1), {"@", "$"}) ? Text::unknown(C.where())
                                               : C[1],
            2};
  if (Action == "JSON")
    return {Text::unknown(C.where()), 1};
  bool IsLast = isOneOf(Action, {"ASCII", "RANDOM", "REPEAT", "HEX"});
  return {Text::unknown(C.where(), Text::Unrelated), IsLast ? C.size() - 1 : 1};
}

static void runString(Interpreter &CMake, const Call &C) {
  if (C.word(0) == "REGEX")
    return runRegex(CMake, C);
  if (C.word(0) == "APPEND") {
    Text Added = Text::join(C.from(2), "");
    CMake.noteAssignment(C.word(1), Added, C);
    CMake.Vars.edit(C.word(1)) += Added;
    return;
  }
  auto [Result, Output] = evaluate(CMake, C);
  CMake.assign(C.word(Output), std::move(Result), C);
}

void addStringCommands(CommandTable &Table) { Table["string"] = runString; }

} // namespace cudalint::cmake
