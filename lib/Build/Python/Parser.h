// Builds the tree of a Python file by recursive descent.

#ifndef CUDALINT_LIB_BUILD_PYTHON_PARSER_H
#define CUDALINT_LIB_BUILD_PYTHON_PARSER_H

#include "Syntax.h"
#include "cudalint/Core/PythonTokens.h"

namespace cudalint::python {

enum Precedence { None, Or, And, Not, Comparison, Bits, Sum, Product, Power };

class Parser {
public:
  using Kind = Node::Kind;

  Parser(std::vector<Token> Tokens, unsigned Height)
      : Tokens(std::move(Tokens)), Height(Height) {}

  Node parseStatements();

private:
  const Token &peek(size_t Ahead = 0) const {
    return Tokens[Failed ? Tokens.size() - 1
                         : std::min(At + Ahead, Tokens.size() - 1)];
  }
  const Token &take() {
    const Token &Taken = peek();
    At += Taken.Type != Token::Kind::End;
    return Taken;
  }
  bool sees(Token::Kind Type) const { return peek().Type == Type; }
  bool sees(Strings Spellings) const {
    return llvm::is_contained(Spellings, peek().text());
  }
  bool accept(StringRef Spelling) {
    return peek().is(Spelling) && take().is(Spelling);
  }
  void expect(StringRef Spelling) { Failed |= !accept(Spelling); }
  bool atEndOfList() const {
    return peek().text().empty() || sees({")", "]", "}", "=", ":", ";", "in"});
  }
  void grow() {
    IsTooHigh |= ++Height > MaxHeight;
    Failed |= IsTooHigh;
  }

  /// A node that spans the tokens from \p First to the last one taken.
  template <typename... Nodes>
  Node make(Kind Type, size_t First, StringRef Word, Nodes... Parts) const {
    Node Made{Type, Tokens[First].Where, Word};
    (Made.Parts.push_back(std::move(Parts)), ...);
    return close(std::move(Made));
  }
  Node close(Node Open) const {
    Open.Where.End = std::max(Open.Where.End, Tokens[At - !!At].Where.End);
    return Open;
  }

  // In ParseStatements.cpp.
  Node parseStatement();
  Node parseCompound();
  Node parseSimple();
  Node parseBlock();
  Node parseIf();
  Node parseTry();
  Node parseWith();
  Node parseFunction();
  Node parseImport();
  std::string parseDottedName();
  Node skipStatement(size_t First);

  // In ParseExpressions.cpp.
  Node parseExpressions(Precedence Above = None);
  Node parseExpression();
  Node parseBinary(Precedence Above);
  Node parsePostfix();
  Node parseAtom();
  Node parseSubscript();
  Node parseArgument();
  Node parseClauses(Node Element);
  Node parseBrackets(StringRef Closer);
  void parseFields(const StringLiteral &String, Node &Into) const;

  std::vector<Token> Tokens;
  size_t At = 0;
  unsigned Height;
  bool Failed = false;
  bool IsTooHigh = false;
};

} // namespace cudalint::python

#endif
