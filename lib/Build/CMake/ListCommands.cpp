// list(). An unknown element stands for any number of elements.

#include "Commands.h"
#include "llvm/ADT/StringExtras.h"

namespace cudalint::cmake {

/// The position that \p Index, which may count from the end, stands for.
static std::optional<size_t> positionOf(const Text &Index, size_t Size) {
  std::optional<int64_t> Number = toInteger(Index.str());
  if (!Number)
    return std::nullopt;
  int64_t Position = *Number < 0 ? *Number + int64_t(Size) : *Number;
  if (Position < 0 || Position >= int64_t(Size))
    return std::nullopt;
  return Position;
}

/// The result of a subcommand that reads the list into another variable.
static std::optional<Text> query(const Call &C, const Text &Whole,
                                 ArrayRef<Text> Items) {
  StringRef Action = C.word(0);
  if (Action == "LENGTH")
    return Whole.isKnown() ? Text(std::to_string(Items.size()))
                           : unknownFrom(Whole);
  if (Action == "JOIN")
    return joinWith(Items, C.word(2));
  if (Action == "FIND") {
    for (auto [Index, Item] : llvm::enumerate(Items))
      if (Item.isKnown() && Item.str() == C.word(2))
        return Text(std::to_string(Index));
    Text Both = Whole + C[2];
    return Both.isKnown() ? Text("-1") : unknownFrom(Both);
  }
  if (Action == "SUBLIST") {
    std::optional<size_t> Begin = positionOf(C[2], Items.size());
    std::optional<int64_t> Length = toInteger(C.word(3));
    if (!Begin || !Length)
      return computed("", Whole + C[2] + C[3]);
    return joinList(Items.drop_front(*Begin).take_front(*Length));
  }
  if (Action != "GET" || C.size() < 3)
    return std::nullopt;
  Text Chosen;
  for (const Text &Index : C.from(2).drop_back()) {
    if (Chosen.size() > MaxValueSize)
      break;
    std::optional<size_t> At = positionOf(Index, Items.size());
    if (&Index != &C[2])
      Chosen += ";";
    Chosen += At ? Items[*At] : computed("NOTFOUND", Whole + Index);
  }
  return Chosen;
}

static void sortItems(const Call &C, List &Items) {
  bool IsNatural = hasWord(C.from(2), "NATURAL");
  llvm::sort(Items, [&](const Text &Left, const Text &Right) {
    return IsNatural ? Left.str().compare_numeric(Right.str()) < 0
                     : Left.str() < Right.str();
  });
  if (hasWord(C.from(2), "DESCENDING"))
    std::ranges::reverse(Items);
}

static void popItems(Interpreter &CMake, const Call &C, List &Items) {
  for (size_t Output = 2; Output < std::max<size_t>(C.size(), 3); ++Output) {
    if (Items.empty()) {
      CMake.Vars.set(C.word(Output), std::nullopt);
      continue;
    }
    auto Item = C.word(0) == "POP_BACK" ? Items.end() - 1 : Items.begin();
    CMake.assign(C.word(Output), *Item, C);
    if (Item->isKnown())
      Items.erase(Item);
  }
}

static bool isSelected(Interpreter &CMake, const KeywordArguments &Parts,
                       ArrayRef<Text> Items, size_t Index) {
  if (Parts.has("REGEX"))
    return !CMake.Shared.Patterns
                .match(Parts.first("REGEX").str(), Items[Index].str())
                .empty();
  if (Parts.has("AT"))
    return llvm::any_of(Parts.all("AT"), [&](const Text &At) {
      return positionOf(At, Items.size()) == Index;
    });
  List Range = Parts.all("FOR");
  if (Range.size() < 2)
    return true;
  size_t First = positionOf(Range[0], Items.size()).value_or(0);
  int64_t Step = Range.size() > 2 ? toInteger(Range[2].str()).value_or(1) : 1;
  return First <= Index && Index <= positionOf(Range[1], Items.size()) &&
         (Index - First) % std::max<int64_t>(Step, 1) == 0;
}

static void transform(Interpreter &CMake, const Call &C, List Items) {
  StringRef Action = C.word(2);
  KeywordArguments Parts(C.from(3), {"AT", "FOR", "REGEX", "OUTPUT_VARIABLE"});
  for (auto [Index, Item] : llvm::enumerate(Items)) {
    if (!CMake.spend(C[3].size(), C.where()) ||
        !isSelected(CMake, Parts, Items, Index))
      continue;
    if (Action == "APPEND")
      Item += C[3];
    else if (Action == "PREPEND")
      Item = C[3] + Item;
    else if (Action == "STRIP")
      Item = Item.trim();
    else if (Action == "TOUPPER" || Action == "TOLOWER")
      Item = changeCase(Item, Action == "TOUPPER");
    else if (Action == "REPLACE")
      Item = replaceMatches(CMake, C.word(3), C[4], Item);
  }
  Text Output = Parts.first("OUTPUT_VARIABLE");
  CMake.assign(Output.empty() ? C.word(1) : Output.str(), joinList(Items), C);
}

static void removeItems(Interpreter &CMake, const Call &C, List &Items) {
  StringRef Action = C.word(0);
  llvm::StringSet<> Unwanted;
  llvm::DenseSet<size_t> Positions;
  for (const Text &Each : C.from(2)) {
    if (Action == "REMOVE_ITEM")
      Unwanted.insert(Each.str());
    else if (std::optional<size_t> At = positionOf(Each, Items.size()))
      Positions.insert(*At);
  }
  auto Goes = [&](const Text &Item, size_t Index) {
    if (Action == "FILTER")
      return CMake.Shared.Patterns.match(C.word(4), Item.str()).empty() ==
             (C.word(2) == "INCLUDE");
    if (Action == "REMOVE_DUPLICATES")
      return !Unwanted.insert(Item.str()).second;
    return Unwanted.contains(Item.str()) || Positions.contains(Index);
  };
  List Kept;
  for (auto [Index, Item] : llvm::enumerate(Items))
    if (!Item.isKnown() || !Goes(Item, Index))
      Kept.push_back(std::move(Item));
  Items = std::move(Kept);
}

static void append(Interpreter &CMake, const Call &C) {
  if (C.size() < 3)
    return;
  StringRef Name = C.word(1);
  Text Added = joinList(C.from(2));
  CMake.noteAssignment(Name, Added, C);
  if (!CMake.Vars.findNormal(Name))
    CMake.Vars.set(Name, namesLibraries(Name) ? CMake.read(Name, C.where())
                                              : CMake.lookup(Name, C.where()));
  Text &Value = CMake.Vars.edit(Name);
  if (!Value.empty())
    Value += ";";
  Value += Added;
}

static void runList(Interpreter &CMake, const Call &C) {
  StringRef Action = C.word(0);
  if (Action == "APPEND")
    return append(CMake, C);
  Text Whole = CMake.read(C.word(1), C.where());
  List Items = splitList(Whole, /*KeepEmpty=*/true);
  if (std::optional<Text> Result = query(C, Whole, Items))
    return CMake.assign(C.Arguments.back().str(), std::move(*Result), C);
  if (Action == "TRANSFORM")
    return transform(CMake, C, std::move(Items));

  if (Action == "PREPEND") {
    Items.insert(Items.begin(), C.from(2).begin(), C.from(2).end());
  } else if (Action == "INSERT") {
    size_t At = positionOf(C[2], Items.size()).value_or(Items.size());
    Items.insert(Items.begin() + At, C.from(3).begin(), C.from(3).end());
  } else if (Action.starts_with("POP_")) {
    popItems(CMake, C, Items);
  } else if (Action == "REVERSE") {
    std::ranges::reverse(Items);
  } else if (Action == "SORT") {
    sortItems(C, Items);
  } else {
    removeItems(CMake, C, Items);
  }
  if (!Items.empty() || !Whole.empty())
    CMake.assign(C.word(1), joinList(Items), C);
}

void addListCommands(CommandTable &Table) { Table["list"] = runList; }

} // namespace cudalint::cmake
