#include "Fixes/SourceEdits.h"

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

std::vector<Edit> insertBefore(const Code &In, const Node &Statement,
                               StringRef Added) {
  Span Where = typedSpan(In, Statement);
  if (!Where)
    return {};
  if (!as<Block>(Statement.Parent))
    return {{Where.atBegin(), ("{ " + Added + " ").str()},
            {Where.atEnd(), " }"}};
  // A pragma belongs to the loop that follows it.
  const SourceFile &File = *Where.File;
  std::string Separator = separatorAt(Where);
  unsigned Line = Where.line();
  while (Separator != " " && Line > 1 &&
         File.line(Line - 1).ltrim(" \t#").starts_with("pragma"))
    --Line;
  if (Line == Where.line())
    return {{Where.atBegin(), Added.str() + Separator}};
  uint32_t Start = File.lineStart(Line);
  return {{{&File, Start, Start},
           (File.indentAt(Where.Begin) + Added + File.newline()).str()}};
}

} // namespace cudalint
