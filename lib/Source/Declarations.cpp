#include "Declarations.h"
#include "llvm/Support/DJB.h"
#include "llvm/Support/SaveAndRestore.h"

namespace cudalint {

static constexpr unsigned MaxScopeDepth = 256;

namespace {

struct Scope {
  std::string Path;
  StringRef Class;
  bool IsAnonymous = false;
  unsigned Depth = 0;
};

/// What has been seen of one declaration, up to its `{` or `;`.
struct Head {
  uint32_t Begin = 0;
  uint32_t ClassKey = NoIndex;
  uint32_t Operator = NoIndex;
  uint32_t Name = NoIndex;
  uint32_t Parameters = NoIndex;
  /// The `:` before base classes or member initialisers.
  uint32_t Colon = NoIndex;
  /// The `{` of a class or an enumeration that is defined on the way.
  uint32_t TypeBody = NoIndex;
  bool HasEquals = false;
  bool HasReturnArrow = false;
  bool IsTemplate = false;
  bool IsAlias = false;
  bool IsStatic = false;
  bool IsInline = false;
  bool IsHost = false;
  bool IsDevice = false;
  bool IsEnum = false;
  bool IsFriend = false;

  bool mayStillNameFunction() const {
    return !HasEquals && !HasReturnArrow && Colon == NoIndex && !IsAlias;
  }
};

class Scanner {
public:
  Scanner(const TokenList &Tokens, Declarations &Result)
      : Tokens(Tokens), Result(Result) {}

  void scanScope(Range Members) {
    llvm::SaveAndRestore Deeper(Current.Depth, Current.Depth + 1);
    if (Current.Depth > MaxScopeDepth)
      return;
    for (uint32_t At = Members.Begin; At < Members.End;)
      At = scanDeclaration(At, Members.End);
  }

private:
  /// Returns the index after the declaration.
  uint32_t scanDeclaration(uint32_t Begin, uint32_t End) {
    Head Seen{Begin};
    for (uint32_t At = Begin; At < End;) {
      const Token &Tok = Tokens[At];
      if (Tok.is(";")) {
        declare(Seen, At);
        return At + 1;
      }
      if (Tok.isAny({"public", "private", "protected"}) &&
          Tokens[At + 1].is(":"))
        return At + 2;
      if (Tok.is("namespace") && !Seen.IsAlias)
        return scanNamespace(At, End);
      if (Tok.is("{") && Tokens[At - 2].is("extern"))
        return scanBlock(At, End);
      if (Tokens.opens(At, "{") && scanBraces(Seen, At))
        return Tokens.skip(At);
      At = note(Seen, At);
    }
    return End;
  }

  /// A scope that is never closed takes all that follows.
  uint32_t scanBlock(uint32_t Open, uint32_t End) {
    bool IsClosed = Tokens.opensGroup(Open);
    scanScope(IsClosed ? Tokens.inside(Open) : Range{Open + 1, End});
    return IsClosed ? Tokens.skip(Open) : End;
  }

  uint32_t scanNamespace(uint32_t At, uint32_t End) {
    llvm::SaveAndRestore Outer(Current);
    Current.IsAnonymous |= Tokens[At + 1].is("{");
    for (++At; At < End && !Tokens[At].isAny({"{", ";"});
         At = Tokens.skip(At)) {
      if (!Tokens[At].isWord())
        continue;
      Result.Namespaces.insert(Tokens[At].Text);
      Current.Path += Tokens[At].Text.str() + "::";
    }
    return Tokens[At].is("{") ? scanBlock(At, End) : At + 1;
  }

  /// Takes in the token at \p At, and returns the index of the next one.
  uint32_t note(Head &Seen, uint32_t At) {
    const Token &Tok = Tokens[At];
    if (Tok.isWord())
      return noteWord(Seen, At);
    if (Tok.is("="))
      Seen.HasEquals = true;
    else if (Tok.is("->"))
      Seen.HasReturnArrow = true;
    else if (Tok.is(":") && Seen.Colon == NoIndex && !Seen.HasEquals)
      Seen.Colon = At;
    return Tokens.skip(At);
  }

