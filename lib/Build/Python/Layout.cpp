// The lists and blocks of a tree of Nodes.

#include "Layout.h"

namespace cudalint::python {

using Kind = Node::Kind;
using Token = TypedList::Kind;

/// The parts of \p Statement that are statements or blocks themselves.
static ArrayRef<Node> bodiesOf(const Node &Statement) {
  ArrayRef<Node> Parts = Statement.Parts;
  switch (Statement.Type) {
  case Kind::Block:
  case Kind::Try:
  case Kind::Class:
    return Parts;
  case Kind::For:
  case Kind::Function:
    return Parts.take_back();
  case Kind::If:
    // In `a if b else c`, the value comes before the condition.
    return Statement.Word != "?" && Parts[0].Where < Parts[1].Where
               ? Parts.drop_front()
               : ArrayRef<Node>();
  default:
    return {};
  }
}

/// Without the line ends that close it.
static Span codeOf(const Node &Statement) {
  for (const Node &Last : llvm::reverse(bodiesOf(Statement)))
    if (Last.Where)
      return spanOver(Statement.Where, codeOf(Last));
  return Statement.Where;
}

static const Node *partAround(ArrayRef<Node> Parts, Span Inside) {
  const Node *Found = llvm::find_if(
      Parts, [&](const Node &Each) { return Each.Where.contains(Inside); });
  return Found == Parts.end() ? nullptr : Found;
}

/// Whether nothing changes if \p Test is not evaluated.
static bool onlyAsks(const Node &Test) {
  if (Test.Type == Kind::Assign || Test.Type == Kind::Opaque)
    return false;
  return (Test.Type != Kind::Call ||
          isOneOf(Test.Parts.front().Word,
                  {"int", "float", "str", "len", "tuple", "Version", "parse",
                   "get", "getenv", "split", "startswith", "exists"})) &&
         llvm::all_of(Test.Parts, onlyAsks);
}

/// Adds a piece of a string whose `{0}` and `{name}` are filled by `format`.
static void addTemplate(const Text &Value, TypedList &Into) {
  for (StringRef Rest = Value.str(); !Rest.empty();) {
    StringRef Plain = Rest.split('{').first;
    Into.addLiteral(Value.slice(Plain), /*HasQuotes=*/false);
    Rest = Rest.drop_front(Plain.size());
    StringRef Field = Rest.take_front(Rest.split('}').first.size() + 1);
    // What `{}` stands for depends on how many come before it.
    Into.add(Field == "{}" ? Token::Mark : Token::Reference,
             Value.slice(Field).spelling());
    Rest = Rest.drop_front(Field.size());
  }
}

static void addString(const Node &String, bool IsItem, bool IsTemplate,
                      TypedList &Into) {
  const SourceFile &File = *String.Where.File;
  uint32_t End = String.Parts.front().Where.Begin;
  Into.add(IsItem ? Token::OpeningQuote : Token::Bracket,
           {&File, String.Where.Begin, End});
  for (const Node &Part : String.Parts) {
    if (Part.Type != Kind::String) {
      uint32_t Begin = End;
      End =
          std::min<size_t>(File.contents().find_first_of("}@", Part.Where.End),
                           String.Where.End - 1) +
          1;
      Into.add(Token::Reference, {&File, Begin, End});
      continue;
    }
    // The quotes between two strings that stand side by side.
    Into.add(Token::Mark, {&File, End, std::max(End, Part.Where.Begin)});
    if (IsTemplate)
      addTemplate(Part.Literal, Into);
    else
      Into.addLiteral(Part.Literal, /*HasQuotes=*/false);
    End = Part.Where.End;
  }
  Into.add(IsItem ? Token::ClosingQuote : Token::Bracket,
           {&File, End, String.Where.End});
}

static void addElements(ArrayRef<Node> Elements, TypedList &Into) {
  Into.IsSequence = true;
  for (const Node &Each : Elements) {
    if (Each.Type == Kind::Joined && !Each.Parts.empty())
      addString(Each, /*IsItem=*/true, /*IsTemplate=*/false, Into);
    else
      Into.add(Each.Type == Kind::Number ? Token::Word : Token::Reference,
               Each.Where);
  }
}

static void addSequence(const Node &Sequence, TypedList &Into) {
  Span Open = Sequence.Where.atBegin(), Close = Sequence.Where.atEnd();
  Into.IsTuple = Sequence.Word.empty() || Sequence.Word == ")";
  Into.MayBeEmpty = Sequence.Word == ")" || Sequence.Word == "]" ||
                    Sequence.Word == TableWord;
  if (!Sequence.Word.empty()) {
    ++Open.End;
    --Close.Begin;
  } else if (Close.End > Sequence.Parts.back().Where.End) {
    Into.IsTuple = Sequence.Where.text().back() != ',';
  }
  Into.add(Token::Bracket, Open);
  addElements(Sequence.Parts, Into);
  Into.add(Token::Bracket, Close);
}

static void addArguments(const Node &Call, TypedList &Into) {
  Span Open = Call.Parts.front().Where.atEnd(), Close = Call.Where.atEnd();
  Open.End = Call.Where.File->contents().find('(', Open.End) + 1;
  --Close.Begin;
  Into.MayBeEmpty = false;
  Into.add(Token::Bracket, Open);
  for (const Node &Each : llvm::drop_begin(Call.Parts)) {
    if (Each.Type == Kind::Keyword || Each.Type == Kind::Dict)
      Into.add(Token::Mark, Each.Where);
    else
      addElements(Each, Into);
  }
  Into.add(Token::Bracket, Close);
}

/// Whether \p Statement is `name.Method(Argument)`.
static bool isCallOf(const Node &Statement, StringRef Method,
                     const Node &Argument) {
  return Statement.Type == Kind::Call && Statement.Parts.size() == 2 &&
         &Statement.Parts[1] == &Argument && Statement.Parts[0].Word == Method;
}

/// Whether \p Element has parentheses of its own, which its node leaves out.
static bool isParenthesized(const Node &Element, const Node &Sequence) {
  return Span{Sequence.Where.File, Sequence.Where.Begin + 1,
              Element.Where.Begin}
      .text()
      .rtrim()
      .ends_with("(");
}

/// Whether the items of a tuple are told apart by their places.
static bool isRecord(const Node &Sequence, const Node &Outer) {
  if (Outer.Type == Kind::Assign)
    return Outer.Parts.front().Type == Kind::List;
  return Sequence.Word == ")" && Outer.Type == Kind::List;
}

Span TreeLayout::statementAround(Span Inside) const {
  return statementsAround(Inside).back()->Where;
}

Path TreeLayout::nodesAround(Span Inside) const {
  Path Nodes = {statementsAround(Inside).back()};
  while (Nodes.back()->Type != Kind::Joined)
    if (const Node *Part = partAround(Nodes.back()->Parts, Inside.atBegin()))
      Nodes.push_back(Part);
    else
      break;
  return Nodes;
}

const TypedList &TreeLayout::listAround(Span Inside) const {
  Path Nodes = nodesAround(Inside);
  const Node &Statement = *Nodes.front();
  if (Nodes.size() < 2)
    return Layout::listAround(Inside);
  const Node &Element = *Nodes.back(), &Holder = *Nodes.end()[-2];
  if (Holder.Type == Kind::List && !isParenthesized(Element, Holder) &&
      !(Nodes.size() > 2 && isRecord(Holder, *Nodes.end()[-3])))
    return listAt(Holder.Where, [&](TypedList &List) {
      addSequence(Holder, List);
      if (isCallOf(Statement, "extend", Holder) ||
          (Statement.Type == Kind::Update && Statement.Word == "+" &&
           &Statement.Parts[1] == &Holder))
        List.Adder = Statement.Where;
    });
  if (Holder.Type == Kind::Call && takesAnyNumber(Holder) &&
      Element.Type == Kind::Joined && Holder.Where.text().ends_with(")"))
    return listAt(Holder.Where, [&](TypedList &List) {
      addArguments(Holder, List);
      if (&Statement == &Holder)
        List.Adder = Statement.Where;
    });
  return listAt(Element.Where, [&](TypedList &List) {
    // A string with one word may be one argument.
    List.MayBeEmpty = Holder.Type == Kind::Attribute && Holder.Word == "split";
    if (isCallOf(Statement, "append", Element) ||
        isCallOf(Statement, "push", Element)) {
      List.Adder = Statement.Where;
      addElements(Element, List);
    } else if (Element.Type == Kind::Joined && !Element.Parts.empty()) {
      if (Statement.Type == Kind::Update && Statement.Word == "+" &&
          &Statement == &Holder)
        List.Adder = Statement.Where;
      addString(Element, /*IsItem=*/false,
                Holder.Type == Kind::Attribute && Holder.Word == "format",
                List);
    }
  });
}

std::optional<Joint> TreeLayout::jointAfter(const TypedItem &Last,
                                            Role Items) const {
  const TypedList &List = *Last.List;
  if (!List.IsSequence || (Last.endsInQuotes() && !Last.hasOwnQuotes())) {
    bool IsSplit = !isWholeList(Last) ||
                   (!List.IsSequence && (List.Adder || List.MayBeEmpty));
    if (Items != Role::Element && !IsSplit)
      return std::nullopt;
    return Joint{.Separator = Items == Role::Element ? ";" : " ",
                 .IsOneArgument = true};
  }
  Joint How{.Separator = ", ", .IsBeside = true, .IsOneArgument = true};
  if (!List.Adder || List.MayBeEmpty || List.IsTuple ||
      List.tokens().front().Type == Token::Bracket)
    return How;
  // `append` takes one item, so each gets a statement like this one.
  const SourceFile &File = *List.Adder.File;
  StringRef Indent = File.indentAt(List.Adder.Begin);
  bool HasOwnLine = File.columnOf(List.Adder.Begin) == Indent.size() + 1;
  std::string Break = HasOwnLine ? (File.newline() + Indent).str() : "; ";
  if (HasOwnLine && List.Adder.text().ends_with(";"))
    Break.insert(0, ";");
  How.Separator =
      (")" + Break + spanOver(List.Adder, Last.withQuotes().atBegin()).text())
          .str();
  return How;
}

Block TreeLayout::blockAround(Span Statement) const {
  if (!IsIndented)
    return {};
  Path Nodes = statementsAround(Statement);
  const Node *Body = Nodes.pop_back_val();
  Block Result{.Statements = {Statement}, .Filler = "pass"};
  if (!Nodes.empty() && Nodes.back()->Type == Kind::Block) {
    Body = Nodes.pop_back_val();
    Result.Statements.clear();
    for (const Node &Each : Body->Parts)
      Result.Statements.push_back(codeOf(Each));
  }
  Result.IsNested = !Nodes.empty();
  if (Nodes.empty() || Nodes.back()->Type != Kind::If)
    return Result;
  const Node &Test = *Nodes.back();
  if (Body != &Test.Parts[1] || Test.Parts[2].Where || !onlyAsks(Test.Parts[0]))
    return Result;
  Result.Contents = Result.Statements;
  if (Test.Where.text().starts_with("elif"))
    Result.Folding = removeLines(codeOf(Test));
  else
    Result.Owner = codeOf(Test);
  return Result;
}

Path TreeLayout::statementsAround(Span Inside) const {
  Path Nodes = {&Module};
  while (const Node *Body = partAround(bodiesOf(*Nodes.back()), Inside))
    Nodes.push_back(Body);
  return Nodes;
}

} // namespace cudalint::python

std::unique_ptr<cudalint::Layout>
cudalint::pythonLayout(const SourceFile &File) {
  return std::make_unique<python::TreeLayout>(python::parse(File),
                                              /*IsIndented=*/true);
}
