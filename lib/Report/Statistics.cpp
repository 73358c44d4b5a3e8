#include "TextParts.h"
#include "llvm/Support/FormatVariadic.h"
#include <map>
#include <set>

namespace cudalint {
namespace {

struct Tally {
  size_t Findings = 0;
  size_t SafeFixes = 0;
  size_t UnsafeFixes = 0;
  std::set<StringRef> Files;
};

} // namespace

void printStatistics(const Report &Result, raw_ostream &Out) {
  std::map<StringRef, Tally> ByRule;
  for (const Finding &Found : Result.Findings) {
    Tally &Count = ByRule[Found.Rule];
    ++Count.Findings;
    Count.Files.insert(Found.Where.File->path());
    if (Found.Remedy)
      ++(Found.Remedy->IsSafe ? Count.SafeFixes : Count.UnsafeFixes);
  }
  std::vector<std::pair<StringRef, Tally>> Rows(ByRule.begin(), ByRule.end());
  std::ranges::stable_sort(Rows, std::greater(),
                           [](const auto &Row) { return Row.second.Findings; });
  constexpr const char *Layout = "{0,8}  {1,5}  {2,10}  {3,12}  {4}\n";
  if (!Rows.empty())
    Out << llvm::formatv(Layout, "findings", "files", "safe fixes",
                         "unsafe fixes", "rule");
  for (const auto &[Rule, Count] : Rows)
    Out << llvm::formatv(Layout, Count.Findings, Count.Files.size(),
                         Count.SafeFixes, Count.UnsafeFixes, Rule);
  printCounts(Result, Out);
}

} // namespace cudalint
