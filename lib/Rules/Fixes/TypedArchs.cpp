#include "Fixes/TypedArchs.h"
#include "cudalint/Build/Readers.h"
#include "cudalint/Core/PythonTokens.h"
#include "cudalint/Core/Strings.h"
#include "llvm/ADT/StringExtras.h"

namespace cudalint {

static bool isCMake(Span Where) { return isCMakeFile(Where.File->path()); }

static bool isPython(Span Where) { return isPythonFile(Where.File->path()); }

static bool startsCMakeCommand(StringRef Line) {
  StringRef Rest = Line.ltrim().drop_while(isNameChar);
  return Rest.size() < Line.ltrim().size() && Rest.ltrim().starts_with("(");
}

static bool continuesStatement(const SourceFile &File, unsigned Line) {
  if (isCMakeFile(File.path()))
    return !startsCMakeCommand(File.line(Line));
  if (!isPythonFile(File.path()))
    return File.line(Line - 1).ends_with("\\");
  StringRef Before;
  while (Before.empty() && Line > 1)
    Before = File.line(--Line).split('#').first.trim();
  return !Before.empty() && StringRef(",[(\\").contains(Before.back());
}

Span statementStart(Span Inside) {
  const SourceFile &File = *Inside.File;
  unsigned Line = Inside.line();
  while (Line > 1 && continuesStatement(File, Line))
    --Line;
  return {&File, File.lineStart(Line), File.lineStart(Line)};
}

/// The length of the separator that \p Text starts with, or ends with.
static uint32_t separatorLength(StringRef Text, bool InCMake, bool Backwards) {
  size_t Size = Text.size();
  auto Take = [&](StringRef Part) {
    return Backwards ? Text.consume_back(Part) : Text.consume_front(Part);
  };
  while (Take("\\\r\n") || Take("\\\n") || Take(" ") || Take("\t") ||
         (InCMake && (Take(";") || Take("\r\n") || Take("\n"))))
    ;
  return Size - Text.size();
}

/// Whether a `;` or a `,` at \p At joins two items within a string.
static bool joinsItems(const SourceFile &File, uint32_t At) {
  StringRef All = File.contents();
  return !isCMakeFile(File.path()) && !isMakefile(File.path()) && At > 0 &&
         At < All.size() - 1 && (All[At] == ';' || All[At] == ',') &&
         llvm::isAlnum(All[At - 1]) && llvm::isDigit(All[At + 1]);
}

static Span separatorAfter(Span Item) {
  if (joinsItems(*Item.File, Item.End))
    return {Item.File, Item.End, Item.End + 1};
  StringRef Rest = Item.File->contents().substr(Item.End);
  return {Item.File, Item.End,
          Item.End + separatorLength(Rest, isCMake(Item), false)};
}

static Span separatorBefore(Span Item) {
  if (joinsItems(*Item.File, Item.Begin - 1))
    return {Item.File, Item.Begin - 1, Item.Begin};
  StringRef Rest = Item.File->contents().take_front(Item.Begin);
  return {Item.File, Item.Begin - separatorLength(Rest, isCMake(Item), true),
          Item.Begin};
}

static bool isArchWord(StringRef Word) {
  Word.consume_front("sm_") || Word.consume_front("compute_");
  Word.consume_back("-real") || Word.consume_back("-virtual") ||
      Word.consume_back("+PTX");
  auto [Major, Minor] = Word.split('.');
  return Arch::parse((Major + Minor).str()).has_value();
}

static bool isArchWordChar(char C) {
  return isNameChar(C) || C == '.' || C == '-' || C == '+';
}

static Span wordAround(Span Inside) {
  StringRef All = Inside.File->contents();
  // The dash of the shell's `${NAME:-sm_80}` is none of the word.
  while (Inside.Begin && isArchWordChar(All[Inside.Begin - 1]) &&
         !All.take_front(Inside.Begin).ends_with(":-"))
    --Inside.Begin;
  Inside.End += All.substr(Inside.End).take_while(isArchWordChar).size();
  return Inside;
}

/// Takes in the quotes that hold \p Item and nothing else.
static Span withOwnQuotes(Span Item) {
  StringRef All = Item.File->contents();
  for (StringRef Quote : {"\"", "'"})
    if (All.take_front(Item.Begin).ends_with(Quote) &&
        All.substr(Item.End).starts_with(Quote))
      return {Item.File, Item.Begin - 1, Item.End + 1};
  return Item;
}

static bool hasArchNeighbour(Span Word) {
  Span Item = isCMake(Word) ? withOwnQuotes(Word) : Word;
  Span Before = separatorBefore(Item), After = separatorAfter(Item);
  // Beside a quoted item, the neighbours are likely to be quoted too.
  uint32_t Quote = Item != Word;
  return (Before.size() && Before.Begin > Quote &&
          isArchWord(wordAround({Word.File, Before.Begin - Quote,
                                 Before.Begin - Quote})
                         .text())) ||
         (After.size() && isArchWord(wordAround({Word.File, After.End + Quote,
                                                 After.End + Quote})
                                         .text()));
}

/// The whole lines that \p Range lies in, with the last one's ending.
static Span linesAround(Span Range) {
  const SourceFile &File = *Range.File;
  unsigned Last = File.lineOf(Range.End);
  return {&File, std::max(File.lineStart(Range.line()), File.textStart()),
          Last < File.lineCount() ? File.lineStart(Last + 1)
                                  : uint32_t(File.contents().size())};
}

/// The lines of the statement, if all it does is to add \p Run to a variable.
static Span statementThatOnlyAdds(Span Run) {
  Span Whole = linesAround({Run.File, statementStart(Run).Begin, Run.End});
  StringRef All = Run.File->contents();
  StringRef Before = All.slice(Whole.Begin, Run.Begin),
            After = All.slice(Run.End, Whole.End);
  SmallVector<StringRef> Words;
  if (isMakefile(Run.File->path())) {
    llvm::SplitString(Before, Words, " \t\r\n\\");
    bool Appends = !Words.empty() && Words.back().ends_with("+=") &&
                   isIdentifier(StringRef(llvm::join(Words, "")).drop_back(2));
    return Appends && Words.size() < 3 && After.trim().empty() ? Whole : Span();
  }
  if (!isCMake(Run) || After.trim(" \t\r\n;\"") != ")")
    return {};
  llvm::SplitString(Before, Words, " \t\r\n;\"${}(");
  if (Words.size() != 3)
    return {};
  bool Appends = Words[0].equals_insensitive("set") ? Words[1] == Words[2]
                                                    : Words[1] == "APPEND";
  return Appends ? Whole : Span();
}

/// The bracket that opens the Python list or tuple of which \p Item is all of
/// one or more elements. No span if it is anything else.
static Span pythonListOf(Span Item) {
  if (!isPython(Item))
    return {};
  Item = withOwnQuotes(Item);
  std::vector<python::Token> Tokens = python::tokenize(*Item.File);
  SmallVector<const python::Token *> Open;
  const python::Token *First = Tokens.data();
  for (; First < &Tokens.back() && First->Where.Begin < Item.Begin; ++First) {
    if (First->is("[") || First->is("(") || First->is("{"))
      Open.push_back(First);
    else if (!Open.empty() &&
             (First->is("]") || First->is(")") || First->is("}")))
      Open.pop_back();
  }
  if (Open.empty() || First->Where.Begin != Item.Begin)
    return {};
  const python::Token *Bracket = Open.back();
  StringRef After = Item.File->contents().substr(Item.End).ltrim();
  bool IsTuple = Bracket->is("(") && Bracket != Tokens.data() &&
                 isOneOf(Bracket[-1].text(), {"in", "=", "return"}) &&
                 (First[-1].is(",") || After.starts_with(","));
  bool IsWhole = (First - 1 == Bracket || First[-1].is(",")) &&
                 After.find_first_of(",])") == 0;
  return (Bracket->is("[") || IsTuple) && IsWhole ? Bracket->Where : Span();
}

static bool isPythonItem(Span Item) { return bool(pythonListOf(Item)); }

std::optional<TypedArch> findTyped(const ArchFlag &Flag) {
  if (Flag.Names.empty())
    return std::nullopt;
  if (Span Whole = Flag.typed())
    return TypedArch{Whole, /*IsWholeFlag=*/true,
                     /*IsInList=*/!isPython(Whole) || isPythonItem(Whole)};
  Span Literal = Flag.Names.front().where();
  if (!Literal || llvm::any_of(Flag.Names, [&](const ArchName &Name) {
        return !Name.where() || wordAround(Name.where()) != wordAround(Literal);
      }))
    return std::nullopt;
  Span Word = wordAround(Literal);
  if (!isArchWord(Word.text()))
    return std::nullopt;
  // Elsewhere than in CMake, a `;` needs quotes around it.
  bool IsElement = Flag.Option.empty() && Flag.Value.spelling() == Word &&
                   (isCMake(Word) || withOwnQuotes(Word) != Word);
  return TypedArch{Word, false,
                   IsElement || hasArchNeighbour(Word) || isPythonItem(Word) ||
                       statementThatOnlyAdds(withOwnQuotes(Word))};
}

Span typedWordAt(Span Start) {
  StringRef All = Start.File->contents();
  Span Word = Start.atBegin();
  for (unsigned Depth = 0; Word.End < All.size(); ++Word.End) {
    char C = All[Word.End];
    if (C == '(' || C == '{')
      ++Depth;
    else if (Depth && (C == ')' || C == '}'))
      --Depth;
    else if (C == '\n' || (!Depth && !isNameChar(C) && C != '$'))
      break;
  }
  return Word;
}

/// Takes each item with the comma after it, or else with the one before.
static std::vector<Edit> removePythonItems(ArrayRef<Span> Items) {
  std::vector<Edit> Edits;
  for (Span Item : Items) {
    Item = withOwnQuotes(Item);
    StringRef All = Item.File->contents(), Rest = All.substr(Item.End).ltrim();
    bool HasComma = Rest.consume_front(",");
    if (HasComma)
      Item.End = All.size() - Rest.ltrim().size();
    if (!Edits.empty() && Edits.back().Range.atEnd() == Item.atBegin()) {
      Item.Begin = Edits.back().Range.Begin;
      Edits.pop_back();
    }
    if (StringRef Before = All.take_front(Item.Begin).rtrim(' ');
        !HasComma && Before.ends_with(","))
      Item.Begin = Before.size() - 1;
    Edits.push_back({Item, ""});
  }
  // A tuple of one item needs a comma.
  Span Bracket = pythonListOf(Items.front());
  Span Inside = Bracket.atEnd();
  Inside.End = Inside.File->contents().find(')', Inside.Begin);
  size_t Commas = Inside.text().count(',');
  for (const Edit &Each : Edits)
    Commas -= Each.Range.text().count(',');
  Inside.End = Inside.Begin + Inside.text().rtrim().size();
  if (Bracket.text() == "(" && !Commas)
    Edits.push_back({Inside.atEnd(), ","});
  return Edits;
}

/// Whether the line is `NAME.append("...")` of just \p Item.
static bool isAppendedAlone(Span Item) {
  Span Quoted = withOwnQuotes(Item), Line = linesAround(Item);
  StringRef Before = Span{Line.File, Line.Begin, Quoted.Begin}.text().ltrim();
  return Before.consume_back(".append(") && isIdentifier(Before) &&
         Span{Line.File, Quoted.End, Line.End}.text().trim() == ")";
}

std::optional<Edit> removeAppendedFlag(const ArchFlag &Flag) {
  Span Option = Flag.Option.spelling(), Value = Flag.Value.spelling();
  if (!Option || !Value || !isPython(Option) || !isAppendedAlone(Option) ||
      !isAppendedAlone(Value) ||
      linesAround(Option).atEnd() != linesAround(Value).atBegin())
    return std::nullopt;
  const SourceFile &File = *Option.File;
  Span Lines = linesAround({&File, Option.Begin, Value.End});
  StringRef Indent = File.indentAt(Option.Begin);
  auto CodeOf = [&](unsigned Line) {
    return File.line(Line).split('#').first.trim();
  };
  unsigned Before = Option.line() - 1, Next = Value.line() + 1;
  while (Before && CodeOf(Before).empty())
    --Before;
  if (!Before || !CodeOf(Before).ends_with(":"))
    return Edit{Lines, ""};
  while (Next <= File.lineCount() && CodeOf(Next).empty())
    ++Next;
  if (Next > File.lineCount() || File.indentAt(File.lineStart(Next)) != Indent)
    return Edit{Lines, (Indent + "pass" + File.newline()).str()};
  // It reaches to the next statement, so that both cannot go in one pass and
  // leave the block empty.
  Span Kept{&File, Lines.End, File.lineStart(Next)};
  return Edit{{&File, Lines.Begin, Kept.End}, Kept.text().str()};
}

std::vector<Edit> removeItems(std::vector<Span> Items) {
  llvm::sort(Items);
  if (!Items.empty() && llvm::all_of(Items, isPythonItem))
    return removePythonItems(Items);
  std::vector<Span> Runs;
  for (Span Item : Items) {
    Item = withOwnQuotes(Item);
    if (!Runs.empty() && Runs.back().File == Item.File &&
        separatorAfter(Runs.back()).End >= Item.Begin)
      Runs.back().End = Item.End;
    else
      Runs.push_back(Item);
  }
  std::vector<Edit> Edits;
  for (Span Run : Runs) {
    if (Span Statement = statementThatOnlyAdds(Run)) {
      Edits.push_back({Statement, ""});
      continue;
    }
    Span After = separatorAfter(Run), Before = separatorBefore(Run);
    StringRef Rest = Run.File->contents().substr(After.End);
    bool IsLast = !After.size() || Rest.empty() ||
                  StringRef("\r\n#)\"'}").contains(Rest[0]);
    // The line before may end in a comment, which must not swallow the rest.
    bool MayFollowComment = Before.text().contains('\n') &&
                            Run.File->line(Before.line()).contains('#');
    if (!IsLast)
      Run.End = After.End;
    else if (!MayFollowComment)
      Run.Begin = Before.Begin;
    Edits.push_back({Run, ""});
  }
  return Edits;
}

/// In CMake, what separates two items depends on whether the value is a list or
/// a command line.
static std::optional<std::string> cmakeSeparator(const TypedArch &Item) {
  Span Start = statementStart(Item.Where);
  StringRef Before = Span{Start.File, Start.Begin, Item.Where.Begin}.text();
  bool IsQuoted = (Before.count('"') - Before.count("\\\"")) % 2;
  bool IsCommandLine = Before.contains("CMAKE_CUDA_FLAGS");
  if (!IsQuoted)
    return IsCommandLine ? std::nullopt : std::optional<std::string>(" ");
  StringRef Quoted =
      Start.File->contents().substr(Start.Begin + Before.rfind('"') + 1);
  Quoted = Quoted.split('"').first;
  if (Quoted.contains(';') || Before.contains("CUDA_NVCC_FLAGS"))
    return ";";
  if (IsCommandLine || Quoted.contains(' '))
    return " ";
  if (!Item.IsWholeFlag || Before.contains_insensitive("compile_options") ||
      Before.ltrim().starts_with_insensitive("list"))
    return ";";
  return std::nullopt;
}

std::optional<Edit> appendItems(const TypedArch &Last,
                                ArrayRef<std::string> Items) {
  std::optional<std::string> Separator = " ";
  StringRef Before = separatorBefore(Last.Where).text();
  Span Quoted = withOwnQuotes(Last.Where);
  bool IsOwnItem = isPythonItem(Last.Where);
  StringRef Quote = Quoted.text().take_front(IsOwnItem && Quoted != Last.Where);
  if (isCMake(Last.Where))
    Separator = cmakeSeparator(Last);
  else if (IsOwnItem)
    Separator = (Quote + ", " + Quote).str();
  else if (Before == ";" || Before == ",")
    Separator = Before.str();
  else if (Quoted != Last.Where && !Last.IsWholeFlag)
    Separator = ";";
  if (!Last.IsInList || !Separator)
    return std::nullopt;
  // One item a line stays one item a line.
  if (*Separator == " " && Before.contains('\n'))
    Separator = Before.str();
  std::string Added;
  for (const std::string &Item : Items)
    Added += *Separator + Item;
  return Edit{Last.Where.atEnd(), Added};
}

} // namespace cudalint
