#include "Fixes/ArchItems.h"
#include "cudalint/Core/Strings.h"
#include "llvm/ADT/MapVector.h"

namespace cudalint {

using Token = TypedList::Token;
using Kind = Token::Kind;

static bool isArchWord(StringRef Word) {
  Word.consume_front("sm_") || Word.consume_front("compute_");
  Word.consume_back("-real") || Word.consume_back("-virtual") ||
      Word.consume_back("+PTX");
  auto [Major, Minor] = Word.split('.');
  return Arch::parse((Major + Minor).str()).has_value();
}

static const TypedList &listAround(BuildEditor &Editor, Span Inside) {
  return Editor.layoutAt(Inside).listAround(Inside);
}

/// The word in which \p Name was typed, such as `86-real` for its `86`.
static Span wordOf(BuildEditor &Editor, const ArchName &Name) {
  Span Literal = Name.where();
  const Token *Word =
      Literal ? listAround(Editor, Literal).tokenAt(Literal) : nullptr;
  return Word && Word->Type == Kind::Word && Word->Where.contains(Literal)
             ? Word->Where
             : Literal;
}

/// Where \p Key, such as `code=`, is typed in the value of \p Flag.
static Span typedKey(const ArchFlag &Flag, StringRef Key) {
  StringRef Value = Flag.Value.str();
  return Flag.Value.slice(Value.substr(Value.find(Key), Key.size())).spelling();
}

/// The reference, such as `$(comma)`, that gives the comma between the `arch=`
/// and the `code=` of \p Flag.
static Span commaReference(BuildEditor &Editor, const ArchFlag &Flag) {
  StringRef Value = Flag.Value.str();
  Span Key = typedKey(Flag, Value.contains(",code=") ? "code=" : "arch=");
  if (!Key || !Key.Begin || !Value.contains(("," + Key.text()).str()))
    return {};
  const Token *Before =
      listAround(Editor, Key).tokenAt({Key.File, Key.Begin - 1, Key.Begin});
  return Before && Before->Type == Kind::Reference ? Before->Where : Span();
}

/// All of \p Flag, if it is typed in one place.
static Span wholeFlag(BuildEditor &Editor, const ArchFlag &Flag) {
  if (Span Whole = Flag.typed())
    return Whole;
  // Its comma may be a reference.
  Span Comma = commaReference(Editor, Flag);
  if (!Comma)
    return {};
  Span Whole = Flag.Option.spelling();
  for (auto [Index, Part] : llvm::enumerate(Flag.Value.split(','))) {
    Span Typed = Part.spelling();
    Span Between = spanOver(Whole.atEnd(), Typed.atBegin());
    if (!Between || Between.text().trim("=, ") != (Index ? Comma.text() : ""))
      return {};
    Whole.End = Typed.End;
  }
  return Whole;
}

static std::string commaIn(BuildEditor &Editor, const ArchFlag &Flag,
                           Span Where) {
  Span Own = commaReference(Editor, Flag);
  return Own ? Own.text().str() : listAround(Editor, Where).Comma;
}

/// The names of \p Flag, if they are typed side by side for a tool that makes
/// the flag: `compute_80,sm_80`.
static Span namesInRow(const ArchFlag &Flag) {
  std::set<Span> Typed;
  for (const ArchName &Name : Flag.Names)
    Typed.insert(Name.Spelling.spelling());
  if (Flag.Option.origin() || Typed.size() < 2 || Typed.contains({}))
    return {};
  Span Row = *Typed.begin();
  for (Span Next : llvm::drop_begin(Typed)) {
    if (!isOneOf(spanOver(Row.atEnd(), Next.atBegin()).text(), {",", ":"}))
      return {};
    Row.End = Next.End;
  }
  return Row;
}

std::optional<ArchItem> findItem(BuildEditor &Editor, const ArchFlag &Flag) {
  if (Flag.Names.empty())
    return std::nullopt;
  if (Span Whole = wholeFlag(Editor, Flag)) {
    const Layout &File = Editor.layoutAt(Whole);
    return ArchItem{&File,
                    Whole,
                    /*IsWholeFlag=*/true,
                    Layout::Role::Flag,
                    File.itemAt(Whole),
                    commaIn(Editor, Flag, Whole)};
  }
  if (Span Row = namesInRow(Flag)) {
    const Layout &File = Editor.layoutAt(Row);
    return ArchItem{&File, Row, /*IsWholeFlag=*/false, Layout::Role::Element,
                    File.itemAt(Row)};
  }
  Span Word = wordOf(Editor, Flag.Names.front());
  // PyTorch takes the names of generations too.
  bool IsNamed = Flag.Form == ArchFlag::Syntax::TorchList &&
                 Flag.Names.front().Value && Flag.Value.spelling() == Word;
  if ((!isArchWord(Word.text()) && !IsNamed) ||
      llvm::any_of(Flag.Names, [&](const ArchName &Name) {
        return wordOf(Editor, Name) != Word;
      }))
    return std::nullopt;
  const Layout &File = Editor.layoutAt(Word);
  bool IsElement = Flag.Option.empty() && Flag.Value.spelling() == Word;
  std::optional<TypedItem> Item = File.itemAt(Word);
  if (Item && !IsElement && !isArchWord(Item->previousWord().text()) &&
      !isArchWord(Item->nextWord().text()) &&
      !(Item->List->IsSequence &&
        (Item->hasOwnQuotes() || !Item->endsInQuotes())) &&
      !(Item->List->Adder && isWholeList(*Item)))
    Item.reset();
  return ArchItem{&File, Word, /*IsWholeFlag=*/false,
                  IsElement ? Layout::Role::Element : Layout::Role::Word, Item};
}

std::optional<Joint> ArchItem::joint() const {
  if (!InList || (IsWholeFlag && Comma.empty()))
    return std::nullopt;
  StringRef Gap = InList->gapBefore();
  if (!IsWholeFlag && !InList->hasOwnQuotes() && !Gap.empty() &&
      !Gap.contains('\n') && isArchWord(InList->previousWord().text()) &&
      InList->Tokens.begin()[-1].Type == Kind::Word)
    return Joint{Gap.str()};
  return File->jointAfter(*InList, Role);
}

bool ArchItem::isOneOfSeveralRuns(const ArchSet &Archs) const {
  auto IsAnothers = [&](Span Word) {
    return isArchWord(Word.text()) &&
           llvm::none_of(Archs.names(), [&](const ArchName *Name) {
             return Word.contains(Name->where());
           });
  };
  return !IsWholeFlag && InList && Archs.Flags.size() == 1 &&
         (IsAnothers(InList->previousWord()) || IsAnothers(InList->nextWord()));
}

bool ArchItem::spansArguments() const {
  const TypedList &List = File->listAround(Where);
  const Token *First = List.tokenAt(Where);
  if (!First || !First->IsInQuotes)
    return false;
  return llvm::any_of(
      ArrayRef(First, List.tokens().end()), [&](const Token &Each) {
        return Each.Type == Kind::ClosingQuote && Where.contains(Each.Where);
      });
}

/// The option and the value of \p Flag, if two statements in a row add them,
/// and nothing else.
static std::vector<TypedItem> addedInTwoSteps(BuildEditor &Editor,
                                              const ArchFlag &Flag) {
  Span Option = Flag.Option.spelling(), Value = Flag.Value.spelling();
  if (!Option || Option.File != Value.File)
    return {};
  const Layout &File = Editor.layoutAt(Option);
  std::vector<TypedItem> Items;
  for (Span Part : {Option, Value})
    if (std::optional<TypedItem> Item = File.itemAt(Part))
      Items.push_back(*Item);
  if (Items.size() < 2)
    return {};
  // Or they are neighbours in one list, with a comment between them.
  if (Items[0].Tokens.end() == Items[1].Tokens.begin())
    return Items;
  Span First = Items[0].List->Adder, Second = Items[1].List->Adder;
  Span Between = First ? spanOver(First.atEnd(), Second.atBegin()) : Span();
  return Between && Between.text().trim(" \t\r\n;").empty()
             ? Items
             : std::vector<TypedItem>();
}

std::optional<std::vector<Edit>> removeFlags(BuildEditor &Editor,
                                             ArrayRef<const ArchFlag *> Flags,
                                             Span Spared) {
  llvm::MapVector<const Layout *, std::vector<TypedItem>> ByFile;
  std::set<Span> Seen;
  for (const ArchFlag *Flag : Flags) {
    std::optional<ArchItem> Typed = findItem(Editor, *Flag);
    if (Typed && (Typed->Where == Spared || !Seen.insert(Typed->Where).second))
      continue;
    std::vector<TypedItem> Items = Typed && Typed->InList
                                       ? std::vector{*Typed->InList}
                                       : addedInTwoSteps(Editor, *Flag);
    if (Items.empty())
      return std::nullopt;
    llvm::append_range(ByFile[&Editor.layoutAt(Items.front().Where)], Items);
  }
  std::vector<Edit> Edits;
  for (const auto &[File, Items] : ByFile) {
    std::optional<std::vector<Edit>> Removals = File->removeItems(Items);
    if (!Removals)
      return std::nullopt;
    llvm::append_range(Edits, *Removals);
  }
  return Edits;
}

/// The name as it is typed, a template such as `sm_$(SM)` included, up to
/// \p Comma at most.
static Span typedName(BuildEditor &Editor, const ArchName &Name,
                      StringRef Prefix, Span Comma) {
  Span Typed = Name.Spelling.slice(0, Prefix.size()).spelling();
  if (Typed.text() != Prefix)
    return {};
  if (Span Whole = Name.Spelling.spelling())
    return Whole;
  const TypedList &List = listAround(Editor, Typed);
  bool HasReference = false;
  while (const Token *Next = List.tokenAt(Typed.atEnd())) {
    if (Next->Where == Comma ||
        (Next->Type != Kind::Word && Next->Type != Kind::Reference))
      break;
    HasReference |= Next->Type == Kind::Reference;
    Typed.End = Next->Where.End;
  }
  return HasReference ? Typed : Span();
}

std::optional<Edit> addPtxToCode(BuildEditor &Editor, const ArchFlag &Flag) {
  Span Reference = commaReference(Editor, Flag);
  Span Virtual = typedName(Editor, Flag.Names.front(), "compute_", Reference);
  Span Code = typedName(Editor, Flag.Names.back(), "sm_", Reference);
  bool IsGencode = Flag.Form == ArchFlag::Syntax::Gencode;
  if (!Virtual || Virtual.File != Code.File ||
      (IsGencode && !containsAny(Flag.Value.str(), {",code=", ",arch="})))
    return std::nullopt;
  const Layout &File = Editor.layoutAt(Code);
  const TypedList &List = File.listAround(Code);
  // A name that is typed by itself may be put to other uses.
  Span Key = IsGencode ? typedKey(Flag, "code=") : Virtual;
  std::string Comma = commaIn(Editor, Flag, Code);
  if (File.statementAround(Virtual) != File.statementAround(Code) ||
      Key.File != Code.File || &File.listAround(Key) != &List || Comma.empty())
    return std::nullopt;
  std::string Both = (Code.text() + Comma + Virtual.text()).str();
  if (!IsGencode || !Flag.Value.str().contains("code=sm_"))
    return Edit{Code, Both};
  const Token *First = List.tokenAt(Code);
  if (List.TakesBrackets || (First->IsInQuotes && List.QuotesBrackets))
    return Edit{Code, "[" + Both + "]"};
  if (!First->IsInQuotes)
    return std::nullopt;
  return Edit{Code.atEnd(), (" -gencode arch=" + Virtual.text() + Comma +
                             "code=" + Virtual.text())
                                .str()};
}

} // namespace cudalint
