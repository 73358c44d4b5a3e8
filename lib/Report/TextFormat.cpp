#include "Formats.h"
#include "Snippet.h"
#include "TextParts.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Wording.h"
#include <map>

namespace cudalint {

/// On a terminal, a rule's findings past this many are only counted.
static constexpr size_t MaxShownPerRule = 10;

using Group = std::vector<const Finding *>;

/// The findings that share a place, the places with errors first.
static std::vector<Group> groupByPlace(ArrayRef<const Finding *> Findings) {
  std::vector<Group> Groups;
  for (const Finding *Found : Findings) {
    if (Groups.empty() || Groups.back().front()->Where != Found->Where)
      Groups.emplace_back();
    Groups.back().push_back(Found);
  }
  for (Group &Each : Groups)
    std::ranges::stable_sort(Each, std::greater(), &Finding::Level);
  std::ranges::stable_sort(Groups, std::greater(), [](const Group &Each) {
    return Each.front()->Level;
  });
  return Groups;
}

static void printFix(const Finding &Found, const PrintOptions &Options,
                     raw_ostream &Out) {
  const Fix &Remedy = *Found.Remedy;
  printColored(Out, raw_ostream::GREEN, true,
               Remedy.IsSafe ? "  fix: " : "  unsafe fix: ");
  Out << toPrintable(Remedy.Title) << '\n';
  std::map<StringRef, std::vector<Edit>> ByPath;
  for (const Edit &Each : Remedy.Edits)
    ByPath[Each.Range.File->path()].push_back(Each);
  for (const auto &[Path, Edits] : ByPath) {
    if (ByPath.size() > 1 || Path != Found.Where.File->path())
      Out << "    in " << toPrintable(relativePath(Options.Directory, Path))
          << ":\n";
    printEdits(Edits, Out);
  }
}

static void printGroup(const Group &Findings, const PrintOptions &Options,
                       raw_ostream &Out) {
  for (const Finding *Found : Findings)
    printHeadline(*Found, Options, Out);
  printSnippet(Findings.front()->Where, Out);
  std::vector<std::pair<Span, StringRef>> Shown;
  for (const Finding *Found : Findings) {
    for (const Note &Remark : Found->Notes) {
      std::pair<Span, StringRef> Key(Remark.Where, Remark.Message);
      if (llvm::is_contained(Shown, Key))
        continue;
      Shown.push_back(Key);
      printHeadline(Remark, Options, Out);
      if (Remark.Where)
        printSnippet(Remark.Where, Out);
    }
  }
  for (const Finding *Found : Findings)
    if (Found->Remedy)
      printFix(*Found, Options, Out);
  Out << '\n';
}

void printText(const Report &Result, const PrintOptions &Options,
               raw_ostream &Out) {
  std::map<StringRef, size_t> CountOfRule;
  std::vector<const Finding *> Shown;
  for (const Finding &Found : Result.Findings)
    if (++CountOfRule[Found.Rule] <= MaxShownPerRule || !Options.IsTerminal)
      Shown.push_back(&Found);
  for (const Group &Findings : groupByPlace(Shown))
    printGroup(Findings, Options, Out);
  for (auto [Rule, Count] : CountOfRule)
    if (Options.IsTerminal && Count > MaxShownPerRule)
      Out << "... and " << Count - MaxShownPerRule << " more of " << Rule
          << "; --format concise lists them all.\n\n";
  printSummary(Result, Options, Out);
}

} // namespace cudalint
