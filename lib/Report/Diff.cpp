#include "cudalint/Report/Fixes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Transforms/Utils/LongestCommonSequence.h"

namespace cudalint {

static constexpr size_t ContextLines = 3;

namespace {

struct DiffLine {
  /// ' ', '-' or '+'.
  char Sign;
  /// With its line ending, if it has one.
  StringRef Text;
};

using NumberedLines = std::vector<std::pair<size_t, StringRef>>;

} // namespace

static NumberedLines numberLines(StringRef Contents) {
  NumberedLines Lines;
  while (!Contents.empty()) {
    size_t Length = std::min(Contents.find('\n'), Contents.size() - 1) + 1;
    Lines.emplace_back(Lines.size(), Contents.take_front(Length));
    Contents = Contents.drop_front(Length);
  }
  return Lines;
}

static std::vector<DiffLine> compare(StringRef OldText, StringRef NewText) {
  NumberedLines Old = numberLines(OldText), New = numberLines(NewText);
  std::vector<std::pair<size_t, size_t>> Matches;
  llvm::longestCommonSequence<size_t, StringRef>(
      Old, New,
      [](const StringRef &Left, const StringRef &Right) {
        return Left == Right;
      },
      [&](size_t InOld, size_t InNew) { Matches.emplace_back(InOld, InNew); });
  llvm::sort(Matches);
  Matches.emplace_back(Old.size(), New.size());

  std::vector<DiffLine> Lines;
  size_t InOld = 0, InNew = 0;
  for (auto [NextOld, NextNew] : Matches) {
    for (; InOld < NextOld; ++InOld)
      Lines.push_back({'-', Old[InOld].second});
    for (; InNew < NextNew; ++InNew)
      Lines.push_back({'+', New[InNew].second});
    if (InOld < Old.size())
      Lines.push_back({' ', Old[InOld].second});
    ++InOld, ++InNew;
  }
  return Lines;
}

/// As git writes a name that has a quote or a control character.
static std::string headerName(StringRef Prefix, StringRef Path) {
  std::string Name = (Prefix + Path).str();
  if (llvm::none_of(Path, [](unsigned char C) {
        return C < ' ' || C == '"' || C == '\\';
      }))
    return Name + (Path.contains(' ') ? "\t" : "");
  std::string Quoted = "\"";
  llvm::raw_string_ostream(Quoted).write_escaped(Name) << '"';
  return Quoted;
}

static void printHunk(ArrayRef<DiffLine> Before, ArrayRef<DiffLine> Hunk,
                      raw_ostream &Out) {
  auto PrintRange = [&](char Own, char Other) {
    auto IsOwn = [&](const DiffLine &Line) { return Line.Sign != Other; };
    size_t Count = llvm::count_if(Hunk, IsOwn);
    Out << ' ' << Own << llvm::count_if(Before, IsOwn) + (Count > 0) << ','
        << Count;
  };
  Out << "@@";
  PrintRange('-', '+');
  PrintRange('+', '-');
  Out << " @@\n";
  for (const DiffLine &Line : Hunk) {
    if (Line.Sign != ' ')
      Out.changeColor(Line.Sign == '+' ? raw_ostream::GREEN : raw_ostream::RED);
    Out << Line.Sign << Line.Text;
    Out.resetColor();
    if (!Line.Text.ends_with("\n"))
      Out << "\n\\ No newline at end of file\n";
  }
}

void printDiff(StringRef Path, StringRef Old, StringRef New, raw_ostream &Out) {
  Out << "--- " << headerName("a/", Path) << "\n+++ " << headerName("b/", Path)
      << '\n';
  std::vector<DiffLine> Compared = compare(Old, New);
  ArrayRef<DiffLine> Lines = Compared;
  for (size_t At = 0; At < Lines.size(); ++At) {
    if (Lines[At].Sign == ' ')
      continue;
    size_t Begin = At - std::min(At, ContextLines), LastChange = At;
    for (; At < Lines.size() && At <= LastChange + 2 * ContextLines + 1; ++At)
      if (Lines[At].Sign != ' ')
        LastChange = At;
    At = std::min(LastChange + ContextLines, Lines.size() - 1);
    printHunk(Lines.take_front(Begin), Lines.slice(Begin, At + 1 - Begin), Out);
  }
}

} // namespace cudalint
