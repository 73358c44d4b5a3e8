#include "Parser.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

namespace cudalint::python {

static Precedence precedenceOf(StringRef Operator) {
  return llvm::StringSwitch<Precedence>(Operator)
      .Case("or", Or)
      .Case("and", And)
      .Cases({"<", ">", "<=", ">=", "==", "!=", "in", "not", "is"}, Comparison)
      .Cases({"|", "&", "^", "<<", ">>"}, Bits)
      .Cases({"+", "-"}, Sum)
      .Cases({"*", "/", "//", "%", "@"}, Product)
      .Case("**", Power)
      .Default(None);
}

Node Parser::parseExpressions(Precedence Above) {
  Node Tuple = make(Kind::List, At, {});
  bool HasComma = false;
  do
    Tuple.Parts.push_back(Above ? parseBinary(Above) : parseExpression());
  while (accept(",") && (HasComma = true) && !atEndOfList());
  return HasComma ? close(std::move(Tuple)) : std::move(Tuple.Parts.front());
}

Node Parser::parseExpression() {
  llvm::SaveAndRestore Outer(Height);
  grow();
  size_t First = At;
  if (accept("lambda")) {
    Node Function = make(Kind::Function, First, {});
    parseParameters(Function, /*HasTypes=*/false);
    expect(":");
    Node Result = parseExpression();
    Function.Parts.push_back(make(Kind::Return, First, {}, std::move(Result)));
    return close(std::move(Function));
  }
  Node Value = parseBinary(None);
  if (accept(":=")) {
    Node Assigned = parseExpression();
    return make(Kind::Assign, First, {}, std::move(Value), std::move(Assigned));
  }
  if (!accept("if"))
    return Value;
  Node Test = parseBinary(None);
  expect("else");
  Node Otherwise = parseExpression();
  return make(Kind::If, First, {}, std::move(Test), std::move(Value),
              std::move(Otherwise));
}

Node Parser::parseBinary(Precedence Above) {
  llvm::SaveAndRestore Outer(Height);
  grow();
  size_t First = At;
  Node Left;
  if (sees({"not", "-", "+", "~", "*", "**"})) {
    StringRef Operator = take().text();
    Node Operand = parseBinary(Operator == "not"           ? Not
                               : Operator.starts_with("*") ? None
                                                           : Product);
    Left = make(Kind::Unary, First, Operator, std::move(Operand));
  } else {
    Left = parsePostfix();
  }
  for (Precedence Level; (Level = precedenceOf(peek().text())) > Above;) {
    grow();
    StringRef Operator = take().text();
    if (Operator == "not" && accept("in"))
      Operator = "not in";
    else if (Operator == "is" && accept("not"))
      Operator = "is not";
    Node Right = parseBinary(Level);
    // `a < b < c` is not followed.
    bool IsChained =
        Level == Comparison && precedenceOf(peek().text()) == Comparison;
    Left = make(Kind::Binary, First, IsChained ? "" : Operator, std::move(Left),
                std::move(Right));
  }
  return Left;
}

Node Parser::parseArgument() {
  size_t First = At;
  if (!peek(1).is("="))
    return parseClauses(parseExpression());
  StringRef Name = take().text();
  take();
  Node Value = parseExpression();
  return make(Kind::Keyword, First, Name, std::move(Value));
}

Node Parser::parseSubscript() {
  Node Slice = make(Kind::Slice, At, {});
  do
    Slice.Parts.push_back(atEndOfList() ? Node() : parseExpressions());
  while (accept(":"));
  expect("]");
  return Slice.Parts.size() == 1 ? std::move(Slice.Parts.front()) : Slice;
}

Node Parser::parsePostfix() {
  size_t First = At;
  Node Value = parseAtom();
  for (; sees({".", "[", "("}); grow()) {
    if (accept(".")) {
      StringRef Name = take().text();
      Value = make(Kind::Attribute, First, Name, std::move(Value));
    } else if (accept("[")) {
      Node Key = parseSubscript();
      Value = make(Kind::Index, First, {}, std::move(Value), std::move(Key));
    } else {
      Value = make(Kind::Call, First, take().text(), std::move(Value));
      for (bool HasMore = true; HasMore && !atEndOfList();
           HasMore = accept(","))
        Value.Parts.push_back(parseArgument());
      expect(")");
      Value = close(std::move(Value));
    }
  }
  return Value;
}

Node Parser::parseClauses(Node Element) {
  if (!peek().is("for"))
    return Element;
  Node Result{Kind::Comprehension, Element.Where};
  Result.Parts.push_back(std::move(Element));
  for (; sees({"for", "if"}); grow()) {
    size_t First = At;
    if (take().is("if")) {
      Result.Parts.push_back(parseBinary(None));
      continue;
    }
    Node Target = parseExpressions(Comparison);
    expect("in");
    Node Sequence = parseBinary(None);
    Result.Parts.push_back(
        make(Kind::For, First, {}, std::move(Target), std::move(Sequence)));
  }
  return close(std::move(Result));
}

Node Parser::parseBrackets(StringRef Closer) {
  Node Result = make(Closer == "}" ? Kind::Dict : Kind::List, At - 1, Closer);
  bool HasComma = false, IsGenerated = false;
  auto ParseItem = [&] {
    Node Item = parseExpression();
    IsGenerated = peek().is("for");
    Result.Parts.push_back(parseClauses(std::move(Item)));
  };
  while (!atEndOfList()) {
    if (Closer == "}" && accept("**"))
      Result.Parts.emplace_back();
    else if (ParseItem(); !accept(":"))
      Result.Type = Kind::List;
    if (Result.Type == Kind::Dict)
      ParseItem();
    if (!accept(","))
      break;
    HasComma = true;
  }
  expect(Closer);
  if (Result.Parts.size() == 1 && !HasComma && (Closer == ")" || IsGenerated))
    return std::move(Result.Parts.front());
  if (IsGenerated && Result.Type == Kind::Dict)
    return close({Kind::Opaque, Result.Where});
  return close(std::move(Result));
}

/// Adds the pieces of an f-string. A field with a format is unknown.
void Parser::parseFields(const StringLiteral &String, Node &Into) const {
  for (Span Rest = String.Body; Rest.size();) {
    StringRef Ahead = Rest.text();
    uint32_t Plain = std::min(Ahead.find_first_of("{}"), Ahead.size());
    bool IsDoubled = Ahead.substr(Plain).starts_with("{{") ||
                     Ahead.substr(Plain).starts_with("}}");
    Span Piece{Rest.File, Rest.Begin, Rest.Begin + Plain + IsDoubled};
    Into.Parts.push_back({Kind::String, Piece, {}, {}, String.decode(Piece)});
    Rest.Begin = std::min(Piece.End + 1, Rest.End);
    if (IsDoubled || !Rest.size())
      continue;
    Span Field = Rest;
    Field.End = Field.Begin + Rest.text().split('}').first.size();
    Rest.Begin = std::min(Field.End + 1, Rest.End);
    Parser Inner(tokenize(Field), Height + 1);
    Node Value = Inner.parseExpression();
    Into.Parts.push_back(Inner.sees(Token::Kind::Newline)
                             ? std::move(Value)
                             : Node{Kind::Opaque, Field});
  }
}

Node Parser::parseAtom() {
  size_t First = At;
  if (sees(Token::Kind::String)) {
    Node Joined = make(Kind::Joined, First, {});
    while (sees(Token::Kind::String)) {
      StringLiteral String(take());
      if (String.IsFormatted)
        parseFields(String, Joined);
      else
        Joined.Parts.push_back(
            {Kind::String, String.Body, {}, {}, String.value()});
    }
    return close(std::move(Joined));
  }
  const Token &Taken = take();
  if (size_t Bracket = StringRef("([{").find(Taken.text());
      Taken.text().size() == 1 && Bracket != StringRef::npos)
    return parseBrackets(StringRef(")]}").substr(Bracket, 1));
  bool IsNumber = Taken.Type == Token::Kind::Number;
  Failed |= !IsNumber && Taken.Type != Token::Kind::Name && !Taken.is("...");
  return make(IsNumber ? Kind::Number : Kind::Name, First, Taken.text());
}

} // namespace cudalint::python
