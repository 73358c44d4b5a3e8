#include "cudalint/Source/Scope.h"
#include "llvm/ADT/SetVector.h"

namespace cudalint::syntax {

static constexpr unsigned MaxAliasDepth = 32;
/// Most scopes have fewer words, which are found faster without a table.
static constexpr size_t MaxUnindexedWords = 24;

static uint64_t endingOf(uint32_t Word) { return uint64_t(1) << Word % 64; }

Scope::Namesakes *Scope::find(uint32_t Word) {
  if (!(Endings & endingOf(Word)) || Word == NoIndex)
    return nullptr;
  size_t Index = IndexOfWord.empty()
                     ? std::ranges::find(ByWord, Word,
                                         &decltype(ByWord)::value_type::first) -
                           ByWord.begin()
                     : IndexOfWord.lookup_or(Word, ByWord.size());
  return Index < ByWord.size() ? &ByWord[Index].second : nullptr;
}

void Scope::expose(const Decl &Other) {
  if (Namesakes *Known = find(Other.Word))
    return Known->push_back(&Other);
  if (Other.Word == NoIndex)
    return;
  Endings |= endingOf(Other.Word);
  ByWord.emplace_back(Other.Word, Namesakes(&Other));
  if (ByWord.size() > MaxUnindexedWords)
    for (size_t Index = IndexOfWord.size(); Index < ByWord.size(); ++Index)
      IndexOfWord[ByWord[Index].first] = Index;
}

ArrayRef<const Decl *> Scope::named(uint32_t Word) const {
  note(Word);
  const Namesakes *Known = const_cast<Scope *>(this)->find(Word);
  return Known ? ArrayRef<const Decl *>(*Known) : ArrayRef<const Decl *>();
}

Scope::Found Scope::findHere(uint32_t Word, uint32_t At) const {
  ArrayRef<const Decl *> All = named(Word);
  // A specialisation is found through its template.
  for (const Decl *Each : llvm::reverse(All))
    if ((Each->At <= At || Is == Kind::Class) &&
        (!Each->specialization() || Each == All.front()))
      return {Each, this};
  return {};
}

Scope::Found Scope::findMember(uint32_t Word, uint32_t At) const {
  if (Found Own = findHere(Word, At); Own.Meant || Imports.empty())
    return Own;
  // Most imports lead no further, and need no set.
  bool LeadsOn = false;
  for (const Scope *Each : Imports) {
    if (Found Other = Each->findHere(Word, At); Other.Meant)
      return Other;
    LeadsOn |= !Each->Imports.empty();
  }
  if (!LeadsOn)
    return {};
  llvm::SmallSetVector<const Scope *, 16> Reached(llvm::from_range, Imports);
  for (size_t Index = 0; Index < Reached.size(); ++Index) {
    if (Index >= Imports.size())
      if (Found Other = Reached[Index]->findHere(Word, At); Other.Meant)
        return Other;
    Reached.insert_range(Reached[Index]->Imports);
  }
  return {};
}

Scope::Found Scope::lookUp(uint32_t Word, uint32_t At) const {
  for (const Scope *Each = this; Each; Each = Each->Parent)
    if (Found Here = Each->findMember(Word, At); Here.Meant)
      return Here;
  return {};
}

std::string Scope::path() const {
  std::string Path;
  for (const Scope *Each = this; Each; Each = Each->Parent)
    if (Each->Is <= Kind::Class && Each->Of && !Each->Of->Spelling.empty())
      Path.insert(0, Each->Of->Spelling.str() + "::");
  return Path;
}

bool Scope::isInUnnamedNamespace() const {
  for (const Scope *Each = this; Each; Each = Each->Parent)
    if (Each->Is == Kind::Namespace && Each->Of && Each->Of->Spelling.empty())
      return true;
  return false;
}

void Scope::add(const Decl &Member) {
  Members.push_back(&Member);
  if (Member.Word != NoIndex)
    expose(Member);
}

void Scope::import(const Scope &Other) {
  if (&Other != this && !llvm::is_contained(Imports, &Other))
    Imports.push_back(&Other);
}

const Scope *membersOf(const Decl *Named) {
  for (unsigned Depth = 0; Named && Depth < MaxAliasDepth; ++Depth) {
    if (const auto *Space = as<Namespace>(Named))
      return Space->Members;
    if (const auto *Record = as<Class>(Named))
      return Record->definition() ? Record->definition()->Members : nullptr;
    const auto *Other = as<Alias>(Named);
    if (!Other || Other->IsParameter || !Other->Type.isPlain())
      break;
    Named = Other->Type.Named ? Other->Type.Named->Meant : Other->Type.Defined;
  }
  return nullptr;
}

} // namespace cudalint::syntax
