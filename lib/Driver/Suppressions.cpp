#include "Suppressions.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Cuda/CompilerArguments.h"
#include "llvm/ADT/StringExtras.h"

namespace cudalint {

using Comment = Suppressions::Comment;

/// Whether \p Before, the start of a line, ends inside a comment.
static bool endsInComment(StringRef Before, bool IsCxx) {
  if (IsCxx && Before.ltrim().starts_with("*"))
    return true;
  for (bool InString = false; !Before.empty();
       Before = Before.substr(Before[0] == '\\' ? 2 : 1)) {
    InString ^= Before[0] == '"' && !Before.starts_with("\"'");
    if (!InString &&
        (IsCxx ? Before.starts_with("//") || Before.starts_with("/*")
               : Before[0] == '#'))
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
  bool IsCxx = languageOfFile(File.path()) || isHeaderFile(File.path());
  std::vector<Comment> Comments;
  std::vector<Comment> Open;
  StringRef All = File.contents();
  for (size_t At = All.find(Marker); At != StringRef::npos;
       At = All.find(Marker, At + 1)) {
    unsigned Line = File.lineOf(At);
    if (!endsInComment(All.slice(File.lineStart(Line), At), IsCxx))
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

static bool names(const Comment &Each, StringRef Rule) {
  return llvm::any_of(llvm::split(Each.Rules, ','), [&](StringRef Glob) {
    // The name that the rule has under clang-tidy.
    Glob = Glob.trim();
    Glob.consume_front("cudalint-");
    return matchesGlob(Glob, Rule);
  });
}

bool Suppressions::hides(const Finding &Found) {
  auto [Entry, IsNew] = ByFile.try_emplace(Found.Where.File);
  if (IsNew)
    Entry->second = findComments(*Found.Where.File);
  return llvm::any_of(Entry->second, [&](const Comment &Each) {
    return Each.First <= Found.Where.atEnd().line() &&
           Found.Where.line() <= Each.Last && names(Each, Found.Rule);
  });
}

} // namespace cudalint
