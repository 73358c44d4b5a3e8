// Spells the template arguments that host code gives a kernel, for Clang.

#include "Device/DeviceCode.h"
#include "cudalint/Source/Templates.h"
#include "llvm/ADT/StringExtras.h"

namespace cudalint {

using namespace syntax;
using Spelling = std::optional<std::string>;

/// Nothing for what is within a function or a template.
static Spelling spellName(const Decl &Named) {
  for (const Scope *Each = Named.Owner; Each; Each = Each->Parent)
    if (Each->Is > Scope::Kind::Class)
      return std::nullopt;
  if (Named.Spelling.empty())
    return std::nullopt;
  return "::" + Named.Owner->path() + Named.Spelling.str();
}

static Spelling spellArguments(ArrayRef<Argument> Arguments);

static Spelling spellType(const Type &Given) {
  if (!Given.isKnown() || Given.Callable || Given.IsArray)
    return std::nullopt;
  Spelling Text =
      Given.Record ? spellName(*Given.Record) : Given.Spelling.str();
  for (const Name *Each = Given.Foreign; Each && Each->Qualifier;
       Each = Each->Qualifier)
    Text = Each->qualifier().str() + "::" + *Text;
  Spelling Arguments =
      Given.Arguments.empty() ? "" : spellArguments(Given.Arguments);
  if (!Text || !Arguments)
    return std::nullopt;
  return (Given.IsConst && !Given.Pointers ? "const " : "") + *Text +
         *Arguments + std::string(Given.Pointers, '*');
}

static Spelling spellArgument(const Argument &Given) {
  if (Given.Function)
    return spellName(*Given.Function);
  Spelling Type = spellType(Given.Of);
  if (!Given.Number)
    return Type;
  std::string Digits = llvm::toString(*Given.Number, 10);
  return Type ? "(" + *Type + ")" + Digits : Digits;
}

static Spelling spellArguments(ArrayRef<Argument> Arguments) {
  SmallVector<std::string> Parts;
  for (const Argument &Each : Arguments) {
    Spelling Part = spellArgument(Each);
    if (!Part)
      return std::nullopt;
    Parts.push_back(std::move(*Part));
  }
  return "< " + llvm::join(Parts, ", ") + " >";
}

std::string spellInstantiation(const Routine &Template, const Frame &In) {
  const Scope *Head = templateHeadOf(Template);
  Spelling Name = spellName(Template);
  Spelling Arguments = Head ? spellArguments(argumentsOf(*Head, In))
                       : Template.isTemplated() ? Spelling()
                                                : "";
  return Name && Arguments ? *Name + *Arguments : "";
}

} // namespace cudalint
