#include "Usage/Code.h"

namespace cudalint {

static constexpr unsigned MaxStatementDepth = 200;
/// Keeps look-ups in huge generated functions from being quadratic.
static constexpr uint32_t MaxLookBack = 20'000;

Span Code::spellingBeside(uint32_t Near, Range Part) const {
  if (Part.empty())
    return {};
  Span Anchor = spelling(Near);
  auto SpanOf = [&](uint32_t At) {
    if (Source.isInMacroDefinition(Tokens[Near]))
      return Source.isInMacroDefinition(Tokens[At]) ? spelling(At) : Span();
    return place(At);
  };
  Span First = SpanOf(Part.Begin), Last = SpanOf(Part.End - 1);
  if (!Anchor || First.File != Anchor.File || Last.File != Anchor.File ||
      First.Begin < Anchor.End || Last.End <= First.Begin)
    return {};
  // A macro with arguments at either end would be cut in two.
  Span Whole{Anchor.File, First.Begin, Last.End};
  StringRef All = Anchor.File->contents(), Blanks = " \t\r\n\\";
  StringRef Before = All.take_front(Whole.Begin).rtrim(Blanks).take_back();
  StringRef After = All.substr(Whole.End).ltrim(Blanks).take_front();
  bool IsWhole = StringRef("(,<").contains(Before) &&
                 StringRef("),>").contains(After) &&
                 Whole.text().count('(') == Whole.text().count(')') &&
                 !Whole.text().contains('#');
  return IsWhole ? Whole : Span();
}

bool Code::declares(StringRef Name) const {
  return Declared.Functions.contains(Name) || Declared.Classes.contains(Name) ||
         Declared.Aliases.contains(Name) || Declared.Variables.contains(Name);
}

SmallVector<Range> Code::argumentsOf(uint32_t At) const {
  if (!Tokens.opens(At + 1, "("))
    return {};
  return Tokens.splitAtCommas(Tokens.inside(At + 1));
}

uint32_t Code::openingAround(uint32_t At) const {
  for (; At < Tokens.size() && !Tokens[At].is(";"); At = Tokens.skip(At))
    if (Tokens[At].Partner < At)
      return Tokens[At].Partner;
  return NoIndex;
}

Range Code::stripCasts(Range Expression) const {
  while (!(Expression = Tokens.stripParentheses(Expression)).empty()) {
    uint32_t At = Expression.Begin, After = NoIndex;
    if (Tokens[At].Text.ends_with("_cast"))
      After = Tokens.skipTemplateArguments(At + 1);
    else if (Tokens.opens(At, "(") && Tokens[Tokens[At].Partner - 1].is("*"))
      After = Tokens.skip(At);
    if (After >= Expression.End)
      break;
    Expression.Begin = After;
  }
  return Expression;
}

static const Definition *definitionBefore(const Declarations &Declared,
                                          uint32_t At) {
  auto After = std::ranges::upper_bound(Declared.Definitions, At, {},
                                        &Definition::NameToken);
  return After == Declared.Definitions.begin() ? nullptr : &*std::prev(After);
}

const Definition *Code::functionAt(uint32_t At) const {
  const Definition *Last = definitionBefore(Declared, At);
  bool Holds = Last && Last->Body < At && At <= Tokens[Last->Body].Partner;
  return Holds ? Last : nullptr;
}

const Definition *Code::onlyDefinitionOf(StringRef Name) const {
  auto Known = Declared.Functions.find(Name);
  return Known == Declared.Functions.end() ||
                 Known->second.Definitions.size() != 1
             ? nullptr
             : &Declared.Definitions[Known->second.Definitions.front()];
}

SmallVector<uint32_t> Code::callsOf(const Definition &Function) const {
  SmallVector<uint32_t> Calls;
  for (uint32_t At = 0; At < Tokens.size(); ++At)
    if (Tokens[At].is(Function.Head.Name) && Tokens.opens(At + 1, "(") &&
        functionAt(At))
      Calls.push_back(At);
  return Calls;
}

size_t Code::positionOf(const Declarator &Parameter,
                        const Definition &Function) const {
  return llvm::count_if(parametersAt(Tokens, Function.Parameters),
                        [&](Range Each) { return Each.End <= Parameter.Name; });
}

Range Code::headOf(uint32_t Name) const {
  uint32_t Begin = Name;
  while (Begin && !Tokens[Begin - 1].isAny({";", "{", "}"}))
    --Begin;
  return {Begin, Name};
}

/// The declarator whose name is at \p Name, if that is where one has its name.
static std::optional<Declarator>
declaratorAt(const TokenList &Tokens, uint32_t Name, uint32_t Parameters) {
  uint32_t Begin = Name;
  while (Begin && !Tokens.opensGroup(Begin - 1) &&
         !Tokens[Begin - 1].isAny({";", "}"}))
    Begin = std::min(Begin - 1, Tokens[Begin - 1].Partner);
  uint32_t Open = Begin - 1, End = Name;
  while (End < Tokens.size() && !Tokens[End].isAny({";", ")", "]", "}"}))
    End = Tokens.skip(End);

  SmallVector<Declarator, 1> Found;
  if (Open == Parameters ||
      (Tokens[Open].is("(") && Tokens[Open - 1].is("]"))) {
    for (Range Part : Tokens.splitAtCommas({Begin, End}))
      if (std::optional<Declarator> Each = parseDeclarator(Tokens, Part))
        Found.push_back(*Each);
  } else if (Tokens[Open].isAny({";", "{", "}"}) ||
             Tokens[Open - 1].is("for")) {
    Found = parseDeclarators(Tokens, {Begin, End});
  }
  for (const Declarator &Each : Found)
    if (Each.Name == Name)
      return Each;
  return std::nullopt;
}

std::optional<Declarator> Code::localDeclarationOf(uint32_t Use) const {
  const Definition *In = functionAt(Use);
  if (!In || isMember(Use) || Tokens[Use - 1].is("::"))
    return std::nullopt;
  for (uint32_t At = Use; At > In->Parameters && At + MaxLookBack > Use; --At) {
    const Token &Tok = Tokens[At], &Before = Tokens[At - 1];
    if (Tok.is("}") && Tok.Partner != NoIndex)
      At = Tok.Partner;
    else if (Tok.is(Tokens[Use].Text) &&
             (Before.isWord() || Before.isAny({"*", "&", ",", ">", ">>"})))
      if (auto Found = declaratorAt(Tokens, At, In->Parameters))
        return Found;
  }
  return std::nullopt;
}

std::optional<Declarator> Code::declarationOf(uint32_t At) const {
  if (std::optional<Declarator> Local = localDeclarationOf(At))
    return Local;
  auto Found = Declared.Variables.find(Tokens[At].Text);
  if (Found == Declared.Variables.end())
    return std::nullopt;
  if (const Definition *Method = functionAt(At);
      Method && !Method->Head.Class.empty() &&
      (!isMember(At) || Tokens[At - 2].is("this")))
    for (const DeclaredVariable &Each : Found->second)
      if (Each.Class == Method->Head.Class)
        return Each.Syntax;
  // A global may be declared before it is defined.
  bool IsOneVariable =
      Found->second.size() == 1 ||
      llvm::all_of(llvm::drop_end(Found->second), [&](const auto &Each) {
        return Tokens.mentions(Each.Syntax.Type, "extern") &&
               Found->second.back().Class.empty();
      });
  return IsOneVariable ? std::optional(Found->second.back().Syntax)
                       : std::nullopt;
}

bool Code::hasType(const Declarator &Variable,
                   ArrayRef<StringRef> Words) const {
  auto Names = [&](Range Type) {
    return llvm::any_of(
        Words, [&](StringRef Word) { return Tokens.mentions(Type, Word); });
  };
  for (uint32_t At = Variable.Type.Begin; At < Variable.Type.End; ++At) {
    // Only `typedef T name;`: templates give a `using` many meanings.
    auto Alias = Declared.Aliases.find(Tokens[At].Text);
    if (Alias != Declared.Aliases.end() && Alias->second.Type.size() == 1 &&
        !Declared.TemplateParameters.contains(Alias->first) &&
        Tokens[Alias->second.Name - 2].is("typedef") &&
        Names(Alias->second.Type))
      return true;
  }
  return Names(Variable.Type);
}

SmallVector<uint32_t> Code::usesOf(const Declarator &Local) const {
  SmallVector<uint32_t> Uses;
  int Depth = 0;
  // A parameter's scope ends with the body.
  uint32_t End = Tokens.size();
  if (const Definition *Function = definitionBefore(Declared, Local.Name);
      Function && Function->Body != NoIndex && Local.Name < Function->Body)
    End = Tokens.skip(Function->Body);
  for (uint32_t At = Local.Name + 1; At < End && Depth >= 0; ++At) {
    Depth += Tokens[At].is("{") - Tokens[At].is("}");
    if (Tokens[At].is(Tokens[Local.Name].Text) && !isMember(At))
      Uses.push_back(At);
  }
  return Uses;
}

uint32_t Code::skipStatement(uint32_t At, unsigned Depth) const {
  if (Depth > MaxStatementDepth || Tokens.opens(At, "{"))
    return Tokens.skip(At);
  if (std::optional<IfStatement> If = ifAt(At, Depth + 1))
    return If->End;
  if (Tokens[At].isAny({"for", "while", "switch"}))
    return skipStatement(Tokens.skip(At + 1), Depth + 1);
  // A macro from a missing header may have no semicolon, and may own a block.
  if (looksLikeMacro(Tokens[At].Text) && Tokens.opens(At + 1, "(")) {
    uint32_t After = Tokens.skip(At + 1);
    if (Tokens[After].isWord() || Tokens[After].is("{"))
      return Tokens[After].isWord() ? After : Tokens.skip(After);
  }
  while (At < Tokens.size() && !Tokens[At].isAny({";", "}"}))
    At = Tokens.skip(At);
  return At + Tokens[At].is(";");
}

std::optional<IfStatement> Code::ifAt(uint32_t At, unsigned Depth) const {
  uint32_t Open = At + 1 + Tokens[At + 1].is("constexpr");
  if (!Tokens[At].is("if") || !Tokens.opens(Open, "("))
    return std::nullopt;
  IfStatement If{Tokens.inside(Open)};
  If.End = skipStatement(Tokens.skip(Open), Depth);
  If.Then = {Tokens.skip(Open), If.End};
  if (Tokens[If.End].is("else")) {
    If.Else = {If.End + 1, skipStatement(If.End + 1, Depth)};
    If.End = If.Else.End;
  }
  return If;
}

bool Code::isInBranchWithout(uint32_t At, uint32_t Other) const {
  for (uint32_t Index = functionAt(At)->Body; Index < At; ++Index) {
    if (Tokens[Index].is("switch") && At < skipStatement(Index))
      return true;
    if (std::optional<IfStatement> If = ifAt(Index))
      for (Range Branch : {If->Then, If->Else})
        if (Branch.contains(At) && !Branch.contains(Other))
          return true;
  }
  return false;
}

bool Code::isInLambda(uint32_t At, uint32_t Since) const {
  for (uint32_t Index = Since; Index < At; ++Index)
    if (std::optional<Lambda> Found = lambdaAt(Tokens, Index);
        Found && At < Tokens.skip(Found->Body))
      return true;
  return false;
}

} // namespace cudalint
