// set, option, and the commands that take arguments apart.

#include "Commands.h"

namespace cudalint::cmake {

using Kind = CacheEntry::Kind;

static void setDefault(Interpreter &CMake, StringRef Name, Text Value,
                       Kind Type) {
  CMake.Vars.setCached(Name, std::move(Value.mark(Text::Overridable)), Type);
}

static void setInCache(Interpreter &CMake, const Call &C, size_t Keyword) {
  StringRef Name = C.word(0), Type = C.word(Keyword + 1);
  Text Value = joinList(C.Arguments.slice(1, Keyword - 1));
  bool IsForced = Type == "INTERNAL" || C.word(Keyword + 3) == "FORCE";
  if (!IsForced && CMake.Vars.findCached(Name))
    return noteLateDefault(CMake, C.Source);
  bool WasOpen = CMake.isOpenToUser(Name);
  CMake.noteAssignment(Name, Value, C);
  if (!IsForced)
    return setDefault(CMake, Name, std::move(Value),
                      Type == "BOOL" ? Kind::Option : Kind::Setting);
  bool IsDefault = WasOpen && Type != "INTERNAL" && Name == "CMAKE_BUILD_TYPE";
  CMake.Vars.setCached(Name, std::move(Value),
                       IsDefault ? Kind::Setting : Kind::Fixed);
  CMake.Vars.set(Name, std::nullopt);
}

static void runSet(Interpreter &CMake, const Call &C) {
  StringRef Name = C.word(0);
  if (Name.starts_with("ENV{")) {
    Text Value = C[1];
    CMake.noteAssignment(Name, Value, C);
    return CMake.Vars.setCached(Name, std::move(Value));
  }
  if (C.size() < 2)
    return CMake.Vars.set(Name, std::nullopt);
  if (C.Arguments.back().str() == "PARENT_SCOPE") {
    Text Value = joinList(C.from(1).drop_back());
    CMake.noteAssignment(Name, Value, C);
    return CMake.Vars.setInParent(
        Name, C.size() > 2 ? std::optional(std::move(Value)) : std::nullopt);
  }
  for (size_t FromEnd : {3, 4})
    if (C.size() > FromEnd && C.word(C.size() - FromEnd) == "CACHE")
      return setInCache(CMake, C, C.size() - FromEnd);
  CMake.assign(Name, joinList(C.from(1)), C);
}

static void runUnset(Interpreter &CMake, const Call &C) {
  if (C.word(1) == "CACHE" || C.word(0).starts_with("ENV{"))
    CMake.Vars.unsetCached(C.word(0));
  else if (C.word(1) == "PARENT_SCOPE")
    CMake.Vars.setInParent(C.word(0), std::nullopt);
  else
    CMake.Vars.set(C.word(0), std::nullopt);
}

static void runOption(Interpreter &CMake, const Call &C) {
  if (CMake.Vars.find(C.word(0)))
    return;
  // Marking an unknown default as the user's would make it true.
  Text Default = C.size() > 2 ? C[2] : Text("OFF");
  CMake.Vars.setCached(C.word(0), Default, Kind::Option);
  if (Default.isKnown())
    setDefault(CMake, C.word(0), Default, Kind::Option);
}

static void runDependentOption(Interpreter &CMake, const Call &C) {
  if (llvm::all_of(splitList(C[3]), [&](const Text &Condition) {
        return evaluateCondition(CMake, Condition, C.where());
      }))
    runOption(CMake, C);
  else
    CMake.assign(C.word(0), C[4], C);
}

namespace {

/// The keywords of one `cmake_parse_arguments`, and what they have received.
class ArgumentSorter {
public:
  ArgumentSorter(const Text &Flags, const Text &Singles, const Text &Lists) {
    for (auto [Names, Capacity] :
         {std::pair(&Flags, size_t(0)), {&Singles, 1}, {&Lists, SIZE_MAX}})
      for (const Text &Name : splitList(*Names))
        Slots[Name.str()].Capacity = Capacity;
  }

  void add(const Text &Argument) {
    if (auto Found = Slots.find(Argument.str()); Found != Slots.end()) {
      Current = &Found->second;
      Current->IsPresent = true;
      if (Current->Capacity == 1)
        Current->Values.clear();
    } else if (Current && Current->Values.size() < Current->Capacity) {
      Current->Values.push_back(Argument);
    } else {
      Unparsed.push_back(Argument);
    }
  }

  void store(Variables &Vars, StringRef Prefix) const {
    auto Store = [&](StringRef Name, ArrayRef<Text> Values) {
      Vars.set((Prefix + "_" + Name).str(),
               Values.empty() ? std::nullopt : std::optional(joinList(Values)));
    };
    List Missing;
    for (const auto &[Name, Each] : Slots) {
      if (!Each.Capacity) {
        Store(Name, Text(Each.IsPresent ? "TRUE" : "FALSE"));
        continue;
      }
      Store(Name, Each.Values);
      if (Each.IsPresent && Each.Values.empty())
        Missing.emplace_back(Name);
    }
    Store("UNPARSED_ARGUMENTS", Unparsed);
    Store("KEYWORDS_MISSING_VALUES", Missing);
  }

private:
  struct Slot {
    size_t Capacity = 0;
    bool IsPresent = false;
    List Values;
  };

  llvm::StringMap<Slot> Slots;
  Slot *Current = nullptr;
  List Unparsed;
};

} // namespace

static void runParseArguments(Interpreter &CMake, const Call &C) {
  size_t First = C.word(0) == "PARSE_ARGV" ? 2 : 0;
  ArgumentSorter Sorter(C[First + 1], C[First + 2], C[First + 3]);
  if (First) {
    int64_t Count = toInteger(CMake.value("ARGC").str()).value_or(0);
    for (int64_t At = toInteger(C.word(1)).value_or(0);
         At < Count && CMake.spend(0, C.where()); ++At)
      Sorter.add(CMake.value("ARGV" + std::to_string(At)));
  } else {
    for (const Text &Argument : splitList(joinList(C.from(4))))
      Sorter.add(Argument);
  }
  Sorter.store(CMake.Vars, C.word(First));
}

static void runSeparateArguments(Interpreter &CMake, const Call &C) {
  CMake.assign(C.word(0),
               joinList(C.size() < 2
                            ? CMake.read(C.word(0), C.where()).split(' ')
                            : splitCommandLine(C.Arguments.back())),
               C);
}

static void runLanguage(Interpreter &CMake, const Call &C) {
  if (C.word(0) == "CALL" && C.word(1).lower() != "cmake_language")
    CMake.invoke({C.Source, C.word(1).lower(), C.from(2)});
  else if (C.word(0) == "GET_MESSAGE_LOG_LEVEL")
    CMake.assign(C.word(1), Text("STATUS"), C);
  else if (C.word(0) == "EVAL" || C.word(0) == "DEFER")
    CMake.State.noteSkippedCode();
}

void addVariableCommands(CommandTable &Table) {
  Table["set"] = runSet;
  Table["unset"] = runUnset;
  Table["option"] = runOption;
  Table["cmake_dependent_option"] = runDependentOption;
  Table["cmake_parse_arguments"] = runParseArguments;
  Table["separate_arguments"] = runSeparateArguments;
  Table["cmake_language"] = runLanguage;
  Table["message"] = [](Interpreter &CMake, const Call &C) {
    if (C.word(0).ends_with("_ERROR"))
      CMake.Run.fail(C.where());
  };
}

} // namespace cudalint::cmake