  uint32_t noteWord(Head &Seen, uint32_t At) {
    const Token &Word = Tokens[At];
    if (Word.is("template"))
      return noteTemplate(Seen, At);
    if (Word.is("operator") && Seen.mayStillNameFunction()) {
      uint32_t Open = At + (Tokens[At + 1].is("(") ? 3 : 1);
      while (Open < At + 12 && !Tokens[Open].isAny({"(", ";"}))
        ++Open;
      if (!Tokens.opens(Open, "("))
        return At + 1;
      Seen.Operator = Seen.Name = At;
      Seen.Parameters = Open;
      return Tokens.skip(Open);
    }
    if (Word.isAny({"class", "struct", "union"}) && Seen.Colon == NoIndex)
      Seen.ClassKey = At;
    Seen.IsEnum |= Word.is("enum");
    Seen.IsFriend |= Word.is("friend");
    Seen.IsAlias |= Word.isAny({"typedef", "using"});
    Seen.IsStatic |= Word.is("static");
    Seen.IsInline |= Word.isAny(
        {"inline", "__inline", "__inline__", "__forceinline__", "constexpr"});
    Seen.IsHost |= Word.is("__host__");
    Seen.IsDevice |=
        Word.isAny({"__device__", "__global__"}) && !Seen.HasEquals;

    uint32_t After =
        Seen.HasEquals ? NoIndex : Tokens.skipTemplateArguments(At + 1);
    if (After == NoIndex)
      After = At + 1;
    // In `void (*f)(int)` the first parentheses are no parameters.
    if (Tokens.opens(After, "(") && !takesAttributeArguments(Word) &&
        Seen.mayStillNameFunction() && !Tokens.opens(Tokens.skip(After), "(")) {
      Seen.Name = At;
      Seen.Parameters = After;
      Seen.Operator = NoIndex;
    }
    return After;
  }

  uint32_t noteTemplate(Head &Seen, uint32_t At) {
    uint32_t After = Tokens.skipTemplateArguments(At + 1);
    if (After == NoIndex)
      return At + 1;
    for (uint32_t Index = At + 2; Index < After; ++Index)
      if (Tokens[Index].isAny({"class", "typename", "..."}) &&
          Tokens[Index + 1].isWord())
        Result.TemplateParameters.insert(Tokens[Index + 1].Text);
    // What came before was a macro from a missing header.
    if (Seen.mayStillNameFunction()) {
      Seen = Head{After};
      Seen.IsTemplate = true;
    }
    return After;
  }

  /// Handles the braces at \p Open. Returns whether they end the declaration.
  bool scanBraces(Head &Seen, uint32_t Open) {
    if (Seen.HasEquals)
      return false;
    uint32_t HeadEnd = std::min(Seen.Colon, Open);
    bool EndsLikeFunction =
        Seen.Parameters != NoIndex &&
        (Seen.HasReturnArrow || Tokens[HeadEnd - 1].is(")") ||
         Tokens[HeadEnd - 1].isAny({"const", "noexcept", "override"}));
    if (!EndsLikeFunction && (Seen.IsEnum || Seen.ClassKey != NoIndex)) {
      if (!Seen.IsEnum)
        scanClass(Seen, Open);
      else if (Seen.ClassKey == NoIndex)
        scanEnumerators(Seen, Open);
      Seen.TypeBody = Open;
      Seen.Parameters = Seen.Colon = Seen.ClassKey = NoIndex;
      return false;
    }
    if (Seen.Parameters == NoIndex)
      return false;
    bool InitializesMember =
        Seen.Colon != NoIndex && !Tokens[Open - 1].isAny({")", "}", "..."});
    if (!InitializesMember)
      defineFunction(Seen, Open);
    return !InitializesMember;
  }

  /// The last name in \p Part that is outside brackets and template arguments.
  uint32_t lastName(Range Part) const {
    uint32_t Name = NoIndex;
    for (uint32_t At = Part.Begin; At < Part.End;) {
      if (Tokens[At].isWord() && !Tokens[At].is("final"))
        Name = At;
      uint32_t After = Tokens.skipTemplateArguments(At);
      At = After == NoIndex ? Tokens.skip(At) : After;
    }
    return Name;
  }

  void scanClass(const Head &Seen, uint32_t Open) {
    StringRef Name =
        Tokens[lastName({Seen.ClassKey + 1, std::min(Seen.Colon, Open)})].Text;
    if (Name.empty() && Seen.IsAlias && Tokens[Tokens.skip(Open)].isWord())
      Name = Tokens[Tokens.skip(Open)].Text;
    if (Name.empty())
      Name = "(unnamed)";
    Result.Classes.insert(Name);
    llvm::SaveAndRestore Outer(Current);
    Current.Path += Name.str() + "::";
    Current.Class = Name;
    // Parts of another class of the same name.
    Result.ConstructedParts.erase(Name);
    if (Seen.Colon != NoIndex) {
      for (Range Each : Tokens.splitAtCommas({Seen.Colon + 1, Open})) {
        uint32_t Base = lastName(Each);
        Result.Bases.push_back({Name.str(), Tokens[Base].Text.str()});
        addPart({Base, {Base, Base + 1}});
      }
    }
    scanScope(Tokens.inside(Open));
    if (Result.ConstructedParts.contains(Name) &&
        Result.ClassesWithConstructor.insert(Name).second)
      defineImplicitConstructor(Tokens[Open].Partner);
  }

