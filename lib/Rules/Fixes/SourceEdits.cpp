#include "Fixes/SourceEdits.h"
#include "cudalint/Source/DirectiveText.h"

namespace cudalint {

using namespace syntax;

Span typedSpan(const Code &In, const Node &Part) {
  const Preprocessed &Source = In.source();
  const TokenList &Tokens = In.tokens();
  auto EdgeOf = [&](uint32_t At, uint32_t Outside) {
    if (!Source.isInMacroDefinition(Tokens[At]))
      return In.place(At);
    Span Use = Source.expansion(Tokens[At]);
    return Source.expansion(Tokens[Outside]) == Use ? Span() : Use;
  };
  if (Part.Tokens.empty())
    return {};
  Span First = EdgeOf(Part.Tokens.Begin, Part.Tokens.Begin - 1),
       Last = EdgeOf(Part.Tokens.End - 1, Part.Tokens.End);
  if (!First || First.File != Last.File || Last.End <= First.Begin)
    return {};
  Span Whole{First.File, First.Begin, Last.End};
  return Whole.text().count('(') == Whole.text().count(')') ? Whole : Span();
}

bool isStatement(const Node &Part) {
  const auto *Branch = as<If>(Part.Parent);
  const auto *Repeated = as<Loop>(Part.Parent);
  return as<Block>(Part.Parent) ||
         (Branch && (Branch->Then == &Part || Branch->Else == &Part)) ||
         (Repeated && Repeated->Body == &Part);
}

std::string unusedName(const Code &In, StringRef Stem) {
  std::string Name = Stem.str();
  for (unsigned Number = 2; In.tokens().mentions(Name); ++Number)
    Name = Stem.str() + std::to_string(Number);
  return Name;
}

/// What goes between two statements there: a new line, or else a blank.
static std::string separatorAt(Span Where) {
  const SourceFile &File = *Where.File;
  StringRef Indent = File.indentAt(Where.Begin);
  bool StartsLine = File.lineStart(Where.line()) + Indent.size() == Where.Begin;
  return StartsLine ? (File.newline() + Indent).str() : " ";
}

std::string blockAt(Span Old, ArrayRef<std::string> Statements) {
  std::string Outer = separatorAt(Old), Inner = Outer;
  if (Outer != " ")
    Inner += Outer.back() == '\t' ? "\t" : "  ";
  return "{" + Inner + llvm::join(Statements, Inner) + Outer + "}";
}

/// Where that starts which leads up to the statement at \p Where, and gives no
/// token of it: pragmas, attributes and macros that stand for them. \p From is
/// the end of the statement before.
static uint32_t startOfPreamble(uint32_t From, Span Where,
                                bool ForAllBranches) {
  StringRef Text = Where.File->contents(), Rest = Text.slice(From, Where.Begin);
  uint32_t Start = NoIndex;
  SmallVector<uint32_t> Conditionals;
  while (!(Rest = Rest.ltrim()).empty()) {
    uint32_t At = Rest.begin() - Text.begin();
    if (Rest.starts_with("//") || Rest.starts_with("/*")) {
      Rest = Rest.split(Rest[1] == '/' ? "\n" : "*/").second;
      continue;
    }
    StringRef Directive = Rest.starts_with("#") ? Rest.ltrim("# \t") : "pragma";
    Rest = Rest.substr(Rest.starts_with("#") ? continuedLine(Rest).size() : 1);
    if (Directive.starts_with("pragma")) {
      Start = std::min(Start, At);
    } else if (ForAllBranches && Directive.starts_with("if")) {
      Conditionals.push_back(Start = std::min(Start, At));
    } else if (Directive.starts_with("el") && !Conditionals.empty()) {
      Start = Conditionals.back();
    } else {
      Start = NoIndex;
      if (Directive.starts_with("endif") && !Conditionals.empty())
        Conditionals.pop_back();
    }
  }
  return std::min(Start, Where.Begin);
}

std::vector<Edit> insertBefore(const Code &In, const Node &Statement,
                               StringRef Added, bool ForAllBranches) {
  Span Where = typedSpan(In, Statement);
  if (!Where)
    return {};
  if (!as<Block>(Statement.Parent))
    return {{Where.atBegin(), ("{ " + Added + " ").str()},
            {Where.atEnd(), " }"}};
  const TokenList &Tokens = In.tokens();
  uint32_t Previous = Statement.Tokens.Begin - 1;
  while (Tokens[Previous].is("]") && Tokens[Previous].Partner != NoIndex)
    Previous = Tokens[Previous].Partner - 1;
  const SourceFile &File = *Where.File;
  Span Before = In.source().expansion(Tokens[Previous]);
  uint32_t Start = Before.File == &File && Before.End <= Where.Begin
                       ? startOfPreamble(Before.End, Where, ForAllBranches)
                       : Where.Begin;
  Span At{&File, Start, Start};
  if (File.contents()[Start] != '#')
    return {{At, Added.str() + separatorAt(At)}};
  At.Begin = At.End = File.lineStart(At.line());
  return {{At, (File.indentAt(Where.Begin) + Added + File.newline()).str()}};
}

} // namespace cudalint
