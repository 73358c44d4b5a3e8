// What `port` prints.

#include "Snippet.h"
#include "TextParts.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Wording.h"
#include "llvm/ADT/MapVector.h"

namespace cudalint {

using Colors = raw_ostream::Colors;
/// In the order of their first findings.
using Groups = llvm::MapVector<StringRef, std::vector<const Finding *>>;

/// More places of one cause are only counted.
static constexpr size_t MaxPlaces = 5;

static const RuleHelp &ruleOf(const Finding &Found,
                              const PrintOptions &Options) {
  return *std::ranges::find(Options.Rules, StringRef(Found.Rule),
                            &RuleHelp::Name);
}

static StringRef describe(Stage Stops) {
  switch (Stops) {
  case Stage::Configuring:
    return "setting up";
  case Stage::Linking:
    return "linking";
  case Stage::Running:
    return "running";
  default:
    return "compiling";
  }
}

static std::string listPlaces(ArrayRef<const Finding *> Findings,
                              const PrintOptions &Options) {
  std::vector<std::string> Places;
  for (const Finding *Each : Findings)
    if (std::string Place =
            relativePath(Options.Directory, Each->Where.File->path()) + ":" +
            std::to_string(Each->Where.line());
        !llvm::is_contained(ArrayRef(Places).take_back(), Place))
      Places.push_back(std::move(Place));
  if (size_t Count = Places.size(); Count > MaxPlaces) {
    Places.resize(MaxPlaces - 1);
    Places.push_back(std::to_string(Count - Places.size()) + " more");
  }
  return toPrintable(listOf(Places));
}

static void printByHand(const Report &Result, const PrintOptions &Options,
                        raw_ostream &Out) {
  Groups ByWayOut;
  // A message ends in its way out.
  for (const Finding &Found : Result.Findings)
    if (StringRef Message = Found.Message; !Found.Remedy)
      ByWayOut[Message.contains("; ") ? Message.rsplit("; ").second : Message]
          .push_back(&Found);
  if (!ByWayOut.empty())
    printColored(Out, Colors::SAVEDCOLOR, true, "Left to do by hand:");
  for (const auto &[WayOut, Findings] : ByWayOut)
    Out << "\n- " << listPlaces(Findings, Options) << ": "
        << toPrintable(WayOut);
  if (!ByWayOut.empty())
    Out << '\n';
}

static void printEnd(const Report &Result, const PrintOptions &Options,
                     raw_ostream &Out) {
  printGaps(Result, Options, Out);
  if (Options.IsQuiet)
    return;
  if (Result.FixesApplied)
    Out << "Applied " << countOf(Result.FixesApplied, "fix", "fixes") << " to "
        << countOf(Result.FilesFixed, "file") << ".\n";
  size_t Count = Result.Findings.size();
  printColored(Out, Count ? Colors::SAVEDCOLOR : Colors::GREEN, true,
               Count ? "Found " + countOf(Count, "blocker")
                     : "No known blockers");
  Out << " in " << countOf(Result.Files, "file") << ".";
  if (size_t Fixable =
          llvm::count_if(Result.Findings, [](const Finding &Found) {
            return Found.Remedy.has_value();
          }))
    Out << " `cudalint port --fix` mends "
        << (Fixable < Count ? std::to_string(Fixable)
            : Count > 1     ? "them all"
                            : "it")
        << ".";
  endSummary(Result, Out);
  for (const std::string &Remark : Result.Remarks)
    Out << toPrintable(Remark) << '\n';
  printByHand(Result, Options, Out);
}

void printBlockers(const Report &Result, const PrintOptions &Options,
                   raw_ostream &Out) {
  Groups ByCause;
  for (const Finding &Found : Result.Findings)
    ByCause[Found.Cause.empty()
                ? StringRef(ruleOf(Found, Options).Summary).rtrim('.')
                : Found.Cause]
        .push_back(&Found);
  for (const auto &[Index, Entry] : llvm::enumerate(ByCause)) {
    const auto &[Cause, Findings] = Entry;
    const Finding &First = *Findings.front();
    printColored(Out, Colors::SAVEDCOLOR, true,
                 Twine(Index + 1) + ". " + Cause);
    Out << " (when " << describe(ruleOf(First, Options).Stops) << ")\n";
    printHeadline(First, Options, Out);
    printSnippet(First.Where, Out);
    for (const Note &Remark : First.Notes)
      printHeadline(Remark, Options, Out);
    if (First.Remedy) {
      printColored(Out, Colors::GREEN, true, "  fix: ");
      Out << toPrintable(First.Remedy->Title) << '\n';
    }
    if (Findings.size() > 1)
      Out << "  also at "
          << listPlaces(ArrayRef(Findings).drop_front(), Options) << '\n';
    Out << '\n';
  }
  printEnd(Result, Options, Out);
}

void printBlockersConcisely(const Report &Result, const PrintOptions &Options,
                            raw_ostream &Out) {
  for (const Finding &Found : Result.Findings)
    printHeadline(Found, Options, Out);
  printEnd(Result, Options, Out);
}

} // namespace cudalint
