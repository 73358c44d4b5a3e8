// What code does with a variable, and what the variable then holds.

#ifndef CUDALINT_SOURCE_VARIABLES_H
#define CUDALINT_SOURCE_VARIABLES_H

#include "cudalint/Source/Constants.h"

namespace cudalint::syntax {

/// Names of fields, the outermost first.
using FieldPath = SmallVector<StringRef, 2>;

/// A variable, or a field within one: `a.b->c`.
struct Place {
  /// A field of `this` is a Root too.
  const Variable *Root = nullptr;
  FieldPath Path;

  /// No Root unless the expression has that form.
  static Place of(const Node *Expression, const Frame &In);
  bool operator==(const Place &) const = default;
};

/// One mention of a variable.
struct Use {
  enum class Kind {
    Read,
    /// By `=`; Value is what it is given.
    Assigned,
    /// By `+=`, `++` and the like.
    Updated,
    /// Its address or a reference to it is taken, or a method is called on it.
    /// Taker is the call that gets that, if any.
    Exposed,
    /// Taker is a function that the project does not declare, which may take it
    /// by reference.
    Passed,
  };

  Kind How = Kind::Read;
  /// The mention, with the fields that follow it.
  const Node *Whole = nullptr;
  FieldPath Path;
  const Node *Value = nullptr;
  const Invocation *Taker = nullptr;
};

/// The names that mean the variable, in the order of the text. For a field,
/// every member of that name whose object may be of its class.
SmallVector<const Name *> mentionsOf(const Variable &Object, const Frame &In);
Use classify(const Name &Mention, const Frame &In);
/// Likewise, for what is done with one element of an array.
Use classify(const Subscript &Element, const Frame &In);
bool isNeverChanged(const Variable &Object, const Frame &In);

/// Whether \p First runs before \p Second whenever that runs.
bool alwaysPrecedes(const Node &First, const Node &Second);

/// Where a field of \p Whole gets its value; with no \p Path, where the
/// variable or field does that \p Whole names. No expression if that is not
/// sure. A field that is left out is the number Implied.
struct Source : Operand {
  std::optional<int64_t> Implied;
};
Source sourceOf(const Node *Whole, ArrayRef<StringRef> Path, const Frame &In);
/// Follows variables and casts for as long as their source is sure.
Operand originalOf(Operand Value);

} // namespace cudalint::syntax

#endif