  /// Those with a value are constants, whose type is the word `enum`.
  void scanEnumerators(const Head &Seen, uint32_t Open) {
    uint32_t Keyword = Tokens.find({Seen.Begin, Open}, "enum");
    for (Range Each : Tokens.splitAtCommas(Tokens.inside(Open)))
      if (Each.size() > 2 && Tokens[Each.Begin + 1].is("="))
        Result.Variables[Tokens[Each.Begin].Text].push_back(
            {{Each.Begin, {Keyword, Keyword + 1}, {Each.Begin + 2, Each.End}},
             Current.Class});
  }

  bool hasConstructor(const Declarator &Object) const {
    return Result.ClassesWithConstructor.contains(
        Result.classOfObject(Tokens, Object));
  }

  void addPart(const Declarator &Part) {
    if (hasConstructor(Part))
      Result.ConstructedParts[Current.Class].push_back(Part);
  }

  void defineImplicitConstructor(uint32_t Brace) {
    Function Implicit;
    Implicit.Name = Implicit.Class = Current.Class;
    Implicit.Scope = Current.Path;
    Implicit.IsLocal = Current.IsAnonymous;
    Implicit.IsDiscardable = true;
    Result.Definitions.push_back({std::move(Implicit), Brace});
  }

  /// The `A` of `A::f` or `A<T>::f`, where \p At is the index of `f`.
  uint32_t qualifierBefore(uint32_t At) const {
    if (!Tokens[At - 1].is("::"))
      return NoIndex;
    if (Tokens[At - 2].isWord())
      return At - 2;
    for (uint32_t Less = At - 2; Less + 64 > At && Less > 0; --Less)
      if (Tokens.skipTemplateArguments(Less) == At - 1)
        return Less - 1;
    return NoIndex;
  }

  Function describe(const Head &Seen) {
    Function Described;
    bool IsDestructor = Tokens[Seen.Name - 1].is("~");
    Described.Name = (IsDestructor ? "~" : "") + Tokens[Seen.Name].Text.str();
    if (Seen.Operator != NoIndex)
      for (uint32_t At = Seen.Name + 1; At < Seen.Parameters; ++At)
        Described.Name += Tokens[At].Text;
    if (IsDestructor)
      Result.ClassesWithDestructor.insert(Tokens[Seen.Name].Text);

    std::string Written;
    StringRef Class = Seen.IsFriend ? "" : Current.Class;
    for (uint32_t At = qualifierBefore(Seen.Name - IsDestructor); At != NoIndex;
         At = qualifierBefore(At)) {
      if (Written.empty() && !Result.Namespaces.contains(Tokens[At].Text))
        Class = Tokens[At].Text;
      Written.insert(0, Tokens[At].Text.str() + "::");
    }
    Described.Scope = Current.Path + Written;
    Described.Class = Class;
    Described.ReturnType = lastTypeWord(Tokens, Seen.Name);
    Described.IsDeviceCode = Seen.IsDevice && !Seen.IsHost;
    Described.IsLocal = Current.IsAnonymous || (Seen.IsStatic && Class.empty());
    return Described;
  }

  void declareFunction(const Head &Seen, const Function &Described) {
    StringRef Name = Tokens[Seen.Name].Text;
    bool IsMethod = !Described.Class.empty();
    if (Described.Name == Described.Class)
      Result.ClassesWithConstructor.insert(Name);
    auto [Entry, IsNew] = Result.Functions.try_emplace(Name);
    DeclaredFunction &Known = Entry->second;
    if (IsNew || (Known.IsMethod && !IsMethod))
      Known = {Tokens.hash(Tokens.inside(Seen.Parameters), llvm::djbHash(Name)),
               Seen.Name,
               Described.Scope,
               IsMethod,
               Described.IsDeviceCode,
               std::move(Known.Definitions)};
    Known.IsDeviceCode &= Described.IsDeviceCode;
  }

  void defineFunction(const Head &Seen, uint32_t Body) {
    Function Described = describe(Seen);
    declareFunction(Seen, Described);
    Described.IsDiscardable = Described.IsLocal || Seen.IsInline ||
                              Seen.IsTemplate || !Current.Class.empty();
    Range Initializers;
    if (Seen.Colon != NoIndex)
      Initializers = {Seen.Colon + 1, Body};
    Result.Functions[Tokens[Seen.Name].Text].Definitions.push_back(
        Result.Definitions.size());
    Result.Definitions.push_back(
        {std::move(Described), Seen.Name, Seen.Parameters, Initializers, Body});
  }

