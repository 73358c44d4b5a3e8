#include "Fixes/StatementInsertion.h"
#include "llvm/ADT/StringExtras.h"
#include <map>

namespace cudalint {
namespace {

struct Style {
  std::string Newline;
  /// One level of indentation.
  std::string Step = "  ";
  bool BracesOnOwnLine = false;
};

} // namespace

/// How far from a launch its style is looked for.
static constexpr unsigned MaxStyleDistance = 200;

/// Goes by the blocks of the `if`s and loops nearby, or else by any block.
static Style styleAround(Span Code) {
  const SourceFile &File = *Code.File;
  Style Result{File.newline().str()};
  int OwnLineLead = 0;
  std::map<StringRef, unsigned> Steps;
  unsigned End = std::min(Code.line() + MaxStyleDistance, File.lineCount());
  for (unsigned Line =
           Code.line() - std::min(Code.line() - 1, MaxStyleDistance);
       Line < End; ++Line) {
    StringRef Head = File.line(Line).trim(), Next = File.line(Line + 1);
    if (Head.starts_with("if") || Head.starts_with("for"))
      OwnLineLead += (Next.trim() == "{") - Head.ends_with("{");
    StringRef Step = File.indentAt(File.lineStart(Line + 1));
    if (Head.ends_with("{") && !Next.trim().empty() &&
        Step.consume_front(File.indentAt(File.lineStart(Line))) &&
        !Step.empty())
      ++Steps[Step];
  }
  Result.BracesOnOwnLine = OwnLineLead > 0;
  if (!Steps.empty())
    Result.Step = llvm::max_element(Steps, llvm::less_second())->first;
  return Result;
}

static std::string onOneLine(const NewStatement &Added) {
  if (Added.Body.empty())
    return Added.Head;
  return Added.Head + " { " + llvm::join(Added.Body, " ") + " }";
}

/// Each line with the line break before it.
static std::string onOwnLines(const NewStatement &Added, const Style &Like,
                              StringRef Indent) {
  std::string Break = Like.Newline + Indent.str();
  std::string Result = Break + Added.Head;
  if (Added.Body.empty())
    return Result;
  Result += (Like.BracesOnOwnLine ? Break : " ") + "{";
  for (const std::string &Line : Added.Body)
    Result.append(Break).append(Like.Step).append(Line);
  return Result + Break + "}";
}

/// The end of the line of \p Code, if only a comment lies between.
static Span endOfLineAfter(Span Code) {
  StringRef Rest =
      Code.File->contents().substr(Code.End).split('\n').first.rtrim('\r');
  StringRef Tail = Rest.trim();
  bool IsComment =
      Tail.starts_with("//") ||
      (Tail.starts_with("/*") && Tail.find("*/") == Tail.size() - 2);
  if ((!Tail.empty() && !IsComment) || Tail.ends_with("\\"))
    return {};
  uint32_t End = Code.End + Rest.size();
  return {Code.File, End, End};
}

static bool startsLine(Span Code) {
  return Code.File->indentAt(Code.Begin).size() + 1 ==
         Code.File->columnOf(Code.Begin);
}

static std::vector<Edit> insertOnSameLine(const LaunchStatement &Place,
                                          const NewStatement &Added) {
  Span Code = Place.Where;
  if (!Code.text().ends_with(";"))
    return {{Code.atBegin(), "do { "},
            {Code.atEnd(), "; " + onOneLine(Added) + " } while (0)"}};
  if (!Place.NeedsBraces)
    return {{Code.atEnd(), " " + onOneLine(Added)}};
  return {{Code.atBegin(), "{ "},
          {Code.atEnd(), " " + onOneLine(Added) + " }"}};
}

std::vector<Edit> insertAfter(const LaunchStatement &Place,
                              const NewStatement &Added) {
  Span Code = Place.Where, LineEnd = endOfLineAfter(Code);
  const SourceFile &File = *Code.File;
  if (Place.IsInMacroDefinition || !LineEnd || !startsLine(Code))
    return insertOnSameLine(Place, Added);
  Style Like = styleAround(Code);
  std::string Lines = onOwnLines(Added, Like, File.indentAt(Code.Begin));
  if (!Place.NeedsBraces)
    return {{LineEnd, Lines}};

  // A directive in between may choose another statement for the same header.
  if (Place.Header.File != &File || Place.HeaderStart.File != &File ||
      Place.Header.End > Code.Begin || !endOfLineAfter(Place.Header) ||
      Span{&File, Place.Header.End, Code.Begin}.text().contains('#'))
    return insertOnSameLine(Place, Added);
  std::string Break =
      Like.Newline + File.indentAt(Place.HeaderStart.Begin).str();
  Edit Open = Like.BracesOnOwnLine
                  ? Edit{endOfLineAfter(Place.Header), Break + "{"}
                  : Edit{Place.Header.atEnd(), " {"};
  Edit Close{LineEnd, Lines + Break + "}"};
  if (!Like.BracesOnOwnLine &&
      File.contents().substr(LineEnd.End).starts_with(Break + "else")) {
    Close.Range.End += Break.size();
    Close.Replacement += " ";
  }
  return {Open, Close};
}

/// The directive's name and the rest, or nothing if \p Line holds none.
static std::pair<StringRef, StringRef> directiveIn(StringRef Line) {
  Line = Line.ltrim();
  if (!Line.consume_front("#"))
    return {};
  StringRef Name = Line.ltrim().take_while(llvm::isAlpha);
  return {Name, Line.ltrim().drop_front(Name.size()).trim()};
}

/// Advances \p Line past blank lines and comments.
static void skipComments(const SourceFile &File, unsigned &Line) {
  for (bool InComment = false; Line <= File.lineCount(); ++Line) {
    StringRef Code =
        File.line(Line).substr(Line == 1 ? File.textStart() : 0).trim();
    if (InComment || Code.starts_with("/*"))
      InComment = !Code.contains("*/");
    else if (!Code.empty() && !Code.starts_with("//"))
      return;
  }
}

Edit insertInclude(Span Use, StringRef Header) {
  const SourceFile &File = *Use.File;
  // After the directives that open the file, as far as they are unconditional.
  unsigned Line = 1, Depth = 0;
  skipComments(File, Line);
  uint32_t Offset =
      std::max(File.textStart(), File.lineStart(std::min(Line, Use.line())));
  if (Line > 1 && !File.line(std::min(Line, Use.line()) - 1).trim().empty())
    Offset = File.textStart();
  bool HasGuard = Line + 1 < Use.line() &&
                  directiveIn(File.line(Line)).first == "ifndef" &&
                  directiveIn(File.line(Line + 1)).second ==
                      directiveIn(File.line(Line)).second;
  if (HasGuard)
    Offset = File.lineStart(Line += 2);
  for (skipComments(File, Line); Line < Use.line();
       skipComments(File, ++Line)) {
    StringRef Code = File.line(Line).substr(Line == 1 ? File.textStart() : 0);
    auto [Name, Rest] = directiveIn(Code);
    if (Name.empty() || Code.ends_with("\\") ||
        (Code.contains("/*") && !Code.contains("*/")))
      break;
    Depth += Name.starts_with("if") - (Name == "endif" && Depth);
    if (!Depth && (Name == "include" || Rest == "once"))
      Offset = File.lineStart(Line + 1);
  }
  return {{&File, Offset, Offset},
          ("#include <" + Header + ">" + File.newline()).str()};
}

} // namespace cudalint
