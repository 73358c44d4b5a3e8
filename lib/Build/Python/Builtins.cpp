// The built-in functions that need no interpreter.

#include "Interpreter.h"

namespace cudalint::python {

using Kind = Value::Kind;
using Result = std::optional<Value>;

static Result toNumber(const Value &From, bool IsWhole) {
  if (From.is(Kind::Bool))
    return Value{Kind::Number, Text(From.str() == "True" ? "1" : "0")};
  Value Number{Kind::Number, From.Spelling.trim()};
  if (!Number.number() || (IsWhole && Number.str().contains('.')))
    return std::nullopt;
  return Number;
}

static Result toVersion(const Value &From) {
  Values Numbers;
  for (const Text &Part : From.Spelling.split('.'))
    Numbers.push_back(toNumber(Value::string(Part), true).value_or(Value()));
  Value Version = Value::list(std::move(Numbers), Kind::Version);
  Version.Spelling = From.Spelling;
  return Version.isKnown() ? Result(Version) : std::nullopt;
}

static Result extremeOf(const Values &Items, int Sign) {
  Result Best;
  for (const Value &Item : Items) {
    std::optional<int> Order = compare(Item, Best.value_or(Item));
    if (!Order)
      return std::nullopt;
    if (!Best || *Order * Sign > 0)
      Best = Item;
  }
  return Best;
}

void sortItems(Values &Items, const Call &Given) {
  auto IsComparable = [&](const Value &Each) {
    return compare(Each, Items.front()).has_value() && !Each.Items;
  };
  if (Given.Named.find("key") || !llvm::all_of(Items, IsComparable))
    return;
  std::ranges::stable_sort(Items, [](const Value &Left, const Value &Right) {
    return compare(Left, Right) < 0;
  });
  if (Given.Named["reverse"].isTrue())
    std::ranges::reverse(Items);
}

static Value indicesOf(const Value &Sequence) {
  Values Indices;
  for (size_t Count = Sequence.elements().size(); Indices.size() < Count;)
    Indices.push_back(Value::integer(Indices.size()));
  return Value::list(std::move(Indices));
}

/// Nothing if an unknown item, which stands for any number, may shift the rest.
static Result zipped(ArrayRef<Value> Lists) {
  if (Lists.empty() || !llvm::all_of(Lists, [](const Value &Each) {
        return Each.Items && Each.isKnown();
      }))
    return std::nullopt;
  Values Rows(Lists.front().elements().size());
  for (Value &Row : Rows)
    Row = Value::list({});
  for (const Value &Column : Lists) {
    Values Items = Column.elements();
    Rows.resize(std::min(Rows.size(), Items.size()));
    for (auto [Row, Item] : llvm::zip(Rows, Items))
      Row.Items->push_back(Item);
  }
  return Value::list(std::move(Rows));
}

/// `any` is decided by an item that is true, and `all` by one that is false.
static Result quantify(const Values &Items, bool Deciding) {
  auto IsBool = [](const Value &Each) { return Each.is(Kind::Bool); };
  if (llvm::any_of(Items, [&](const Value &Each) {
        return IsBool(Each) && Each.isTrue() == Deciding;
      }))
    return Value::boolean(Deciding);
  return llvm::all_of(Items, IsBool) ? Result(Value::boolean(!Deciding))
                                     : std::nullopt;
}

Result callBuiltin(StringRef Name, const Call &Given) {
  Value First = Given.at(0);
  if (isOneOf(Name, {"str", "os.fspath", "pathlib.Path"}))
    return Value::string(First.Spelling);
  if (Name == "int" || Name == "float")
    return toNumber(First, Name == "int");
  if (Name.ends_with("Version") || Name.ends_with("parse_version") ||
      Name.ends_with("version.parse"))
    return toVersion(First);
  if (isOneOf(Name, {"list", "tuple", "set"}))
    return Value::list(First.is(Kind::None) ? Values() : First.elements());
  if (Name == "reversed") {
    Values Items = First.elements();
    return Value::list({Items.rbegin(), Items.rend()});
  }
  if (Name == "sorted") {
    Values Items = First.elements();
    sortItems(Items, Given);
    return Value::list(std::move(Items));
  }
  if (Name == "zip")
    return zipped(Given.Positional);
  if (Name == "enumerate" && First.Items && Given.Positional.size() == 1 &&
      Given.Named.Items->empty())
    return zipped({indicesOf(First), First});
  if (Name == "sum" && Given.at(1).is(Kind::List)) {
    Values All = Given.at(1).elements();
    for (const Value &Part : First.elements())
      llvm::append_range(All, Part.elements());
    return Value::list(std::move(All));
  }
  if (Name == "any" || Name == "all")
    return quantify(First.elements(), /*Deciding=*/Name == "any");
  if (Name == "dict" && Given.Positional.empty())
    return Given.Named;
  if (Name == "len" && First.Items && First.isKnown())
    return Value{Kind::Number, Text(std::to_string(First.elements().size()))};
  if ((Name == "min" || Name == "max") && Given.Named.Items->empty())
    return extremeOf(Given.Positional.size() == 1 ? First.elements()
                                                  : Given.Positional,
                     Name == "max" ? 1 : -1);
  return std::nullopt;
}

} // namespace cudalint::python
