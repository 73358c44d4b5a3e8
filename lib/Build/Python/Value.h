// What a Python expression comes to.

#ifndef CUDALINT_LIB_BUILD_PYTHON_VALUE_H
#define CUDALINT_LIB_BUILD_PYTHON_VALUE_H

#include "Syntax.h"
#include <memory>
#include <optional>

namespace cudalint::python {

struct Value;
using Values = std::vector<Value>;

struct Value {
  enum class Kind {
    Unknown,
    None,
    Bool,
    Number,
    /// Also a path. Parts of it may be unknown.
    String,
    /// An unknown item stands for any number of them.
    List,
    /// A list of numbers.
    Version,
    /// Also an object. Items holds a key, then its value; an unknown key stands
    /// for any number of them.
    Dict,
    Function,
    /// Something that is imported or built in, by its dotted name.
    Symbol,
  };

  Kind Type = Kind::Unknown;
  /// What `str()` would give, so that a number keeps its origin too.
  Text Spelling = Text::unknown({});
  /// Shared, since a change through one name shows through all.
  std::shared_ptr<Values> Items;
  const Node *Definition = nullptr;

  static Value unknown(Span From, uint8_t Traits = Text::None) {
    return {Kind::Unknown, Text::unknown(From, Traits)};
  }
  static Value none() { return {Kind::None, Text("None")}; }
  static Value boolean(bool Truth) {
    return {Kind::Bool, Text(Truth ? "True" : "False")};
  }
  static Value string(Text Chars) { return {Kind::String, std::move(Chars)}; }
  static Value string(StringRef Chars) { return string(Text(Chars)); }
  static Value list(Values Items, Kind Type = Kind::List) {
    return {Type, Text::unknown({}),
            std::make_shared<Values>(std::move(Items))};
  }
  static Value strings(ArrayRef<Text> Items);

  bool is(Kind Wanted) const { return Type == Wanted; }
  bool isSequence() const { return is(Kind::List) || is(Kind::Version); }
  StringRef str() const { return Spelling.str(); }
  /// Of a container: whether each item is, without looking into those.
  bool isKnown() const;
  std::optional<double> number() const;
  /// Those of the value and of its items.
  uint8_t traits() const;
  Value overridable() const;

  /// What a loop over it gives.
  Values elements() const;
  /// A dictionary's value; null if it has none, or is something else.
  Value *find(StringRef Key) const;
  void store(const Value &Key, Value Stored) const;
};

/// Negative, zero or positive; nothing if the order cannot be told.
std::optional<int> compare(const Value &Left, const Value &Right);

/// Any binary operator but `and` and `or`. Nothing if the result is unknown.
std::optional<Value> applyOperator(StringRef Operator, const Value &Left,
                                   const Value &Right);

/// \p Tail below the folder \p Head, unless it is absolute.
Text joinPath(const Text &Head, const Text &Tail);

} // namespace cudalint::python

#endif