  void declareAlias(Range Statement) {
    uint32_t Equals = Tokens.find(Statement, "=");
    if (Equals == Statement.End) {
      Statement.Begin = Tokens.find(Statement, "typedef") + 1;
      if (std::optional<Declarator> Alias = parseDeclarator(Tokens, Statement))
        Result.Aliases[Tokens[Alias->Name].Text] = *Alias;
      return;
    }
    Declarator Alias{Equals - 1, {Equals + 1, Statement.End}};
    if (Tokens[Statement.End - 1].is(")") &&
        !takesAttributeArguments(Tokens[Equals + 1]))
      Alias.Parameters = Tokens[Statement.End - 1].Partner;
    Result.Aliases[Tokens[Alias.Name].Text] = Alias;
  }

  /// `template class A<int>;` gives code to what has been defined of `A`.
  void instantiate(const Head &Seen, uint32_t End) {
    bool IsClass = Seen.Parameters == NoIndex;
    StringRef Name =
        Tokens[IsClass ? lastName({Seen.Begin + 1, End}) : Seen.Name].Text;
    for (Definition &Each : Result.Definitions)
      if (!Each.Head.IsLocal &&
          (IsClass ? Each.Head.Class == Name
                   : Each.Head.Name == Name && Each.Head.Class.empty()))
        Each.Head.IsDiscardable = false;
  }

  /// Tells the object `Pool pool(16);` from a function.
  bool startsWithValue(uint32_t Open) const {
    const Token &First = Tokens[Open + 1];
    return Current.Class.empty() &&
           (First.Type == Token::Kind::Number ||
            First.Type == Token::Kind::String ||
            First.isAny({"true", "false", "nullptr", "&", "-"}) ||
            (Result.Variables.contains(First.Text) &&
             Result.Variables.at(First.Text).front().Class.empty() &&
             Tokens[Open + 2].isAny({")", ","})));
  }

  /// Takes in a declaration that ends in a semicolon.
  void declare(const Head &Seen, uint32_t End) {
    if (Seen.IsAlias)
      return declareAlias({Seen.Begin, End});
    if (Tokens[Seen.Begin].is("template") && !Tokens[Seen.Begin + 1].is("<"))
      instantiate(Seen, End);
    if (Seen.Parameters != NoIndex && !startsWithValue(Seen.Parameters))
      return declareFunction(Seen, describe(Seen));
    if (Seen.TypeBody != NoIndex) {
      // `struct Pool { ... } pool;`
      if (uint32_t Name = Tokens.skip(Seen.TypeBody); Tokens[Name].isWord())
        Result.Variables[Tokens[Name].Text].push_back(
            {{Name, {Seen.Begin, Seen.TypeBody}}, Current.Class});
      return;
    }
    for (const Declarator &Each : parseDeclarators(Tokens, {Seen.Begin, End})) {
      Result.Variables[Tokens[Each.Name].Text].push_back({Each, Current.Class});
      if (!Current.Class.empty() && !Seen.IsStatic && hasConstructor(Each)) {
        addPart(Each);
        continue;
      }
      bool IsConstructedHere = hasConstructor(Each) && Current.Class.empty() &&
                               !Tokens.mentions(Each.Type, "extern");
      if (Each.Initializer.empty() && !IsConstructedHere)
        continue;
      Function Global;
      Global.Name = "the initialiser of " + Tokens[Each.Name].Text.str();
      Global.Scope = Current.Path;
      Global.IsLocal = true;
      Global.IsDiscardable = Seen.IsTemplate || !Current.Class.empty();
      Result.Definitions.push_back({std::move(Global), Each.Name, NoIndex,
                                    Each.Initializer, NoIndex, Each});
    }
  }

  const TokenList &Tokens;
  Declarations &Result;
  Scope Current;
};

} // namespace

StringRef Declarations::classOfObject(const TokenList &Tokens,
                                      const Declarator &Syntax) const {
  if (Tokens[Syntax.Name - 1].isAny({"*", "&", "&&"}))
    return {};
  StringRef Name = Tokens[Tokens.find(Syntax.Type, "<") - 1].Text;
  return Classes.contains(Name) ? Name : StringRef();
}

Declarations scanDeclarations(const TokenList &Tokens) {
  Declarations Result;
  Scanner(Tokens, Result).scanScope({0, Tokens.size()});
  return Result;
}

} // namespace cudalint
