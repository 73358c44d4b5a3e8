#include "LooseFiles.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/MachineNames.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace cudalint {

std::vector<std::string> cudaSwitchesIn(const SourceFile &File) {
  std::set<std::string> Found;
  for (StringRef Rest = File.contents(); !Rest.empty();) {
    Rest = Rest.split('#').second.ltrim(" \t");
    // `#ifndef` and `!` make guards and defaults.
    StringRef Test = Rest.split('\n').first.split('/').first;
    if (!Test.starts_with("if") || Test.starts_with("ifndef") ||
        Test.contains('!'))
      continue;
    SmallVector<StringRef> Words;
    llvm::SplitString(Test, Words, " \t\r()&|");
    for (StringRef Word : llvm::make_filter_range(Words, turnsCudaOn))
      Found.insert(Word.str());
  }
  return {Found.begin(), Found.end()};
}

/// Whether the last test before its `#include` is of a release or a GPU.
static bool isForSomeToolkits(const SourceFile &Header,
                              const SourceFile &Includer) {
  StringRef Before =
      Includer.contents().split(llvm::sys::path::filename(Header.path())).first;
  StringRef Tests = Before.rsplit("#if").second;
  return containsAny(Tests, {"VER", "MAJOR", "ARCH", "HIP", "ROCM"});
}

void excuseFallbackHeaders(SourcePlan &Plan, FileStore &Files,
                           MentionIndex &Index) {
  llvm::DenseMap<const SourceFile *, Unit *> Suspects;
  llvm::DenseSet<const SourceFile *> Seen;
  for (auto &[Path, File] : Plan.Files)
    if (!File.Uses.front().Project && !File.Units.empty())
      Suspects[File.Units.front().Files.front()] = &File.Units.front();
  for (auto &[Path, File] : Plan.Files) {
    if (Suspects.empty() || isHeaderFile(Path) || File.Units.empty())
      continue;
    const SourceFile *Source = Files.read(Path);
    for (const SourceFile *Includer : Index.reachableFrom(*Source)) {
      if (!Seen.insert(Includer).second)
        continue;
      for (const SourceFile *Header : Index.includedBy(*Includer))
        if (Unit *Alone = Header == Source ? nullptr : Suspects.lookup(Header);
            Alone && isForSomeToolkits(*Header, *Includer))
          Alone->IsFallbackHeader = true;
    }
  }
}

} // namespace cudalint
