// The specifiers that start a declaration, among which macros from missing
// headers may stand, and the look ahead for a type.

#include "Syntax/Parser.h"
#include "llvm/ADT/StringSwitch.h"

namespace cudalint::syntax {

using TokenKind = Token::Kind;

static unsigned flagOf(StringRef Word) {
  return llvm::StringSwitch<unsigned>(Word)
      .Case("static", Static)
      .Case("extern", Extern)
      .Cases({"inline", "__inline", "__inline__"}, Inline)
      .Cases({"__forceinline", "__forceinline__"}, Inline)
      .Cases({"constexpr", "consteval"}, Constexpr)
      .Case("virtual", Virtual)
      .Case("friend", Friend)
      .Case("typedef", Typedef)
      .Case("__host__", Host)
      .Case("__device__", Device)
      .Case("__global__", Global)
      .Case("__shared__", Shared)
      .Case("__constant__", Constant)
      .Case("__managed__", Managed)
      .Default(0);
}

static bool isTypeOf(const Token &Tok) {
  return Tok.is(TokenKind::OtherKeyword) &&
         Tok.isAny({"decltype", "typeof", "__typeof", "__typeof__"});
}

static void parseAttribute(Parser &P, Specifiers &Into) {
  const Token &Word = P.peek();
  if (!P.opens(P.At + 1, "(") ||
      !Word.isAny({"__launch_bounds__", "__cluster_dims__"})) {
    uint32_t Open = ++P.At;
    if (P.opens("("))
      P.skip();
    // The toolkit's own macros stand for these, as in
    // `__attribute__((device))`.
    if (Word.is("__attribute__"))
      for (const Token &Each : P.Tokens.slice({Open, P.At}))
        if (Each.isAny({"host", "device", "global", "shared"}))
          Into.Flags |= flagOf(("__" + Each.Text + "__").str());
    return;
  }
  auto &Applied = P.start<Invocation>();
  auto &Named = P.start<Name>();
  Named.Spelling = Word.Text;
  Named.Within = P.Current;
  ++P.At;
  Applied.Callee = P.finish(Named);
  Applied.Arguments = parseList(P);
  Into.Attributes.push_back(P.finish(Applied));
}

void parseAttributes(Parser &P, Specifiers &Into) {
  while (true) {
    const Token &Tok = P.peek();
    if (Tok.is(TokenKind::Attribute)) {
      parseAttribute(P, Into);
    } else if (P.opens("[") && P.opens(P.At + 1, "[")) {
      P.skip();
    } else if (Tok.is(TokenKind::Qualifier)) {
      Into.Type.IsConst |= Tok.Text.ends_with("const");
      ++P.At;
    } else if (Tok.is(TokenKind::Specifier)) {
      Into.Flags |= flagOf(Tok.Text);
      ++P.At;
      if (Tok.is("explicit")
              ? P.opens("(")
              : Tok.is("extern") && P.peek().is(TokenKind::String))
        P.skip();
    } else {
      return;
    }
  }
}

/// One spelling for each built-in type, whatever the order of its words.
static StringRef builtinSpelling(ArrayRef<StringRef> Words) {
  auto Has = [&](StringRef Word) { return llvm::is_contained(Words, Word); };
  bool IsUnsigned = Has("unsigned");
  if (Has("_Complex"))
    return Has("float") ? "_Complex float" : "_Complex double";
  if (Has("double"))
    return Has("long") ? "long double" : "double";
  if (Has("char"))
    return IsUnsigned      ? "unsigned char"
           : Has("signed") ? "signed char"
                           : "char";
  if (Has("short"))
    return IsUnsigned ? "unsigned short" : "short";
  if (llvm::count(Words, "long") > 1)
    return IsUnsigned ? "unsigned long long" : "long long";
  if (Has("long"))
    return IsUnsigned ? "unsigned long" : "long";
  if (Has("__int128"))
    return "__int128";
  if (IsUnsigned || Has("signed"))
    return IsUnsigned ? "unsigned int" : "int";
  return Has("_Bool") ? "bool" : Has("__auto_type") ? "auto" : Words.front();
}

uint32_t skipPointers(Parser &P, uint32_t Index) {
  while (P.token(Index).is(TokenKind::Qualifier) ||
         P.token(Index).isAny({"*", "&", "&&"}))
    ++Index;
  return Index;
}

bool opensInnerDeclarator(Parser &P, uint32_t Index) {
  if (!P.opens(Index, "("))
    return false;
  Range Inside = P.Tokens.inside(Index);
  if (!P.opens(Inside.End + 1, "(") && !P.opens(Inside.End + 1, "["))
    return false;
  // A calling convention, or the class of a member, may come first.
  uint32_t At = Inside.Begin;
  bool HasPrefix = P.token(At).isWord();
  At += HasPrefix + (HasPrefix && P.token(At + 1).is("::"));
  uint32_t Named = skipPointers(P, At);
  if (Named == At || (HasPrefix && !P.token(At).is("*")))
    return false;
  At = Named + P.token(Named).isIdentifier();
  while (P.opens(At, "[") || (P.opens(At, "(") && At != Named))
    At = P.Tokens.skip(At);
  return At == Inside.End;
}

/// Whether the word can come after the parameters of a function.
static bool mayFollowParameters(const Token &Tok) {
  return !Tok.isWord() || Tok.is(TokenKind::Qualifier) ||
         Tok.isAny({"noexcept", "throw", "override", "final", "try", "requires",
                    "asm", "__asm__"});
}

namespace {
enum class Part { Type, Macro, Declarator };
} // namespace

/// What a name among specifiers is.
static Part classify(Parser &P, const Name &Named, const Specifiers &SoFar,
                     Context Where) {
  uint32_t After = Named.Tokens.End;
  const Token &Next = P.token(After);
  bool IsUnknown = !Named.Meant && !Named.Qualifier && !Named.Arguments;
  bool IsMacro = IsUnknown && looksLikeMacro(Named.Spelling);
  if (!P.Tokens[Named.At].isIdentifier() || Named.Spelling.starts_with("~") ||
      Next.is("::"))
    return Part::Declarator;
  if (Where == Context::TypeId)
    return SoFar.HasType ? Part::Declarator : Part::Type;
  if (P.opens(After, "(")) {
    if (opensInnerDeclarator(P, After))
      return Part::Type;
    const Token &Behind = P.token(P.Tokens.skip(After));
    if (IsUnknown && (IsMacro || !SoFar.HasType) && Behind.isWord() &&
        (!mayFollowParameters(Behind) ||
         (!SoFar.HasType && P.token(P.Tokens.skip(After) + 1).isWord() &&
          Behind.is("const"))))
      return Part::Macro;
    return SoFar.HasType || Where <= Context::Class ? Part::Declarator
                                                    : Part::Type;
  }
  if (!SoFar.HasType)
    return Part::Type;
  // In `int count UNUSED` the macro is the second word.
  bool IsSureType = !SoFar.Type.Named || SoFar.Type.Named->Meant ||
                    !looksLikeMacro(SoFar.Type.Named->Spelling);
  if (Next.is(TokenKind::Attribute) || Next.isAny({"asm", "__asm__"}) ||
      (IsSureType && !IsMacro && !isType(Named.Meant) && Next.isIdentifier() &&
       looksLikeMacro(Next.Text)))
    return Part::Declarator;
  return Next.isWord() || Next.isAny({"*", "&", "&&", "~"}) ? Part::Type
                                                            : Part::Declarator;
}

/// Of two names that both stand where one type should, one is a macro.
static void takeType(Parser &P, Specifiers &Into) {
  const Name *Stray = P.takeName(), *Earlier = Into.Type.Named;
  bool IsBetter =
      !Into.HasType || (Earlier && !Earlier->Meant && !Earlier->Qualifier &&
                        (Stray->Meant || !looksLikeMacro(Stray->Spelling) ||
                         looksLikeMacro(Earlier->Spelling)));
  if (IsBetter)
    std::swap(Stray, Into.Type.Named);
  if (Stray) {
    P.noteStrayMacro(Stray->Tokens);
    Into.Flags |= UnknownMacro;
  }
  Into.HasType = true;
}

Specifiers parseSpecifiers(Parser &P, Context Where, unsigned Flags) {
  Specifiers Result{Flags};
  SmallVector<StringRef, 4> Builtin;
  llvm::SaveAndRestore InType(P.ExpectsType, true);
  auto DropEarlierName = [&] {
    if (const Name *Stray = std::exchange(Result.Type.Named, nullptr)) {
      P.noteStrayMacro(Stray->Tokens);
      Result.Flags |= UnknownMacro;
    }
    Result.HasType = true;
  };
  while (true) {
    parseAttributes(P, Result);
    const Token &Tok = P.peek();
    if (Tok.is(TokenKind::TypeKeyword) && !Result.Type.Defined) {
      DropEarlierName();
      Builtin.push_back(P.Tokens[P.At++].Text);
    } else if (Tok.is(TokenKind::Tag) && !Result.Type.Defined) {
      DropEarlierName();
      parseTag(P, Result);
    } else if (isTypeOf(Tok) && P.opens(P.At + 1, "(")) {
      DropEarlierName();
      ++P.At;
      P.inGroup([&] {
        if (P.consume("auto"))
          Builtin.push_back("auto");
        else
          Result.Type.Like = parseItem(P);
      });
      // `decltype(x)::type`
      if (P.peek().is("::") && P.takeName())
        Result.Type.Like = nullptr;
    } else if (!P.consume("typename")) {
      const Name *Named = P.nameAt(P.At);
      Part Is = Named ? classify(P, *Named, Result, Where) : Part::Declarator;
      if (Is == Part::Declarator)
        break;
      if (Is == Part::Type) {
        takeType(P, Result);
        continue;
      }
      uint32_t Begin = std::exchange(P.At, P.Tokens.skip(Named->Tokens.End));
      P.noteStrayMacro({Begin, P.At});
      Result.Flags |= UnknownMacro;
    }
  }
  if (!Builtin.empty())
    Result.Type.Builtin = builtinSpelling(Builtin);
  return Result;
}

const TypeId *parseTypeId(Parser &P) {
  auto Deeper = P.nest();
  auto &Whole = P.start<TypeId>();
  Specifiers Before = parseSpecifiers(P, Context::TypeId);
  Whole.Type = parseDeclarator(P, Before, Context::TypeId).wholeType();
  return P.finish(Whole);
}

uint32_t skipTypeId(Parser &P, uint32_t Index) {
  bool IsSure = false, HasType = false;
  while (true) {
    const Token &Tok = P.token(Index);
    if (Tok.is(TokenKind::Qualifier) || Tok.is(TokenKind::Tag) ||
        Tok.is(TokenKind::TypeKeyword) || Tok.is("typename")) {
      IsSure = true;
      HasType |= Tok.is(TokenKind::TypeKeyword);
      ++Index;
    } else if (isTypeOf(Tok) && P.opens(Index + 1, "(")) {
      Index = P.Tokens.skip(Index + 1);
      IsSure = true;
      HasType = !P.token(Index).is("::");
    } else if (const Name *Named = HasType ? nullptr : P.nameAt(Index)) {
      if (Named->Meant && !isType(Named->Meant) && !IsSure)
        return NoIndex;
      IsSure |= isType(Named->Meant);
      HasType = true;
      Index = Named->Tokens.End;
    } else {
      break;
    }
  }
  if (!HasType)
    return NoIndex;
  uint32_t After = skipPointers(P, Index);
  // `a * (b)` is a product, but `a *` is nothing but a type.
  IsSure |= After != Index && !P.token(After).isAny({"(", "["});
  if (opensInnerDeclarator(P, After) &&
      !P.Tokens[P.Tokens[After].Partner - 1].isIdentifier()) {
    IsSure = true;
    After = P.Tokens.skip(P.Tokens.skip(After));
  } else if (P.opens(After, "(") &&
             looksLikeParameters(P, After, IsSure && After != Index)) {
    After = P.Tokens.skip(After);
  }
  while (P.opens(After, "["))
    After = P.Tokens.skip(After);
  return IsSure ? After : NoIndex;
}

} // namespace cudalint::syntax
