#include "Fixes/PassStream.h"
#include "Analysis/Arguments.h"
#include "Fixes/SourceEdits.h"
#include "cudalint/Core/Strings.h"

namespace cudalint {

using namespace syntax;

/// The statements from the one that holds one node to the one that holds the
/// other.
static Range stretchBetween(const Node &One, const Node &Other) {
  auto Outermost = [](const Node *Part, const Node &Without) {
    while (!Part->Parent->contains(Without))
      Part = Part->Parent;
    return Part->Tokens;
  };
  Range First = Outermost(&One, Other), Second = Outermost(&Other, One);
  return {std::min(First.Begin, Second.Begin), std::max(First.End, Second.End)};
}

/// Whether the name has the same variable and value at \p Work.
static bool meansTheSameAt(const Code &In, const Name &Named,
                           const Node &Stream, const Node &Work) {
  const auto &Object = *as<Variable>(Named.Meant);
  auto IsInScope = [&](const Variable &Each) {
    return Work.Children.front()->Tokens.Begin > Each.At &&
           (Each.Use != Variable::Role::Local ||
            Each.Parent->Parent->contains(Work));
  };
  return IsInScope(Object) &&
         llvm::none_of(
             In.tree().namesOf(Named.Spelling, stretchBetween(Named, Work)),
             [&](const Name *Each) {
               if (Each->isDeclared() || Each->Meant != &Object) {
                 const auto *Rival = as<Variable>(Each->Meant);
                 return Rival && Rival != &Object && Rival->isLocal() &&
                        IsInScope(*Rival);
               }
               if (const Invocation *Taker = callTaking(*Each))
                 return Taker->foreignName().contains("Destroy");
               // A method is taken to leave the object's stream alone.
               Use Mention = classify(*Each, In.frame());
               return Mention.How != Use::Kind::Read &&
                      (Mention.Path.empty()
                           ? !as<Member>(Each->Parent)
                           : Mention.Path.back() ==
                                     In.tokens()[Stream.Tokens.End - 1].Text &&
                                 (Mention.Value ||
                                  as<Unary>(Mention.Whole->Parent)));
             });
}

/// Whether a test after \p Work may be what makes the name usable.
static bool isGuarded(const Code &In, const Name &Pointer, const Node &Work) {
  return llvm::any_of(
      In.tree().namesOf(Pointer.Spelling, {Work.Tokens.End, Pointer.At}),
      [](const Name *Each) {
        const If *Branch = enclosing<If>(*Each);
        return !as<Member>(Each->Parent) && Branch && Branch->Test &&
               Branch->Test->contains(*Each);
      });
}

/// A second call may well give another stream.
static bool mayHandOutStreams(const Invocation &Call) {
  StringRef Function = Call.name() ? Call.name()->Spelling : "";
  return containsAnyInsensitive(
      Function, {"next", "pool", "create", "new", "make", "acquire"});
}

std::optional<Fix> passStream(const Code &In, const DefaultWork &Work,
                              const Node &Stream) {
  bool IsSame = true;
  walk(&Stream, [&](const Node &Each) {
    const auto *Named = as<Name>(&Each);
    if (Named && !Named->isMember() && as<Variable>(Named->Meant))
      IsSame &=
          meansTheSameAt(In, *Named, Stream, *Work.Whole) &&
          !(as<Member>(Named->Parent) && isGuarded(In, *Named, *Work.Whole));
    if (const auto *Call = as<Invocation>(&Each))
      IsSame &= !mayHandOutStreams(*Call);
    return true;
  });
  const auto *Call = as<Invocation>(Work.Whole);
  Span Typed = typedSpan(In, Stream),
       Function = Call ? typedSpan(In, *Call->Callee) : Span();
  if (!Work.Settings || !IsSame || !Typed ||
      (Work.NeedsAsync && Function.text() != Work.Name))
    return std::nullopt;
  Span Last = In.spellingBeside(Call ? Call->name()->At : Work.Whole->At,
                                *Work.Settings->Children.back());
  if (!Last ||
      In.source().isInMacroDefinition(In.tokens()[Work.Settings->Tokens.Begin]))
    return std::nullopt;
  Fix Remedy{false, "pass " + Typed.text().str(), {}};
  if (Work.NeedsAsync)
    Remedy.Edits.push_back({Function, Work.Name + "Async"});
  Remedy.Edits.push_back(
      {Last.atEnd(), (Work.Padding + ", " + Typed.text()).str()});
  return Remedy;
}

} // namespace cudalint
