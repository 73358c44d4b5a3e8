#include "cudalint/Driver/Suppressions.h"
#include "ConditionalLines.h"
#include "Selection.h"
#include "cudalint/Build/Readers.h"
#include "cudalint/Core/Paths.h"
#include "llvm/ADT/StringExtras.h"

namespace cudalint {

using Comment = Suppressions::Comment;

static bool isCxx(const SourceFile &File) { return isCodeFile(File.path()); }

/// What opens a comment in the file, the usual one first.
static SmallVector<StringRef, 2> commentOpeners(const SourceFile &File) {
  StringRef Path = File.path();
  if (isCxx(File) || isCargoScript(Path))
    return {"//", "/*"};
  if (Path.ends_with(".lua"))
    return {"--"};
  if (isVisualStudioFile(Path))
    return {"<!--"};
  if (isAutoconfFile(Path))
    return {"#", "dnl"};
  return {"#"};
}

/// Whether \p Before, the start of a line, ends inside a comment.
static bool endsInComment(StringRef Before, ArrayRef<StringRef> Openers) {
  if (Openers.back() == "/*" && Before.ltrim().starts_with("*"))
    return true;
  for (bool InString = false; !Before.empty();
       Before = Before.substr(Before[0] == '\\' ? 2 : 1)) {
    InString ^= Before[0] == '"' && !Before.starts_with("\"'");
    if (!InString && llvm::any_of(Openers, [&](StringRef Opener) {
          return Before.starts_with(Opener);
        }))
      return true;
  }
  return false;
}

/// A comment cannot stand inside a line that backslashes continue, so it covers
/// all of that line.
static Comment coverLine(const SourceFile &File, unsigned Line,
                         StringRef Rules) {
  Comment Result{Line, Line, Rules};
  while (Result.First > 1 && File.line(Result.First - 1).ends_with("\\"))
    --Result.First;
  while (Result.Last < File.lineCount() &&
         File.line(Result.Last).ends_with("\\"))
    ++Result.Last;
  return Result;
}

static std::vector<Comment> findComments(const SourceFile &File) {
  constexpr StringRef Marker = "NOLINT";
  SmallVector<StringRef, 2> Openers = commentOpeners(File);
  std::vector<Comment> Comments;
  std::vector<Comment> Open;
  StringRef All = File.contents();
  // With so short a word, this search is several times as fast as StringRef's.
  for (size_t At = 0;
       (At = std::string_view(All).find(Marker, At)) != StringRef::npos; ++At) {
    unsigned Line = File.lineOf(At);
    if (!endsInComment(All.slice(File.lineStart(Line), At), Openers))
      continue;
    StringRef Rest = All.substr(At + Marker.size()).split('\n').first;
    StringRef Kind = Rest.take_while(llvm::isAlnum);
    Rest = Rest.drop_front(Kind.size());
    StringRef Rules = Rest.consume_front("(") ? Rest.split(')').first : "*";
    if (Kind.empty()) {
      Comments.push_back(coverLine(File, Line, Rules));
    } else if (Kind == "NEXTLINE" && Line < File.lineCount()) {
      Comments.push_back(coverLine(File, Line + 1, Rules));
    } else if (Kind == "BEGIN") {
      Open.push_back({Line, 0, Rules});
    } else if (Kind == "END" && !Open.empty()) {
      auto Same =
          std::ranges::find(Open.rbegin(), Open.rend(), Rules, &Comment::Rules);
      auto Closed = Same == Open.rend() ? Open.end() - 1 : Same.base() - 1;
      Comments.push_back({Closed->First, Line, Closed->Rules});
      Open.erase(Closed);
    }
  }
  return Comments;
}

static bool means(StringRef Name, StringRef Rule) {
  Name = Name.trim();
  // The name that the rule has under clang-tidy.
  Name.consume_front("cudalint-");
  return matchesGlob(Name, Rule);
}

ArrayRef<Comment> Suppressions::commentsIn(const SourceFile &File) {
  auto [Entry, IsNew] = ByFile.try_emplace(&File);
  if (IsNew)
    Entry->second = findComments(File);
  return Entry->second;
}

bool Suppressions::hides(const Finding &Found) {
  bool IsHidden = hides(Found.Where, Found.Rule);
  // That is where text output reports it.
  for (const Note &Remark : Found.Notes)
    IsHidden |= Remark.IsCommonCause && hides(Remark.Where, Found.Rule);
  return IsHidden;
}

bool Suppressions::hides(Span Where, StringRef Reporter) {
  bool IsHidden = false;
  unsigned First = Where.line(), Last = Where.atEnd().line();
  for (const Comment &Each : commentsIn(*Where.File)) {
    if (Each.First > Last || First > Each.Last)
      continue;
    for (StringRef Name : llvm::split(Each.Rules, ',')) {
      if (!means(Name, Reporter))
        continue;
      UsedNames.insert(Name.data());
      IsHidden = true;
    }
  }
  return IsHidden;
}

/// A name that starts with a wildcard may be there for another tool.
static bool canJudge(StringRef Name, function_ref<bool(const Rule &)> HasRun) {
  auto Meant = llvm::make_filter_range(
      allRules(), [&](const Rule &Each) { return means(Name, Each.Name); });
  return !Name.starts_with("*") && !Meant.empty() &&
         llvm::all_of(Meant, HasRun) && !means(Name, UnusedSuppressionRule);
}

std::vector<Finding>
Suppressions::findUnused(const SourceFile &File,
                         function_ref<bool(const Rule &)> HasRun) {
  std::vector<Finding> Findings;
  std::vector<bool> IsConditional;
  for (const Comment &Each : commentsIn(File)) {
    for (StringRef Written : llvm::split(Each.Rules, ',')) {
      StringRef Name = Written.trim();
      if (UsedNames.contains(Written.data()) || !canJudge(Name, HasRun))
        continue;
      // The analysis may not have seen such a line.
      if (IsConditional.empty())
        IsConditional = conditionalLines(File);
      if (isCxx(File) && IsConditional[Each.First])
        continue;
      const Rule &Reporter = llvm::cantFail(findRule(UnusedSuppressionRule));
      uint32_t Begin = Name.data() - File.contents().data();
      Findings.push_back(
          {.Where = {&File, Begin, uint32_t(Begin + Name.size())},
           .Message = "'" + Name.str() +
                      "' finds nothing here, so this comment would only hide "
                      "a future fault; remove the name",
           .Rule = Reporter.Name.str(),
           .Level = Reporter.DefaultLevel});
    }
  }
  return Findings;
}

Edit suppressionOf(const Finding &Found) {
  const SourceFile &File = *Found.Where.File;
  unsigned Line = coverLine(File, Found.Where.line(), "").First;
  // A new line would part such a comment from the line that it is for.
  constexpr StringRef Marker = "NOLINTNEXTLINE(";
  StringRef Above = Line > 1 ? File.line(Line - 1) : "";
  if (size_t At = Above.find(Marker), Close = Above.find(')', At);
      Close != StringRef::npos &&
      endsInComment(Above.take_front(At), commentOpeners(File))) {
    uint32_t End = Above.data() - File.contents().data() + Close;
    return {{&File, End, End},
            (Close > At + Marker.size() ? ", " : "") + Found.Rule};
  }
  uint32_t Start = std::max(File.lineStart(Line), File.textStart());
  StringRef Indent = File.indentAt(Start);
  // After a tab, Make would hand the comment to the shell.
  StringRef Opener = commentOpeners(File).front();
  if (Opener == "#" && Indent.starts_with("\t"))
    Indent = "";
  return {{&File, Start, Start},
          (Indent + Opener + " NOLINTNEXTLINE(" + Found.Rule +
           (Opener == "<!--" ? ") -->" : ")") + File.newline())
              .str()};
}

void offerSuppressions(
    llvm::MutableArrayRef<Finding> Findings,
    function_ref<void(llvm::MutableArrayRef<Finding>)> Check) {
  std::vector<Finding *> InBuilds;
  std::vector<Finding> Trials;
  for (Finding &Found : Findings) {
    Found.Remedy.reset();
    // JSON has no comments.
    if (Found.Rule == UnusedSuppressionRule ||
        Found.Where.File->path().ends_with(".json"))
      continue;
    Found.Remedy = Fix{true, "suppress " + Found.Rule, {suppressionOf(Found)}};
    if (!isCxx(*Found.Where.File)) {
      InBuilds.push_back(&Found);
      // Within a string of flags, this one would show among the macros.
      std::string &Tried =
          Trials.emplace_back(Found).Remedy->Edits.front().Replacement;
      if (size_t At = Tried.find("NOLINT"); At != std::string::npos)
        Tried.insert(At, "-DNOLINT ");
    }
  }
  Check(Trials);
  for (auto [Found, Tried] : llvm::zip(InBuilds, Trials))
    if (!Tried.Remedy || !Tried.Remedy->IsSafe)
      Found->Remedy.reset();
}

} // namespace cudalint
