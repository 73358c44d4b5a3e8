#include "Outlines.h"
#include "CudaMentions.h"
#include "cudalint/Core/Archive.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Source/Tokens.h"
#include "llvm/Support/Endian.h"

namespace cudalint {

namespace endian = llvm::support::endian;

static constexpr llvm::StringLiteral CacheKey = "outlines";
/// Less is scanned again in about the time that it takes to store all.
static constexpr size_t MinStoredBytes = 128 << 10;
/// How far a bracket's partner is looked for.
static constexpr size_t MaxBracketed = 2000;

/// It is never one of DenseMap's reserved keys.
static uint32_t hashOfWord(StringRef Word) {
  return BytePool::hashOf(Word) & INT32_MAX;
}

/// What follows the group that \p Text starts with.
static StringRef afterGroup(StringRef Text, char Close) {
  size_t At = 0;
  for (int Depth = 0; At < Text.size() && (!At || Depth); ++At)
    Depth += (Text[At] == Text.front()) - (Text[At] == Close);
  return Text.substr(At).ltrim();
}

/// Whether \p Before ends among the arguments of what may be a macro that
/// defines a function.
static bool endsInMacroUse(StringRef Before) {
  for (int Depth = 1; Depth && !Before.empty(); Before = Before.drop_back())
    Depth += (Before.back() == ')') - (Before.back() == '(');
  StringRef Line = Before.substr(Before.rfind('\n') + 1).rtrim();
  return isIdentifier(Line) ||
         looksLikeMacro(Line.substr(Line.find_last_of(" \t") + 1));
}

/// False only if what stands around a name shows a call or a mere declaration.
static bool mayDefine(StringRef Before, StringRef After) {
  // The line above may be a comment.
  StringRef InLine = Before.rtrim(" \t");
  Before = Before.rtrim();
  After = After.ltrim();
  if (InLine.ends_with(".") || InLine.ends_with("->"))
    return false;
  if (isOneOf(Before.take_back(), {"(", ","}) &&
      isOneOf(After.take_front(), {")", ","}))
    return After.starts_with(")(") ||
           endsInMacroUse(Before.take_back(MaxBracketed));
  if ((InLine.consume_back("return") && InLine.trim().empty()) ||
      (!InLine.empty() && StringRef("(,=+!?<|[").contains(InLine.back())))
    return false;
  if (After.starts_with("<"))
    After = afterGroup(After.take_front(MaxBracketed), '>');
  if (!After.starts_with("("))
    return false;
  StringRef Next = afterGroup(After.take_front(MaxBracketed), ')').take_front();
  return Next.empty() || !StringRef(";,).[]}?=+*<>|!%^").contains(Next);
}

static Outline outlineOf(const SourceFile &File) {
  Mentions Found = findMentions(File);
  Outline Result{{Found.Includes.begin(), Found.Includes.end()},
                 Found.HasLaunch};
  StringRef Text = File.contents();
  llvm::DenseMap<uint32_t, bool> MayBeDefined;
  forEachWord(Text, [&](StringRef Word) {
    if (llvm::isDigit(Word.front()))
      return;
    size_t At = Word.data() - Text.data();
    bool &May = MayBeDefined[hashOfWord(Word)];
    May = May || mayDefine(Text.take_front(At), Text.substr(At + Word.size()));
  });
  for (auto [Hash, May] : MayBeDefined) {
    std::string &List = May ? Result.Defined : Result.Used;
    List.resize(List.size() + sizeof Hash);
    endian::write32le(&List[List.size() - sizeof Hash], Hash);
  }
  return Result;
}

void WordQuery::askForDefinition(StringRef Name) {
  All.insert(hashOfWord(Name));
}

void WordQuery::askForMention(StringRef Word) {
  All.insert(hashOfWord(Word));
  Mentions.insert(hashOfWord(Word));
}

static bool hasAny(StringRef List, const llvm::DenseSet<uint32_t> &Hashes) {
  for (; !Hashes.empty() && List.size() >= sizeof(uint32_t);
       List = List.drop_front(sizeof(uint32_t)))
    if (Hashes.contains(endian::read32le(List.data())))
      return true;
  return false;
}

bool WordQuery::isAnsweredBy(const Outline &File) const {
  return hasAny(File.Defined, All) || hasAny(File.Used, Mentions);
}

OutlineIndex::OutlineIndex(FileStore &Files, CacheFolder &Cache)
    : Files(Files), Cache(Cache) {
  CacheEntry Entry = Cache.load(CacheKey);
  ArchiveContext Context(Files);
  ArchiveReader In(Context, Entry.Bytes);
  size_t Count = 0;
  for (In(Count); Count && !In.failed(); --Count) {
    uint64_t Fingerprint = 0;
    In(Fingerprint);
    In(ByFingerprint[Fingerprint]);
  }
  if (!In.succeeded())
    ByFingerprint.clear();
}

void OutlineIndex::store() {
  if (BytesScanned < MinStoredBytes || !Cache.isOn())
    return;
  BytesScanned = 0;
  ArchiveWriter Out;
  Out(size_t(FingerprintOfPath.size()));
  for (uint64_t Fingerprint : llvm::make_second_range(FingerprintOfPath))
    Out(Fingerprint, ByFingerprint[Fingerprint]);
  Cache.store(CacheKey, Out.finish());
}

const Outline &OutlineIndex::of(StringRef Path) {
  uint64_t Fingerprint = FingerprintOfPath[Path] = Files.fingerprint(Path);
  auto [Known, IsNew] = ByFingerprint.try_emplace(Fingerprint);
  if (const SourceFile *File = IsNew ? Files.read(Path) : nullptr) {
    Known->second = outlineOf(*File);
    BytesScanned += File->contents().size();
  }
  return Known->second;
}

} // namespace cudalint
