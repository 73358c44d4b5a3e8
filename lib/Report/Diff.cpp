#include "cudalint/Report/Fixes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Transforms/Utils/LongestCommonSequence.h"

namespace cudalint {

static constexpr size_t ContextLines = 3;
/// Comparing takes memory by the square of the lines, so it goes in parts.
static constexpr size_t LinesAtOnce = 1000;

namespace {

struct DiffLine {
  /// ' ', '-' or '+'.
  char Sign;
  /// With its line ending, if it has one.
  StringRef Text;
  /// How many lines each side has above it.
  size_t OldAbove, NewAbove;
};

using NumberedLine = std::pair<size_t, StringRef>;
using NumberedLines = std::vector<NumberedLine>;
/// The numbers of an old line and of the new line that is the same.
using Matches = std::vector<std::pair<size_t, size_t>>;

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

static Matches matchLines(ArrayRef<NumberedLine> Old,
                          ArrayRef<NumberedLine> New) {
  Matches All;
  for (size_t InOld = 0, InNew = 0; InOld < Old.size() && InNew < New.size();) {
    Matches Part;
    llvm::longestCommonSequence<size_t, StringRef>(
        Old.drop_front(InOld).take_front(LinesAtOnce),
        New.drop_front(InNew).take_front(LinesAtOnce),
        [](const StringRef &Left, const StringRef &Right) {
          return Left == Right;
        },
        [&](size_t OldLine, size_t NewLine) {
          Part.emplace_back(OldLine, NewLine);
        });
    llvm::sort(Part);
    // Near its end, a part lacks the lines that match best.
    Part.resize(std::min(Part.size(), LinesAtOnce / 4));
    llvm::append_range(All, Part);
    InOld = Part.empty() ? InOld + LinesAtOnce : Part.back().first + 1;
    InNew = Part.empty() ? InNew + LinesAtOnce : Part.back().second + 1;
  }
  return All;
}

static std::vector<DiffLine> compare(StringRef OldText, StringRef NewText) {
  NumberedLines Old = numberLines(OldText), New = numberLines(NewText);
  Matches Same = matchLines(Old, New);
  Same.emplace_back(Old.size(), New.size());

  std::vector<DiffLine> Lines;
  size_t InOld = 0, InNew = 0;
  for (auto [NextOld, NextNew] : Same) {
    for (; InOld < NextOld; ++InOld)
      Lines.push_back({'-', Old[InOld].second, InOld, InNew});
    for (; InNew < NextNew; ++InNew)
      Lines.push_back({'+', New[InNew].second, InOld, InNew});
    if (InOld < Old.size())
      Lines.push_back({' ', Old[InOld].second, InOld, InNew});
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

static void printHunk(ArrayRef<DiffLine> Hunk, raw_ostream &Out) {
  auto PrintRange = [&](char Own, char Other, size_t Above) {
    size_t Count =
        Hunk.size() - std::ranges::count(Hunk, Other, &DiffLine::Sign);
    Out << ' ' << Own << Above + (Count > 0) << ',' << Count;
  };
  Out << "@@";
  PrintRange('-', '+', Hunk.front().OldAbove);
  PrintRange('+', '-', Hunk.front().NewAbove);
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
    printHunk(Lines.slice(Begin, At + 1 - Begin), Out);
  }
}

} // namespace cudalint
