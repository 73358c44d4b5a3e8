#include "Flow/FlowStore.h"
#include "llvm/ADT/SetVector.h"

namespace cudalint {

using namespace syntax;

/// Past this, which is some 80 MB, all summaries are forgotten.
static constexpr size_t MaxSize = 1'000'000;
static constexpr size_t MaxSummariesOfSubject = 8;

/// DenseMap reserves the highest numbers.
static uint64_t asKey(uint64_t Fingerprint) { return Fingerprint >> 1 | 1; }

Namesakes::Namesakes(const Tree &Syntax, uint32_t Word) {
  ArrayRef<const Decl *> All = Syntax.declared(Word);
  Exist = !All.empty();
  AreSeveral = All.size() > 1;
  if (Exist && llvm::all_of(All, llvm::IsaPred<Variable>))
    Object = as<Variable>(All.front());
  for (const Decl *Each : All)
    if (const auto *Function = as<Routine>(Each);
        Function && Function->Parameters.size() > MostParameters &&
        Function->Parameters.back()->Initializer)
      MostParameters = Function->Parameters.size();
}

void FlowStore::startUnit(Code &Next) {
  if (Size > MaxSize)
    *this = FlowStore();
  In = &Next;
  ++Units;
  Scopes.clear();
  for (const Scope *Each : In->tree().namespaces())
    Scopes[asKey(Each->fingerprint())] = Each;
  for (const Class *Each : In->tree().classes())
    Scopes[asKey(Each->Fingerprint)] = Each->Members;
}

void FlowStore::answer(Question &Asked) const {
  Asked.Unit = Units;
  Asked.Answer = 0;
  Asked.Found.clear();
  const Scope *Within = Scopes.lookup(Asked.Scope);
  if (Asked.Scope && !Within)
    return;
  uint32_t Word = In->tokens().numberOf(Asked.Word);
  if (!Asked.Scope) {
    Namesakes All(In->tree(), Word);
    Asked.Answer =
        combine(llvm::xxh3_64bits(Asked.Word), All.Exist, All.AreSeveral,
                All.MostParameters, All.Object ? All.Object->Fingerprint : 0);
    return;
  }
  if (Within->Is == Scope::Kind::Class) {
    // Its fingerprint stands for all that is within its braces.
    Asked.Answer = Asked.Scope;
    for (const Decl *Each : llvm::reverse(Within->members())) {
      if (Within->Of->contains(*Each))
        break;
      Asked.Answer = combine(Asked.Answer, Each->Fingerprint);
    }
    return;
  }
  llvm::SmallSetVector<const Scope *, 8> Reached;
  Reached.insert(Within);
  for (size_t Index = 0; Index < Reached.size(); ++Index) {
    const Scope &From = *Reached[Index];
    ArrayRef<const Decl *> All =
        Asked.Word.empty() ? From.members() : From.named(Word);
    if (!All.empty())
      Asked.Answer = combine(Asked.Answer, Asked.Scope, From.fingerprint(),
                             llvm::xxh3_64bits(Asked.Word));
    for (const Decl *Each : All) {
      // Headers announce a class any number of times, and a namespace is first
      // opened wherever its first header comes.
      const auto *Record = as<Class>(Each);
      if (Record && !Record->Members && !Record->Template)
        continue;
      Asked.Answer = combine(Asked.Answer, Each->Fingerprint);
      if (!as<Namespace>(Each))
        Asked.Found.push_back(Each->At);
    }
    Reached.insert_range(From.imports());
  }
  llvm::sort(Asked.Found);
}

uint64_t FlowStore::answersTo(ArrayRef<uint32_t> Indices, uint32_t At) {
  uint64_t Sum = 0;
  for (uint32_t Index : Indices) {
    Question &Asked = Questions[Index];
    if (Asked.Unit != Units)
      answer(Asked);
    // What is declared later is not visible to every lookup.
    Sum += Asked.Answer *
           (1 + 2 * (Asked.Found.end() - llvm::upper_bound(Asked.Found, At)));
  }
  return Sum;
}

uint32_t FlowStore::questionFor(Lookup Made) {
  std::pair Key(Made.In ? asKey(Made.In->fingerprint()) : 0,
                Made.Word == NoIndex ? "" : In->tokens().words()[Made.Word]);
  auto [Known, IsNew] = IndexOfQuestion.try_emplace(Key, Questions.size());
  if (IsNew)
    Questions.push_back({Key.first, Key.second});
  Size += IsNew;
  return Known->second;
}

void FlowStore::summarize(const Decl &Subject, bool Setting,
                          function_ref<void()> Add) {
  if (!Subject.Fingerprint)
    return Add();
  Unit &Facts = In->facts();
  uint64_t Key = asKey(Subject.Fingerprint + (Setting << 2));
  size_t Count = 0;
  if (auto Known = Summaries.find(Key); Known != Summaries.end()) {
    Count = Known->second.size();
    for (const Summary &Each : llvm::reverse(Known->second))
      if (answersTo(Each.Questions, Subject.At) == Each.Answers) {
        llvm::append_range(Facts.Functions, Each.Functions);
        return llvm::append_range(Facts.Bases, Each.Bases);
      }
  }
  // A source comes again only with other flags.
  if (In->job().Variants.size() == 1 &&
      In->place(Subject).File == Facts.Files.front())
    return Add();

  size_t Functions = Facts.Functions.size(), Bases = Facts.Bases.size(),
         Gaps = Facts.Gaps.size();
  LookupLog::Record Lookups = In->tree().lookups().record(Add);
  if (Lookups.isUnrepeatable() || Facts.Gaps.size() != Gaps)
    return;
  Summary Made;
  for (Lookup Each : Lookups.Made)
    Made.Questions.push_back(questionFor(Each));
  Made.Answers = answersTo(Made.Questions, Subject.At);
  llvm::append_range(Made.Functions,
                     llvm::drop_begin(Facts.Functions, Functions));
  llvm::append_range(Made.Bases, llvm::drop_begin(Facts.Bases, Bases));
  Size += 2;
  for (const auto &Each : Made.Functions)
    Size += Each->Nodes.size() + 2 * Each->Calls.size();
  SmallVector<Summary, 1> &All = Summaries[Key];
  if (Count == MaxSummariesOfSubject)
    All.erase(All.begin());
  All.push_back(std::move(Made));
}

} // namespace cudalint
