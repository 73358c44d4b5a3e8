#include "Values.h"
#include "cudalint/Core/EmbeddedFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

namespace cudalint {
ArrayRef<EmbeddedFile> cmakeTables();
} // namespace cudalint

namespace cudalint::cmake {

bool hasWord(ArrayRef<Text> Arguments, StringRef Word) {
  return llvm::any_of(Arguments,
                      [&](const Text &Each) { return Each.str() == Word; });
}

bool isListed(StringRef Group, StringRef Name) {
  struct NameGroup {
    llvm::StringSet<> Names;
    std::vector<StringRef> Prefixes;
  };
  static const auto Groups = [] {
    llvm::StringMap<NameGroup> Result;
    for (const auto &Row : parseTable(findEmbedded(cmakeTables(), "names.txt")))
      for (StringRef Entry : llvm::split(Row[1], ' ')) {
        if (Entry.consume_back("*"))
          Result[Row[0]].Prefixes.push_back(Entry);
        else
          Result[Row[0]].Names.insert(Entry);
      }
    return Result;
  }();
  const NameGroup &Listed = Groups.at(Group);
  std::string Lower = Name.lower();
  return Listed.Names.contains(Lower) ||
         llvm::any_of(Listed.Prefixes, [&](StringRef Prefix) {
           return Lower.starts_with(Prefix);
         });
}

bool namesLibraries(StringRef Name) {
  std::string Upper = Name.upper();
  return (containsAny(Upper, {"LIBRAR", "LIBS"}) || Upper.ends_with("LIB")) &&
         !containsAny(Upper, {"DIR", "PATH", "TYPE", "NAME", "SHARED_LIBS"});
}

List splitList(const Text &Value, bool KeepEmpty) {
  List Items;
  StringRef Chars = Value.str();
  if (Chars.empty())
    return Items;
  Text::Cutter Scissors(Value);
  Text Escaped;
  size_t Begin = 0;
  auto EndItem = [&](size_t End) {
    Text Item = Scissors.take(Begin, End);
    if (!Escaped.empty())
      Item = std::exchange(Escaped, {}) + Item;
    if (KeepEmpty || !Item.empty())
      Items.push_back(std::move(Item));
    Begin = End + 1;
  };
  int Brackets = 0;
  for (size_t At = 0; At < Chars.size(); ++At) {
    Brackets += (Chars[At] == '[') - (Chars[At] == ']');
    if (Chars[At] == '\\' && Chars.substr(At + 1).starts_with(";")) {
      Escaped += Scissors.take(Begin, At);
      Begin = ++At;
    } else if (Chars[At] == ';' && !Brackets) {
      EndItem(At);
    }
  }
  EndItem(Chars.size());
  return Items;
}

Text joinWith(ArrayRef<Text> Items, StringRef Separator) {
  return Items.size() * Separator.size() > MaxValueSize
             ? Text::unknown(Items.front().origin())
             : Text::join(Items, Separator);
}

void appendToList(Text &Value, const Text &Items) {
  if (!Value.empty() && !Items.empty())
    Value += ";";
  Value += Items;
}

List splitCommandLine(const Text &Line) {
  List Result;
  StringRef Chars = Line.str();
  Text::Cutter Scissors(Line);
  Text Word;
  size_t Begin = 0;
  char Quote = 0;
  for (size_t At = 0; At <= Chars.size(); ++At) {
    char C = At < Chars.size() ? Chars[At] : ' ';
    bool Ends = At == Chars.size() || (!Quote && llvm::isSpace(C));
    bool IsQuote = Quote ? C == Quote : C == '"' || C == '\'';
    bool IsEscape = C == '\\' && Quote != '\'' && At + 1 < Chars.size();
    if (!Ends && !IsQuote && !IsEscape)
      continue;
    Word += Scissors.take(Begin, At);
    Begin = At + 1;
    At += IsEscape;
    if (IsQuote)
      Quote = Quote ? 0 : C;
    if (Ends && !Word.empty())
      Result.push_back(std::exchange(Word, {}));
  }
  return Result;
}

static bool isOneOfInAnyCase(StringRef Value, Strings Choices) {
  return llvm::any_of(
      Choices, [&](StringRef Each) { return Value.equals_insensitive(Each); });
}

bool isTrueConstant(StringRef Value) {
  return isOneOfInAnyCase(Value, {"1", "ON", "YES", "TRUE", "Y"});
}

bool isFalseConstant(StringRef Value) {
  return isOneOfInAnyCase(Value,
                          {"", "0", "OFF", "NO", "FALSE", "N", "IGNORE"}) ||
         Value == "NOTFOUND" || Value.ends_with("-NOTFOUND");
}

std::optional<int64_t> toInteger(StringRef Value) {
  int64_t Number = 0;
  if (Value.trim().getAsInteger(10, Number))
    return std::nullopt;
  return Number;
}

int compareVersions(StringRef Left, StringRef Right) {
  auto TakeComponent = [](StringRef &Version) {
    uint64_t Number = 0;
    if (Version.consumeInteger(10, Number) || !Version.consume_front("."))
      Version = {};
    return Number;
  };
  while (!Left.empty() || !Right.empty()) {
    uint64_t First = TakeComponent(Left), Second = TakeComponent(Right);
    if (First != Second)
      return First < Second ? -1 : 1;
  }
  return 0;
}

bool satisfies(int Order, StringRef Relation) {
  if (Relation == "NOTEQUAL")
    return Order != 0;
  return Order == 0 ? Relation.ends_with("EQUAL")
                    : Relation.starts_with(Order < 0 ? "LESS" : "GREATER");
}

Text computed(const Twine &Value, const Text &Input) {
  if (!Input.isKnown())
    return unknownFrom(Input);
  return Text::derived(Value.str(), Input.origin(), Input.traits());
}

Text unknownFrom(const Text &Input) {
  uint8_t Traits = Input.traits();
  if (Input.hidesCudaFlags())
    Traits &= ~Text::Unrelated;
  size_t First = Input.str().find(Text::UnknownChar);
  Span From = Input.slice(First, First + 1).origin();
  return Text::unknown(From ? From : Input.origin(), Traits);
}

Text installedPath(const Twine &Tail, Span From) {
  return Text::unknown(From, Text::Unrelated) + Text::derived(Tail.str(), From);
}

Text absolutePath(StringRef Directory, const Text &Path) {
  StringRef Chars = Path.str();
  if (Chars.empty() || Chars[0] == '/' || Chars[0] == Text::UnknownChar ||
      Chars.starts_with("$<") || Chars.starts_with(">"))
    return Path;
  return Text((Directory + "/").str()) + Path;
}

KeywordArguments::KeywordArguments(ArrayRef<Text> Arguments, Strings Keywords) {
  auto TakeValues = [&] {
    ArrayRef<Text> Values = Arguments.take_until(
        [&](const Text &Each) { return isOneOf(Each.str(), Keywords); });
    Arguments = Arguments.drop_front(Values.size());
    return Values;
  };
  Leading = TakeValues();
  while (!Arguments.empty()) {
    StringRef Keyword = Arguments.consume_front().str();
    Groups.emplace_back(Keyword, TakeValues());
  }
}

bool KeywordArguments::has(StringRef Keyword) const {
  return llvm::is_contained(llvm::make_first_range(Groups), Keyword);
}

std::vector<ArrayRef<Text>> KeywordArguments::groups(StringRef Keyword) const {
  std::vector<ArrayRef<Text>> Result;
  for (const auto &[Name, Values] : Groups)
    if (Name == Keyword)
      Result.push_back(Values);
  return Result;
}

List KeywordArguments::all(StringRef Keyword) const {
  List Result;
  for (ArrayRef<Text> Values : groups(Keyword))
    llvm::append_range(Result, Values);
  return Result;
}

Text KeywordArguments::first(StringRef Keyword) const {
  for (ArrayRef<Text> Values : groups(Keyword))
    if (!Values.empty())
      return Values.front();
  return {};
}

} // namespace cudalint::cmake
