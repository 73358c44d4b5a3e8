#include "cudalint/Source/Tokens.h"
#include "cudalint/Core/Strings.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/DJB.h"
#include <numeric>

namespace cudalint {

using Kind = Token::Kind;

TokenList::TokenList(Buffers Lexed, std::vector<StringRef> Distinct)
    : Tokens(std::move(Lexed.Tokens)), Sums(std::move(Lexed.Sums)),
      Words(std::move(Distinct)) {
  // A large unit's tokens do not fit in the CPU's cache, so they are passed
  // over only once.
  SmallVector<std::pair<uint32_t, uint32_t>, 0> Placed;
  Placed.reserve(size());
  std::vector<uint32_t> Open;
  for (auto [Index, Tok] : llvm::enumerate(Tokens)) {
    if (Tok.isWord())
      Placed.emplace_back(Tok.Word, Index);
    else if (Tok.is(Kind::Punctuation) && Tok.Text.size() == 1)
      pairBracket(Index, Open);
    else if (Tok.is(Kind::String))
      Strings.push_back(Index);
    else if (Tok.is(Kind::LaunchOpen))
      Chevrons.push_back(Index);
  }
  indexWords(Placed);
  for (uint32_t Each : Chevrons)
    closeLaunch(Each);
}

void TokenList::pairBracket(uint32_t Index, std::vector<uint32_t> &Open) {
  auto Innermost = [&] {
    return Open.empty() ? 0 : Tokens[Open.back()].Text[0];
  };
  char Mark = Tokens[Index].Text[0];
  if (Mark == '(' || Mark == '[' || Mark == '{')
    Open.push_back(Index);
  else if (Mark == ';' && !Open.empty())
    Tokens[Open.back()].HoldsStatements = true;
  // A brace closes whatever was left open inside it, so that one mistake costs
  // no more than its block.
  while (Mark == '}' && Innermost() && Innermost() != '{')
    Open.pop_back();
  if ((Mark == ')' && Innermost() == '(') ||
      (Mark == ']' && Innermost() == '[') || (Mark == '}' && Innermost())) {
    Tokens[Index].Partner = Open.back();
    Tokens[Open.back()].Partner = Index;
    Open.pop_back();
  }
}

void TokenList::indexWords(ArrayRef<std::pair<uint32_t, uint32_t>> Placed) {
  NumberOfWord.reserve(Words.size());
  for (auto [Number, Word] : llvm::enumerate(Words))
    NumberOfWord[Word] = Number;
  FirstOccurrence.resize(Words.size() + 1);
  for (uint32_t Word : llvm::make_first_range(Placed))
    ++FirstOccurrence[Word];
  // Each entry starts as its word's end, and is counted down to its start.
  std::partial_sum(FirstOccurrence.begin(), FirstOccurrence.end(),
                   FirstOccurrence.begin());
  Occurrences.resize(FirstOccurrence.back());
  for (auto [Word, Index] : llvm::reverse(Placed))
    Occurrences[--FirstOccurrence[Word]] = Index;
}

void TokenList::closeLaunch(uint32_t Open) {
  for (uint32_t At = Open + 1; At < size(); At = skip(At)) {
    if (Tokens[At].isAny({";", ")", "]", "}", "<<<"}))
      return;
    if (Tokens[At].is(">") && (*this)[At + 1].is(">") &&
        (*this)[At + 2].is(">") && opens(At + 3, "(")) {
      Tokens[At].Type = Kind::LaunchClose;
      Tokens[At].Partner = Open;
      Tokens[Open].Partner = At;
      return;
    }
  }
}

static ArrayRef<uint32_t> within(ArrayRef<uint32_t> Indices, Range Part) {
  if (Part.empty())
    return {};
  return {llvm::lower_bound(Indices, Part.Begin),
          llvm::lower_bound(Indices, Part.End)};
}

ArrayRef<uint32_t> TokenList::find(uint32_t Word, Range Within) const {
  if (Word == NoIndex)
    return {};
  return within(ArrayRef(Occurrences)
                    .take_front(FirstOccurrence[Word + 1])
                    .drop_front(FirstOccurrence[Word]),
                Within);
}

ArrayRef<uint32_t> TokenList::chevrons(Range Within) const {
  return within(Chevrons, Within);
}

uint64_t TokenList::hash(Range Part, uint64_t Seed) const {
  constexpr uint64_t Prime = 0x100000001b3;
  for (const Token &Tok : slice(Part))
    Seed = (Seed ^ Seed >> 32 ^ llvm::djbHash(Tok.Text)) * Prime;
  return Seed;
}

static llvm::StringMap<Kind> keywords(bool IsC) {
  llvm::StringMap<Kind> Table;
  auto Add = [&](Kind Type, StringRef InBoth, StringRef InCxx = "") {
    for (StringRef Words : {InBoth, IsC ? "" : InCxx})
      forEachWord(Words, [&](StringRef Word) { Table[Word] = Type; });
  };
  Add(Kind::TypeKeyword,
      "void char short int long float double signed unsigned auto _Bool "
      "_Complex __int128 __signed__ __auto_type",
      "bool wchar_t char16_t char32_t");
  Add(Kind::Qualifier, "const volatile __const __volatile__ __volatile "
                       "__restrict __restrict__");
  Add(Kind::Specifier,
      "static extern inline register typedef __inline __inline__ __thread "
      "_Thread_local _Noreturn __extension__ __forceinline __forceinline__ "
      "__noinline__ __host__ __device__ __global__ __shared__ __constant__ "
      "__managed__ __grid_constant__ __cdecl __stdcall",
      "constexpr consteval constinit mutable thread_local virtual friend "
      "explicit");
  Add(Kind::Attribute,
      "__attribute__ __attribute __declspec alignas _Alignas __align__ "
      "__builtin_align__ __launch_bounds__ __cluster_dims__ __maxnreg__");
  Add(Kind::Tag, "struct union enum", "class");
  Add(Kind::StatementKeyword,
      "if else for while do switch case default break continue return goto",
      "try catch co_return");
  Add(Kind::OtherKeyword,
      "sizeof alignof _Alignof __alignof __alignof__ typeof __typeof "
      "__typeof__ asm __asm __asm__ static_assert _Static_assert true false",
      "new delete throw typeid noexcept decltype using namespace template "
      "typename operator public protected private static_cast const_cast "
      "dynamic_cast reinterpret_cast co_await co_yield nullptr this");
  if (IsC)
    Table["restrict"] = Kind::Qualifier;
  return Table;
}

Kind kindOfWord(StringRef Word, bool IsC) {
  static const llvm::StringMap<Kind> Tables[] = {keywords(false),
                                                 keywords(true)};
  static_assert(Kind() == Kind::Identifier);
  return Tables[IsC].lookup(Word);
}

bool looksLikeMacro(StringRef Word) {
  return Word.size() > 2 && llvm::none_of(Word, llvm::isLower) &&
         !Word.contains('"') && llvm::any_of(Word, llvm::isUpper);
}

void forEachWord(StringRef Text, function_ref<void(StringRef)> Visit) {
  const char *Begin = Text.begin(), *End = Text.end();
  for (const char *At = Begin; At != End; ++At) {
    if (isNameChar(*At))
      continue;
    if (At != Begin)
      Visit(StringRef(Begin, At - Begin));
    Begin = At + 1;
  }
  if (Begin != End)
    Visit(StringRef(Begin, End - Begin));
}

} // namespace cudalint
