// Finds the calls in an expression, in the order in which they happen.

#include "BodyParser.h"
#include "cudalint/Cuda/ApiTables.h"
#include "cudalint/Cuda/Library.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/SaveAndRestore.h"

namespace cudalint {

using Kind = FlowNode::Kind;

/// A `bool` that the function is given and never sets. One that it sets is
/// mostly "all is well so far", whose other side is an error being handled.
bool BodyParser::isOutsideFlag(StringRef Name) {
  const Declarator *Syntax = findVariable(Name);
  const Variable *Local = findLocal(Name);
  return Syntax && Tokens[Syntax->Type.End - 1].is("bool") &&
         (!Local || (Local->IsParameter && !Local->Version));
}

void BodyParser::scan(Range Expression, Destination To) {
  llvm::SaveAndRestore Deeper(Depth, Depth + 1);
  if (isTooDeep())
    return;
  // In `verbose && check()` the call need not happen.
  uint32_t Operator = Expression.Begin + 1 + Tokens[Expression.Begin].is("!");
  FlowBuilder::Frontier Skipping;
  if (Operator < Expression.End && Tokens[Operator].isAny({"&&", "||"}) &&
      isOutsideFlag(Tokens[Operator - 1].Text))
    Skipping = Flow.frontier();
  llvm::scope_exit Rejoin([&] { Flow.merge(Skipping); });

  for (uint32_t At = Expression.Begin; At < Expression.End;) {
    const Token &Tok = Tokens[At];
    if (Tok.isWord())
      At = scanWord({At, Expression.End}, To);
    else if (!Tokens.opensGroup(At))
      ++At;
    else if (Tok.Type == Token::Kind::LaunchOpen)
      At = scanLaunch(At);
    else
      At = scanGroup({At, Expression.End}, To);
  }
}

uint32_t BodyParser::scanGroup(Range Rest, Destination To) {
  uint32_t Open = Rest.Begin, After = Tokens.skip(Open);
  Range Inner = Tokens.inside(Open);
  if (std::optional<Lambda> Found = lambdaAt(Tokens, Open)) {
    inlineLambda(*Found);
    return Tokens.skip(Found->Body);
  }
  // A statement expression, a macro's argument, or a local class.
  if (Tokens[Open].is("{") && Tokens.find(Inner, ";") != Inner.End) {
    parseBlock(Inner);
    return After;
  }
  scan(Inner, Tokens[Open].is("[") ? Destination() : To);
  // `(*pointer)(x)` and `table[i](x)`
  bool IsPointer = Tokens[Open].is("(") && Tokens[Inner.Begin].is("*");
  uint32_t Name = IsPointer ? Inner.End - 1 : Open - 1;
  if ((!IsPointer && !Tokens[Open].is("[")) || After >= Rest.End ||
      !Tokens.opens(After, "(") || !findVariable(Tokens[Name].Text))
    return After;
  Call Made = callOf(Name);
  describeObjectCall(*findVariable(Made.Name), Made);
  scanCall(std::move(Made), After, {}, To);
  return Tokens.skip(After);
}

BodyParser::QualifiedName BodyParser::readName(Range Rest) {
  QualifiedName Name{Rest.Begin, Tokens[Rest.Begin - 1].is("::") ? "::" : ""};
  while (true) {
    StringRef Word = Tokens[Name.Last].Text;
    Name.End = Name.Last + 1;
    Name.TemplateArguments = {};
    if (Tokens[Name.End].is("<") && !findLocal(Word)) {
      bool IsKnown =
          Declared.Functions.contains(Word) || Declared.Classes.contains(Word);
      uint32_t After = Tokens.skipTemplateArguments(Name.End, IsKnown);
      if (After <= Rest.End &&
          (IsKnown || Tokens[After].isAny({"(", "::", "{"}) ||
           Tokens[After].Type == Token::Kind::LaunchOpen)) {
        Name.TemplateArguments = {Name.End + 1, After - 1};
        Name.End = After;
      }
    }
    uint32_t Next = Name.End + 1 + Tokens[Name.End + 1].is("template");
    if (!Tokens[Name.End].is("::") || Next >= Rest.End ||
        !Tokens[Next].isWord())
      return Name;
    Name.Qualifier = Word;
    Name.Last = Next;
  }
}

/// The `.` or `->` before the name at \p At, or NoIndex.
static uint32_t accessBefore(const TokenList &Tokens, uint32_t At) {
  At -= Tokens[At - 1].is("template") ? 2 : 1;
  return Tokens[At].isAny({".", "->"}) ? At : NoIndex;
}

uint32_t BodyParser::scanWord(Range Rest, Destination To) {
  uint32_t At = Rest.Begin;
  const Token &Word = Tokens[At];
  if (Tokens.opens(At + 1, "(") &&
      (Word.isAny({"sizeof", "alignof", "static_assert"}) ||
       (takesAttributeArguments(Word) && !Word.is("throw"))))
    return Tokens.skip(At + 1);
  if (isSyntaxKeyword(Word.Text))
    return At + 1;

  QualifiedName Name = readName(Rest);
  if (Variable *Local = accessBefore(Tokens, At) == NoIndex && Name.Last == At
                            ? findLocal(Word.Text)
                            : nullptr) {
    Flow.read(Local->Id);
    Local->Version += isAssigned(Tokens, At);
    if (Local->Id < 32)
      Result.IgnoredParameters &= ~(1U << Local->Id);
  }
  bool IsCalled = Name.End < Rest.End &&
                  (Tokens.opens(Name.End, "(") ||
                   (Tokens.opens(Name.End, "{") &&
                    Declared.Classes.contains(Tokens[Name.Last].Text)));
  if (!IsCalled && Tokens[At - 1].is("new") &&
      Declared.ClassesWithConstructor.contains(Tokens[Name.Last].Text)) {
    scanCall(callOf(Name.Last), NoIndex, {}, {});
    return Name.End;
  }
  if (!IsCalled) {
    if (accessBefore(Tokens, At) == NoIndex &&
        Tokens[Name.End].Type != Token::Kind::LaunchOpen)
      scanReference(Name, To);
    return Name.End;
  }

  Call Made = describeCall(At, Name);
  std::string Callee = Made.Name;
  bool IsPlain = Made.How == Call::Kind::Plain;
  scanCall(std::move(Made), Name.End, Name.TemplateArguments, To);
  if (IsPlain)
    scanSpecialCall(Callee, Name.Last, Name.End);
  uint32_t After = Tokens.skip(Name.End);
  if (After >= Rest.End || !Tokens.opens(After, "("))
    return After;
  // `Functor<T>()(x)`, or a call of a returned pointer.
  Call Second = callOf(Name.Last);
  if (Declared.Classes.contains(Second.Name))
    describeObjectCall({Name.Last, {Name.Last, Name.Last + 1}}, Second);
  else
    Second.How = Call::Kind::Indirect;
  scanCall(std::move(Second), After, {}, To);
  return Tokens.skip(After);
}

/// A name that is not called may still be a function's.
void BodyParser::scanReference(const QualifiedName &Name, Destination To) {
  StringRef Word = Tokens[Name.Last].Text;
  Call::Kind How = To.Arguments ? Call::Kind::Passed : Call::Kind::AddressTaken;
  if (const Variable *Local = findLocal(Word)) {
    if (Local->Lambda.empty())
      return;
    Call Made = callOf(Name.Last, How);
    Made.Name = Local->Lambda;
    addCall(std::move(Made), To);
    return;
  }
  // As the argument of an unknown macro, the name may just be a string.
  bool MayBeStringified = Tokens[Name.Last - 1].is("(") &&
                          looksLikeMacro(Tokens[Name.Last - 2].Text);
  if (Word.size() > 4 && !MayBeStringified && Name.Qualifier.size() <= 2 &&
      !Tokens[Name.Last - 1].isAny({"*", "{", ";"}) &&
      !isAssigned(Tokens, Name.Last) && libraryOfFunction(Word) &&
      !findVariable(Word)) {
    addCall(callOf(Name.Last, How), To);
    return;
  }
  auto Known = Declared.Functions.find(Word);
  if (Known == Declared.Functions.end() || Known->second.IsDeviceCode ||
      Declared.Classes.contains(Word) ||
      (Name.Qualifier.empty() &&
       (Known->second.IsMethod || findVariable(Word))))
    return;
  Call Made = callOf(Name.Last, How);
  Made.Qualifier = Name.Qualifier;
  addCall(std::move(Made), To);
}

Call BodyParser::callOf(uint32_t NameToken, Call::Kind How) const {
  Call Made;
  Made.How = How;
  Made.Name = Tokens[NameToken].Text;
  Made.Where = Places.place(Tokens[NameToken]);
  Made.NeedsUndefinedMacro = Tokens[NameToken].NeedsUndefinedMacro;
  if (How == Call::Kind::Passed || How == Call::Kind::AddressTaken)
    Made.Arguments = NoIndex;
  return Made;
}

/// A call of a variable: of its `operator()`, or of the function it points to.
void BodyParser::describeObjectCall(const Declarator &Object,
                                    Call &Made) const {
  Made.How = Call::Kind::Indirect;
  if (uint32_t Open = parametersOf(Object); Open != NoIndex) {
    Made.Shape = shapeAt(Tokens, Open);
    Made.ReturnType = lastTypeWord(
        Tokens, Tokens[Open - 1].is(")") ? Tokens[Open - 1].Partner : Open);
  } else if (classesOf(Object, Made.ReceiverClasses)) {
    Made.How = Call::Kind::Member;
    Made.Name = "operator()";
    Made.IsReceiverKnown = true;
  }
}

/// \p Last is the last token of the object before `.` or `->`.
void BodyParser::describeReceiver(uint32_t Last, Call &Made) {
  while (Tokens[Last].is("]") && Tokens[Last].Partner != NoIndex)
    Last = Tokens[Last].Partner - 1;
  StringRef Object = Tokens[Last].Text;
  if (Object == "this") {
    Made.ReceiverClasses = {Result.Class};
    Made.IsReceiverKnown = true;
  } else if (accessBefore(Tokens, Last) == NoIndex) {
    const Declarator *Syntax = findVariable(Object);
    Made.IsReceiverKnown = Syntax && classesOf(*Syntax, Made.ReceiverClasses);
  } else if (auto Fields = Declared.Variables.find(Object);
             Fields != Declared.Variables.end()) {
    Made.IsReceiverKnown = true;
    for (const DeclaredVariable &Field : Fields->second)
      Made.IsReceiverKnown &= classesOf(Field.Syntax, Made.ReceiverClasses);
  }
}

Call BodyParser::describeCall(uint32_t First, const QualifiedName &Name) {
  Call Made = callOf(Name.Last);
  Made.Qualifier = Name.Qualifier;
  if (uint32_t Access = accessBefore(Tokens, First); Access != NoIndex) {
    auto Method = Declared.Functions.find(Made.Name);
    auto Field = Declared.Variables.find(Made.Name);
    if (Field != Declared.Variables.end() &&
        (Method == Declared.Functions.end() || !Method->second.IsMethod) &&
        parametersOf(Field->second.front().Syntax) != NoIndex) {
      describeObjectCall(Field->second.front().Syntax, Made);
    } else {
      Made.How = Call::Kind::Member;
      describeReceiver(Access - 1, Made);
    }
  } else if (const Variable *Local = findLocal(Made.Name);
             Local && !Local->Lambda.empty()) {
    Made.Name = Local->Lambda;
  } else if (const Declarator *Object = findVariable(Made.Name);
             Object && Name.Qualifier.empty()) {
    describeObjectCall(*Object, Made);
    // What a parameter holds counts as called where it is passed.
    if (Local && Local->IsParameter && Made.How == Call::Kind::Indirect &&
        !Made.Shape)
      Made.How = Call::Kind::Callback;
  } else if (Tokens[Name.Last].isAny({"make_unique", "make_shared"})) {
    Made.Name = Tokens[Tokens.find(Name.TemplateArguments, "<") - 1].Text;
    Made.Qualifier.clear();
  } else if (Declared.TemplateParameters.contains(Name.Qualifier) ||
             Declared.Aliases.contains(Name.Qualifier)) {
    Made.How = Call::Kind::Member;
    Made.Qualifier.clear();
    Made.IsReceiverKnown =
        collectClasses({First, Name.Last}, Made.ReceiverClasses);
  }
  return Made;
}

uint32_t BodyParser::addCall(Call Made, Destination To) {
  // A compiler drops a call that cannot be reached, and so must the link rule.
  if (!Flow.isReachable())
    return NoIndex;
  uint32_t Index = Result.Calls.size();
  Made.Result = To.Use;
  bool ReadsError = readsLastError(Made.Name) || describesError(Made.Name);
  Result.Calls.push_back(std::move(Made));
  Flow.add(Kind::Call, Index);
  if (To.Arguments)
    To.Arguments->push_back(Index);
  if (ReadsError && To.Variable != NoIndex)
    Flow.store(To.Variable, Index);
  return Index;
}

/// Only for the plainest arguments, which are enough to tell most overloads
/// apart; 0 for any other.
char BodyParser::typeCodeOf(Range Argument) {
  Argument = Tokens.stripParentheses(Argument);
  const Token &First = Tokens[Argument.Begin];
  if (Tokens.opens(Argument.Begin + 1, "(") &&
      Tokens.skip(Argument.Begin + 1) == Argument.End) {
    bool IsStatus = libraryOfFunction(First.Text) == &runtimeLibrary() &&
                    !First.Text.starts_with("cudaGetError");
    return IsStatus ? typeCode("cudaError_t", false) : 0;
  }
  if (Argument.size() != 1)
    return 0;
  if (First.Type == Token::Kind::String)
    return typeCode("char", /*IsPointer=*/First.Text.ends_with("\""));
  if (First.Type == Token::Kind::Number && First.Text.contains('.'))
    return typeCode(First.Text.ends_with_insensitive("f") ? "float" : "double",
                    false);
  if (First.Type == Token::Kind::Number)
    return typeCode("int", false);
  const Declarator *Syntax = findVariable(First.Text);
  return Syntax ? typeCode(Tokens, *Syntax) : 0;
}

/// \p Open is the bracket before the arguments, or NoIndex if there is none.
void BodyParser::scanCall(Call Made, uint32_t Open, Range TemplateArguments,
                          Destination To) {
  SmallVector<uint32_t> Inner;
  Destination AsArgument{Call::Use::Argument, &Inner};
  scan(TemplateArguments, AsArgument);
  Range List = Open == NoIndex ? Range() : Tokens.inside(Open);
  if (Tokens.find(List, ";") != List.End) {
    // Only a macro can take statements.
    parseBlock(List);
    List = {};
  }
  for (Range Argument : Tokens.splitAtCommas(List)) {
    size_t Before = Inner.size();
    scan(Argument, AsArgument);
    for (uint32_t Index : ArrayRef(Inner).drop_front(Before))
      Result.Calls[Index].Position = Made.Arguments;
    ++Made.Arguments;
    Made.ArgumentTypes += typeCodeOf(Argument);
  }
  if (Tokens.find(List, "...") != List.End)
    Made.Arguments = NoIndex;
  uint32_t Outer = addCall(std::move(Made), To);
  for (uint32_t Index : Inner)
    Result.Calls[Index].Outer = Outer;
}

/// The standard functions that end the program, and `dlsym`.
void BodyParser::scanSpecialCall(StringRef Name, uint32_t NameToken,
                                 uint32_t Open) {
  Range Arguments = Tokens.inside(Open);
  const Token &First = Tokens[Arguments.Begin];
  if (llvm::is_contained({"exit", "_exit", "_Exit", "quick_exit"}, Name)) {
    bool MayBeSuccess = Tokens.mentions(Arguments, "EXIT_SUCCESS") ||
                        Tokens.mentions(Arguments, "0");
    Flow.end(MayBeSuccess ? Kind::Exit : Kind::Failure,
             Places.place(Tokens[NameToken]));
  } else if (llvm::is_contained({"abort", "terminate", "__builtin_trap",
                                 "__builtin_unreachable", "unreachable",
                                 "longjmp", "MPI_Abort", "AT_ERROR",
                                 "C10_THROW_ERROR", "mexErrMsgTxt"},
                                Name) ||
             (llvm::is_contained({"assert", "TORCH_CHECK", "AT_ASSERTM",
                                  "TORCH_INTERNAL_ASSERT"},
                                 Name) &&
              First.isAny({"false", "0"}) &&
              Tokens[Arguments.Begin + 1].isAny({")", ",", "&&"})) ||
             (Name == "LOG" && First.is("FATAL"))) {
    Flow.end(Kind::Failure);
  } else if (Name == "dlsym" && Arguments.size() == 3 &&
             First.isAny({"RTLD_DEFAULT", "NULL", "nullptr", "0"})) {
    Call Lookup = callOf(Arguments.End - 1, Call::Kind::Lookup);
    Lookup.Name = StringRef(Lookup.Name).trim('"').str();
    addCall(std::move(Lookup), {});
  }
}

} // namespace cudalint
