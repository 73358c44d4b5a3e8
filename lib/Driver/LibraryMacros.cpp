#include "LibraryMacros.h"
#include "cudalint/Cuda/Library.h"
#include "cudalint/Source/DirectiveText.h"
#include "cudalint/Source/Tokens.h"

namespace cudalint {

LibraryMacros::LibraryMacros(ArrayRef<const SourceFile *> Definers,
                             MentionIndex &Index) {
  std::vector<std::pair<StringRef, StringRef>> Definitions;
  for (const SourceFile *File : Definers)
    for (StringRef Name : Index.of(*File).Macros) {
      StringRef Text = File->contents();
      StringRef Body = continuedLine(Text.substr(Name.end() - Text.begin()));
      Definitions.emplace_back(Name, Body);
      if (Index.of(*File).LibrariesInMacros)
        forEachWord(Body, [&](StringRef Word) {
          if (const CudaLibrary *Library = libraryOfFunction(Word))
            OfMacro[Name] |= 1U << Library->Index;
        });
    }
  for (bool Grows = !OfMacro.empty(); std::exchange(Grows, false);)
    for (auto [Name, Body] : Definitions)
      if (uint32_t Reached = reachedFrom(Body)) {
        uint32_t &Known = OfMacro[Name];
        Grows |= (Reached & ~Known) != 0;
        Known |= Reached;
      }
}

uint32_t LibraryMacros::reachedFrom(StringRef Text) const {
  uint32_t Reached = 0;
  forEachWord(Text, [&](StringRef Word) {
    bool IsPasted =
        Text.substr(Word.end() - Text.begin()).ltrim(' ').starts_with("##");
    for (auto Macro = OfMacro.lower_bound(Word);
         Macro != OfMacro.end() &&
         (IsPasted ? Macro->first.starts_with(Word) : Macro->first == Word);
         ++Macro)
      Reached |= Macro->second;
  });
  return Reached;
}

uint32_t LibraryMacros::reachedFrom(const SourceFile &File) {
  auto [Known, IsNew] = OfFile.try_emplace(&File);
  if (IsNew && !OfMacro.empty())
    Known->second = reachedFrom(File.contents());
  return Known->second;
}

} // namespace cudalint
