// The methods of strings, paths, lists and dictionaries.

#include "Interpreter.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace cudalint::python {

namespace path = llvm::sys::path;
using Kind = Value::Kind;
using Result = std::optional<Value>;

static std::vector<Text> splitAt(const Text &Whole, StringRef Separator) {
  std::vector<Text> Parts;
  for (StringRef Part : llvm::split(Whole.str(), Separator))
    Parts.push_back(Whole.slice(Part));
  return Parts;
}

static Result joinWith(ArrayRef<Text> Parts, const Text &Separator) {
  Text Whole;
  for (const Text &Part : Parts) {
    Whole += &Part == Parts.begin() ? Part : Separator + Part;
    // The interpreter reports a string that has grown past the limit.
    if (Whole.size() > MaxTextSize)
      break;
  }
  return Value::string(Whole);
}

static Result format(const Text &Format, const Call &Given) {
  std::vector<Text> Parts;
  size_t Next = 0;
  for (StringRef Rest = Format.str(); !Rest.empty();) {
    auto [Plain, Tail] = Rest.split('{');
    Parts.push_back(Format.slice(Plain));
    if (Plain.size() == Rest.size())
      break;
    StringRef Field;
    std::tie(Field, Rest) = Tail.split('}');
    size_t Index = Field.empty() ? Next++ : 0;
    if (!Field.empty() && Field.getAsInteger(10, Index))
      Index = SIZE_MAX;
    Value Argument = Given.at(Index, Field);
    if (Argument.is(Kind::None))
      return std::nullopt;
    Parts.push_back(Argument.Spelling);
  }
  return joinWith(Parts, {});
}

static Result callOnString(const Text &Self, StringRef Name,
                           const Call &Given) {
  Value First = Given.at(0);
  StringRef Chars = Self.str();
  if (Name == "format")
    return format(Self, Given);
  if (Name == "join") {
    std::vector<Text> Parts;
    for (const Value &Item : First.elements())
      Parts.push_back(Item.Spelling);
    return joinWith(Parts, Self);
  }
  if (Name == "joinpath")
    return Value::string(joinPath(Self, First.Spelling));
  if (isOneOf(Name, {"decode", "resolve", "absolute", "as_posix", "expanduser",
                     "relative_to"}))
    return Value::string(Self);
  if (Name == "endswith" && Self.isKnown() && First.is(Kind::List) &&
      llvm::all_of(*First.Items, std::mem_fn(&Value::isKnown)))
    return Value::boolean(llvm::any_of(*First.Items, [&](const Value &Each) {
      return Chars.ends_with(Each.str());
    }));
  if (!Self.isKnown() || !First.isKnown() || First.Items || First.str().empty())
    return std::nullopt;
  if (Name == "split" && Given.Positional.size() < 2)
    return Value::strings(First.is(Kind::None) ? Self.words()
                                               : splitAt(Self, First.str()));
  if (Name == "replace")
    return joinWith(splitAt(Self, First.str()), Given.at(1).Spelling);
  if (isOneOf(Name, {"strip", "lstrip", "rstrip"})) {
    StringRef Dropped = First.is(Kind::None) ? " \t\r\n" : First.str();
    Chars = Name == "rstrip" ? Chars : Chars.ltrim(Dropped);
    return Value::string(
        Self.slice(Name == "lstrip" ? Chars : Chars.rtrim(Dropped)));
  }
  if (Name == "removeprefix" || Name == "removesuffix") {
    Name == "removeprefix" ? Chars.consume_front(First.str())
                           : Chars.consume_back(First.str());
    return Value::string(Self.slice(Chars));
  }
  if (Name == "isdigit")
    return Value::boolean(!Chars.empty() && llvm::all_of(Chars, llvm::isDigit));
  if (Name == "startswith" || Name == "endswith")
    return Value::boolean(Name == "startswith" ? Chars.starts_with(First.str())
                                               : Chars.ends_with(First.str()));
  if (Name == "lower" || Name == "upper")
    return Value::string(
        Text::derived(Name == "lower" ? Chars.lower() : Chars.upper(),
                      Self.origin(), Self.traits()));
  return std::nullopt;
}

static Result callOnList(Values &Self, StringRef Name, const Call &Given) {
  Value First = Given.at(0);
  auto Found = llvm::find_if(
      Self, [&](const Value &Item) { return compare(Item, First) == 0; });
  if (Name == "copy")
    return Value::list(Self);
  if (Name == "index" && Found != Self.end())
    return Value{Kind::Number, Text(std::to_string(Found - Self.begin()))};
  if (Name == "index" || Name == "count")
    return std::nullopt;
  if (Name == "append" || Name == "add")
    Self.push_back(First);
  else if (Name == "insert")
    Self.insert(Given.at(0).str() == "0" ? Self.begin() : Self.end(),
                Given.at(1));
  else if (Name == "extend" || Name == "update")
    llvm::append_range(Self, First.elements());
  else if ((Name == "remove" || Name == "discard") && Found != Self.end())
    Self.erase(Found);
  else if (Name == "sort")
    sortItems(Self, Given);
  else if (Name == "reverse")
    std::ranges::reverse(Self);
  else
    Self.assign(1, Value::unknown(Given.Where));
  return std::nullopt;
}

static Result callOnDict(const Value &Self, StringRef Name, const Call &Given) {
  Value First = Given.at(0);
  if (Name == "setdefault" && !Self.find(First.str()))
    Self.store(First, Given.at(1));
  if (Name == "get" || Name == "setdefault") {
    if (const Value *Found = Self.find(First.str()))
      return *Found;
    return Self.isKnown() && First.isKnown() ? Result(Given.at(1))
                                             : std::nullopt;
  }
  if (Name == "copy")
    return Value::list(*Self.Items, Kind::Dict);
  if (Name == "update")
    for (const Value &From : {First, Given.Named})
      for (const Value &Key : From.is(Kind::None) ? Values() : From.elements())
        Self.store(Key, From.find(Key.str()) ? *From.find(Key.str()) : Key);
  if (Name != "items" && Name != "keys" && Name != "values")
    return std::nullopt;
  Values Items;
  for (size_t At = 0; At < Self.Items->size(); At += 2) {
    ArrayRef<Value> Pair = ArrayRef(*Self.Items).slice(At, 2);
    Items.push_back(Name == "items" ? Value::list(Pair)
                                    : Pair[Name == "values"]);
  }
  return Value::list(std::move(Items));
}

Result callMethod(const Value &Object, StringRef Name, const Call &Given) {
  if (Object.is(Kind::String))
    return callOnString(Object.Spelling, Name, Given);
  if (Object.is(Kind::List))
    return callOnList(*Object.Items, Name, Given);
  return Object.is(Kind::Dict) ? callOnDict(Object, Name, Given) : std::nullopt;
}

Result attributeOf(const Value &Object, StringRef Name) {
  if (const Value *Field = Object.find(Name))
    return *Field;
  if (Object.is(Kind::Version) && Object.Items->size() > 1 &&
      (Name == "major" || Name == "minor"))
    return (*Object.Items)[Name == "minor"];
  if (!Object.is(Kind::String) || !Object.isKnown())
    return std::nullopt;
  if (Name == "parent")
    return Value::string(path::parent_path(Object.str()));
  if (Name == "name")
    return Value::string(path::filename(Object.str()));
  if (Name == "stem")
    return Value::string(path::stem(Object.str()));
  if (Name == "suffix")
    return Value::string(path::extension(Object.str()));
  return std::nullopt;
}

} // namespace cudalint::python
