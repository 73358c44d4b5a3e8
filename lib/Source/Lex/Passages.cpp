#include "Passages.h"
#include "cudalint/Core/Strings.h"
#include "clang/Lex/MacroArgs.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/Capacity.h"
#include <bit>

namespace cudalint {

using clang::SourceLocation;

/// Past this, all passages are forgotten. It holds the host's and the device's
/// view of the largest template libraries.
static constexpr size_t MaxStoredBytes = 192 << 20;
/// A passage ends with the page of text that it began in, so that a macro with
/// another meaning costs only that page.
static constexpr uint32_t PageSize = 4096;
static constexpr size_t MaxMeaningsOfPassage = 12;
/// Fewer are lexed faster than they are looked up.
static constexpr size_t MinTokens = 4;
/// Roughly what Clang keeps for a file, with the paths that it tried.
static constexpr size_t BytesPerFile = 1024;

/// Ends the recording at whatever may change a macro, or the text that is read.
class PassageReader::Watcher final : public clang::PPCallbacks {
public:
  explicit Watcher(PassageReader &Reader) : Reader(Reader) {}

  void LexedFileChanged(clang::FileID, LexedFileChangeReason,
                        clang::SrcMgr::CharacteristicKind, clang::FileID,
                        SourceLocation) override {
    Reader.changeFile();
  }
  void FileChanged(SourceLocation, FileChangeReason,
                   clang::SrcMgr::CharacteristicKind, clang::FileID) override {
    Reader.endRecording();
  }
  void FileSkipped(const clang::FileEntryRef &, const clang::Token &,
                   clang::SrcMgr::CharacteristicKind) override {
    Reader.endRecording();
  }
  bool FileNotFound(StringRef) override {
    Reader.endRecording();
    return true;
  }
  void MacroDefined(const clang::Token &Name,
                    const clang::MacroDirective *) override {
    Reader.endRecording();
    Reader.Out.wordOf(*Name.getIdentifierInfo());
  }
  void MacroUndefined(const clang::Token &, const clang::MacroDefinition &,
                      const clang::MacroDirective *) override {
    Reader.endRecording();
  }
  void If(SourceLocation, clang::SourceRange, ConditionValueKind) override {
    Reader.endRecording();
  }
  void Ifdef(SourceLocation, const clang::Token &,
             const clang::MacroDefinition &) override {
    Reader.endRecording();
  }
  void Ifndef(SourceLocation, const clang::Token &,
              const clang::MacroDefinition &) override {
    Reader.endRecording();
  }
  /// An `#else` or an `#elif` skips to the `#endif`.
  void Endif(SourceLocation, SourceLocation) override { Reader.endRecording(); }
  void PragmaDirective(SourceLocation, clang::PragmaIntroducerKind) override {
    const auto *Inside =
        static_cast<clang::Lexer *>(Reader.PP.getCurrentLexer());
    const char *Text = Inside ? Inside->getBufferLocation() : nullptr;
    if (!Text || containsAny(StringRef(Text, strcspn(Text, "\n")),
                             {"once", "_macro", "include_alias", "\\"}))
      Reader.endRecording();
  }
  void MacroExpands(const clang::Token &Name,
                    const clang::MacroDefinition &Macro, clang::SourceRange,
                    const clang::MacroArgs *Arguments) override {
    Reader.expand(*Name.getIdentifierInfo(), *Macro.getMacroInfo(), Arguments);
  }

private:
  PassageReader &Reader;
};

PassageReader::PassageReader(clang::Preprocessor &PP,
                             const std::shared_ptr<Origin> &Own,
                             Vocabulary &Words, PassageStore *Store,
                             Preprocessed &Result)
    : Out(Words, !Own->Options.CPlusPlus), Origins{Own}, PP(PP), Own(*Own),
      Store(Store), Result(Result) {
  PP.addPPCallbacks(std::make_unique<Watcher>(*this));
  if (Store && Store->Bytes > MaxStoredBytes)
    *Store = PassageStore();
}

void PassageReader::changeFile() {
  endRecording();
  InFile = static_cast<clang::Lexer *>(PP.getCurrentFileLexer());
  const SourceFile *File =
      InFile ? Own.FileOfId.lookup(InFile->getFileID()) : nullptr;
  FileFingerprint =
      combine(File ? File->fingerprint() : 0, Own.Options.CPlusPlus);
  // The first file that is entered is the main one.
  if (Store && File && !std::exchange(HasBegun, true) &&
      std::exchange(Store->LastMainFile, File) != File)
    UnsharedFile = File;
  IsShared = Store && File && File != UnsharedFile;
}

/// Of its text and its place.
uint64_t PassageReader::fingerprintOf(const clang::MacroInfo &Macro) {
  if (Macro.isBuiltinMacro())
    return 0;
  auto [Known, IsNew] = Fingerprints.try_emplace(&Macro);
  if (IsNew) {
    auto [Id, Offset] = Own.Sources.getDecomposedLoc(Macro.getDefinitionLoc());
    StringRef Text = Own.Sources.getBufferData(Id).slice(
        Offset,
        Own.Sources.getFileOffset(Macro.getDefinitionEndLoc()) +
            (Macro.tokens_empty() ? 0 : Macro.tokens().back().getLength()));
    const SourceFile *File = Own.FileOfId.lookup(Id);
    Known->second = combine(llvm::xxh3_64bits(Text),
                            File ? File->fingerprint() + Offset : 0);
  }
  return Known->second;
}

uint64_t PassageReader::macroOf(const Word &Known) {
  return Known.Identifier && Known.Identifier->hasMacroDefinition()
             ? fingerprintOf(*PP.getMacroInfo(Known.Identifier))
             : 0;
}

Word &PassageReader::meet(clang::IdentifierInfo &Identifier) {
  Word &Met = Out.wordOf(Identifier);
  if (std::exchange(Met.MetIn, Recordings) != Recordings) {
    Met.Index = Meanings.size();
    Meanings.push_back({&Met, macroOf(Met)});
  }
  return Met;
}

void PassageReader::expand(clang::IdentifierInfo &Name,
                           const clang::MacroInfo &Macro,
                           const clang::MacroArgs *Arguments) {
  ++ExpansionCount;
  if (PP.isParsingIfOrElifDirective())
    return;
  SinceTyped = combine(SinceTyped, fingerprintOf(Macro));
  // The others, such as `__COUNTER__`, depend on what came before.
  if (Macro.isBuiltinMacro() &&
      !isOneOf(Name.getName(), {"__FILE__", "__LINE__", "_Pragma"}))
    endRecording();
  if (!IsRecording)
    return;
  // A word that is no macro here may be one elsewhere, even if it is then
  // pasted or dropped.
  auto Meet = [&](const clang::Token &Each) {
    if (!Each.isAnnotation() && Each.getIdentifierInfo())
      meet(*Each.getIdentifierInfo());
  };
  if (std::exchange(meet(Name).ExpandedIn, Recordings) != Recordings)
    llvm::for_each(Macro.tokens(), Meet);
  unsigned Left = Arguments ? Arguments->getNumMacroArguments() : 0;
  for (const clang::Token *Each = Left ? Arguments->getUnexpArgument(0)
                                       : nullptr;
       Left; Left -= Each++->is(clang::tok::eof))
    Meet(*Each);
}

uint64_t PassageReader::placeAt(uint32_t Offset) const {
  // It is never one of DenseMap's reserved keys.
  return (FileFingerprint >> 2) +
         (uint64_t(Offset) << 1 | IsUnderUndefinedMacro);
}

PassageReader::Mark PassageReader::markAt(uint32_t Offset) const {
  return {Offset, Out.size(), Meanings.size(), Result.Expansions.size(),
          ExpansionCount};
}

bool PassageReader::readMore(const bool &NeedsUndefinedMacro) {
  clang::Token Next;
  PP.Lex(Next);
  if (Next.is(clang::tok::eof)) {
    endRecording();
    return false;
  }
  IsUnderUndefinedMacro = NeedsUndefinedMacro;
  uint32_t Offset = InFile->getCurrentBufferOffset();
  if (IsRecording && !Next.isAnnotation() && Next.getIdentifierInfo())
    meet(*Next.getIdentifierInfo());
  bool IsTyped = Next.getLocation().isFileID() && PP.isCurrentLexer(InFile);
  SinceTyped = IsTyped ? 0 : SinceTyped + 1;
  Out.append(Next, placeAt(Offset) + std::rotl(SinceTyped, 33),
             NeedsUndefinedMacro);
  if (IsTyped && IsShared &&
      Next.isOneOf(clang::tok::semi, clang::tok::l_brace, clang::tok::r_brace,
                   clang::tok::l_paren, clang::tok::r_paren))
    passBoundary(Offset);
  return true;
}

/// A directive that fails, as `#include UNDEFINED` does, gives no callback.
static bool mayHoldFailedDirective(StringRef Text) {
  return Text.contains('#') &&
         containsAny(Text, {"include", "import", "embed", "line"});
}

void PassageReader::passBoundary(uint32_t Offset) {
  if (IsRecording &&
      mayHoldFailedDirective(InFile->getBuffer().slice(Last.Offset, Offset)))
    endRecording();
  if (IsRecording) {
    Last = markAt(Offset);
    if (Offset / PageSize == First.Offset / PageSize)
      return;
    endRecording();
  }
  auto Holds = [&](const Passage &Each) {
    return llvm::all_of(Each.Meanings, [&](const Passage::Meaning &Was) {
      return macroOf(Out.refresh(*Was.Of)) == Was.Macro;
    });
  };
  // A token has room for only so many origins.
  while (Origins.size() <= std::numeric_limits<uint16_t>::max()) {
    auto Known = Store->ByStart.find(placeAt(Offset));
    if (Known == Store->ByStart.end())
      break;
    const Passage *Same = llvm::find_if(Known->second, Holds);
    if (Same == Known->second.end()) {
      if (Known->second.size() < MaxMeaningsOfPassage)
        break;
      return;
    }
    replay(*Same);
    Offset = Same->EndOffset;
  }
  IsRecording = true;
  ++Recordings;
  Meanings.clear();
  StartOfRecording = placeAt(Offset);
  First = Last = markAt(Offset);
}

void PassageReader::endRecording() {
  if (!std::exchange(IsRecording, false) ||
      Last.Tokens - First.Tokens < MinTokens)
    return;
  Passage &Made = Store->ByStart[StartOfRecording].emplace_back();
  Made.Meanings = ArrayRef(Meanings).take_front(Last.Meanings);
  Made.Tokens =
      ArrayRef(Out.Tokens).take_front(Last.Tokens).drop_front(First.Tokens);
  for (Token &Each : Made.Tokens) {
    if (!Each.isWord())
      continue;
    Each.Word = Out.wordNumbered(Each.Word).Index;
    Made.Meanings[Each.Word].IsInTokens = true;
  }
  Made.Sums = ArrayRef(Out.Sums).slice(First.Tokens + 1, Made.Tokens.size());
  for (uint64_t &Each : Made.Sums)
    Each -= Out.Sums[First.Tokens];
  Made.Expansions = ArrayRef(Result.Expansions)
                        .take_front(Last.Expansions)
                        .drop_front(First.Expansions);
  for (Unit::Declared &Each : Made.Expansions)
    Each.Position -= First.Tokens;
  Made.ExpansionCount = Last.ExpansionCount - First.ExpansionCount;
  Made.EndOffset = Last.Offset;
  Made.From = Origins.front();

  size_t OfOrigin =
      Own.Sources.getDataStructureSizes() + Own.FileOfId.size() * BytesPerFile;
  Store->Bytes += sizeof Made + llvm::capacity_in_bytes(Made.Meanings) +
                  llvm::capacity_in_bytes(Made.Tokens) +
                  llvm::capacity_in_bytes(Made.Sums) + OfOrigin -
                  std::exchange(CountedBytes, OfOrigin);
}

void PassageReader::replay(const Passage &Known) {
  auto [Source, IsNew] =
      IndexOfOrigin.try_emplace(Known.From.get(), Origins.size());
  if (IsNew)
    Origins.push_back(Known.From);
  uint16_t From = Source->second;
  // Clang's table of identifiers tells what the unit depends on.
  for (const Passage::Meaning &Each : Known.Meanings)
    if (Each.Macro)
      PP.getMacroInfo(Each.Of->Identifier)->setIsUsed(true);
    else if (!Each.IsInTokens && !Each.Of->Identifier)
      Out.wordOf(*PP.getIdentifierInfo(Each.Of->Text));
  for (Unit::Declared Each : Known.Expansions)
    Result.Expansions.push_back({Each.Id, Each.Position + Out.size()});
  ExpansionCount += Known.ExpansionCount;

  size_t Start = Out.size();
  uint64_t Before = Out.Sums.back();
  llvm::append_range(Out.Tokens, Known.Tokens);
  llvm::append_range(Out.Sums, Known.Sums);
  for (uint64_t &Each : llvm::drop_begin(Out.Sums, Start + 1))
    Each += Before;
  for (Token &Each : llvm::drop_begin(Out.Tokens, Start)) {
    Each.Origin = From;
    if (Each.isWord())
      Each.Word = Out.numberOf(*Known.Meanings[Each.Word].Of);
  }
  InFile->seek(Known.EndOffset, /*IsAtStartOfLine=*/false);
}

} // namespace cudalint
