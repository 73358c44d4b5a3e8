// Joins the arguments of calls and launches to the parameters that take them.

#ifndef CUDALINT_LIB_RULES_ANALYSIS_ARGUMENTS_H
#define CUDALINT_LIB_RULES_ANALYSIS_ARGUMENTS_H

#include "cudalint/Source/Code.h"

namespace cudalint {

/// The place of an item in the list that holds it.
size_t positionOf(const syntax::Node &Item);
/// The call that has the node for an argument, or null.
const syntax::Invocation *callTaking(const syntax::Node &Argument);
/// One for each overload that may be meant. None if the node is no argument,
/// or the project does not say what takes it.
SmallVector<const syntax::Variable *, 1>
parametersTaking(const syntax::Node &Argument, const syntax::Frame &In);
/// What the unit's calls and launches give to a parameter.
SmallVector<const syntax::Node *>
argumentsGivenTo(const syntax::Variable &Parameter, const syntax::Frame &In);

/// The variable that a name or a member means, or null.
const syntax::Variable *variableOf(const syntax::Node *Expression,
                                   const syntax::Frame &In);
/// Null unless the node applies one of these.
const syntax::Binary *asOperation(const syntax::Node *Expression,
                                  std::initializer_list<StringRef> Operators);
inline const syntax::Node *otherOperand(const syntax::Binary &Joined,
                                        const syntax::Node *One) {
  return Joined.Left == One ? Joined.Right : Joined.Left;
}
bool isSizeof(const syntax::Node *Expression);
/// The text of a node for a message, as it is typed if that is short.
std::string quote(const Code &In, const syntax::Node &Part);

} // namespace cudalint

#endif
