#include "Preprocessor.h"
#include "HeaderDirectives.h"
#include "HeaderFileSystem.h"
#include "Passages.h"
#include "TestedMacros.h"
#include "clang/Basic/TargetInfo.h"
#include "clang/Basic/TargetOptions.h"
#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/HeaderSearchOptions.h"
#include "clang/Lex/ModuleLoader.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/DJB.h"

namespace cudalint {

using clang::SourceLocation;

/// Some 300 MB of tokens: several times the largest real units.
static constexpr size_t MaxTokens = 10'000'000;

/// Macros that double and end in nothing give no token to count.
static constexpr size_t MaxExpansions = 10'000'000;

/// Clang's own limit, at which it drops an `#include`.
static constexpr unsigned MaxIncludeDepth = 200;

/// In any other, Clang counts the lines up to each macro's name.
static constexpr auto KindOfFile = clang::SrcMgr::C_System;

struct Preprocessor::Shared {
  Shared(FileStore &Store, ArrayRef<std::string> ProjectFiles)
      : Headers(new HeaderFileSystem(Store, ProjectFiles)),
        Directives(*Headers) {
    TargetOptions.Triple = "x86_64-unknown-linux-gnu";
  }

  llvm::IntrusiveRefCntPtr<HeaderFileSystem> Headers;
  HeaderDirectives Directives;

  clang::TargetOptions TargetOptions;
  llvm::IntrusiveRefCntPtr<clang::TargetInfo> Target;
  Vocabulary Words;
  PassageStore Passages;
  SkippedBlocks Skipped;
  llvm::DenseMap<const SourceFile *, std::vector<StringRef>> TestedWords;
};

namespace {

/// One run of the preprocessor over one unit.
class Run final : public Preprocessed, Progress {
public:
  Run(Preprocessor::Shared &State, const SourceFlags &Flags)
      : State(State), Own(std::make_shared<Origin>(State.Headers, Flags.Lang)),
        Sources(Own->Sources) {
    if (!State.Target)
      State.Target = clang::TargetInfo::CreateTargetInfo(Own->Diagnostics,
                                                         State.TargetOptions);
    Search.emplace(SearchOptions, Sources, Own->Diagnostics, Own->Options,
                   State.Target.get());
    PP.emplace(PPOptions, Own->Diagnostics, Own->Options, Sources, *Search,
               Loader);
    PP->Initialize(*State.Target);
    PP->setPredefines(predefinedText(Flags));
  }
  ~Run() override {
    State.Words.Spare.push_back(std::move(Tokens).takeBuffers());
  }

  void lex(StringRef Path, const SourceFlags &Flags,
           const SourceFile *Substitute);

  /// Has only the directives of those files read.
  void skip(std::function<bool(const SourceFile &)> IsIdle) {
    State.Directives.IsIdle = std::move(IsIdle);
    PP->setDependencyDirectivesGetter(State.Directives);
  }

  Span spelling(const Token &Tok) const override {
    return originOf(Tok).spelling(Tok);
  }
  Span place(const Token &Tok) const override {
    return originOf(Tok).place(Tok);
  }
  Span expansion(const Token &Tok) const override {
    return originOf(Tok).expansion(Tok);
  }
  void forEachOrigin(const Token &Tok,
                     function_ref<void(Span)> Visit) const override {
    originOf(Tok).forEachOrigin(Tok, Visit);
  }
  bool isFromMacro(const Token &Tok) const override {
    return Own->isFromMacro(Tok);
  }

  uint32_t position() const override { return Reader->Out.size(); }

  bool hasDefined(StringRef Macro) const override {
    auto Found = PP->getIdentifierTable().find(Macro);
    return Found != PP->getIdentifierTable().end() &&
           Found->second->hadMacroDefinition();
  }

  bool dependsOn(StringRef Macro) const override {
    auto Found = PP->getIdentifierTable().find(Macro);
    if (Found == PP->getIdentifierTable().end())
      return Tokens.numberOf(Macro) != NoIndex;
    const clang::MacroInfo *Definition = PP->getMacroInfo(Found->second);
    return !Definition || Definition->isUsed() ||
           !Sources.isWrittenInBuiltinFile(Definition->getDefinitionLoc());
  }

  bool findsHeaderIn(StringRef Folder) const override {
    auto [Known, IsNew] = FoldersWithHeader.try_emplace(Folder);
    if (IsNew)
      Known->second = llvm::any_of(SoughtHeaders.keys(), [&](StringRef Name) {
        return State.Headers->exists(Folder + "/" + Name);
      });
    return Known->second;
  }

private:
  class Watcher;

  const Origin &originOf(const Token &Tok) const {
    return *Reader->Origins[Tok.Origin];
  }

  void setSearchPath(StringRef Path, const SourceFlags &Flags);

  Preprocessor::Shared &State;
  std::shared_ptr<Origin> Own;
  clang::SourceManager &Sources;
  clang::HeaderSearchOptions SearchOptions;
  clang::PreprocessorOptions PPOptions;
  clang::TrivialModuleLoader Loader;
  std::optional<clang::HeaderSearch> Search;
  std::optional<clang::Preprocessor> PP;
  std::optional<PassageReader> Reader;
  /// A substitute's text does not last.
  SkippedBlocks OwnSkipped;
  bool IncludesTooDeep = false;
  llvm::StringSet<llvm::BumpPtrAllocator> SoughtHeaders;
  mutable llvm::StringMap<bool> FoldersWithHeader;
};

class Run::Watcher final : public clang::PPCallbacks {
public:
  Watcher(Run &Owner, const SourceFlags &Flags)
      : Owner(Owner), Flags(Flags), Facts(Owner.Facts) {}

  void LexedFileChanged(clang::FileID Id, LexedFileChangeReason Reason,
                        clang::SrcMgr::CharacteristicKind, clang::FileID Left,
                        SourceLocation) override {
    if (Reason == LexedFileChangeReason::ExitFile)
      noteTestedMacros(Owner.Own->FileOfId.lookup(Left));
    IncludeDepth += Reason == LexedFileChangeReason::EnterFile ? 1 : -1;
    Owner.IncludesTooDeep |= IncludeDepth >= MaxIncludeDepth;
    clang::OptionalFileEntryRef Entry = Owner.Sources.getFileEntryRefForID(Id);
    const SourceFile *File =
        Reason != LexedFileChangeReason::EnterFile
            ? Owner.Own->FileOfId.lookup(Id)
        : Entry ? Owner.State.Headers->projectFile(Entry->getName())
                : nullptr;
    Owner.Stretches.push_back({position(), File});
    if (!File || Reason != LexedFileChangeReason::EnterFile)
      return;
    Owner.Own->FileOfId[Id] = File;
    if (!IndexOfFile.try_emplace(File, Facts.Files.size()).second)
      return;
    Facts.Files.push_back(File);
    Facts.TestedMacros.push_back(0);
  }

  void InclusionDirective(SourceLocation, const clang::Token &,
                          StringRef Header, bool, clang::CharSourceRange,
                          clang::OptionalFileEntryRef, StringRef, StringRef,
                          const clang::Module *, bool,
                          clang::SrcMgr::CharacteristicKind) override {
    Owner.SoughtHeaders.insert(Header);
  }

  void HasInclude(SourceLocation, StringRef Header, bool,
                  clang::OptionalFileEntryRef,
                  clang::SrcMgr::CharacteristicKind) override {
    Owner.SoughtHeaders.insert(Header);
  }

  bool FileNotFound(StringRef Header) override {
    // InclusionDirective is not called for a header that is skipped.
    Owner.SoughtHeaders.insert(Header);
    Facts.Names.push_back({standardHeaderId(Header), position()});
    if (!isWellKnownHeader(Header) &&
        !llvm::is_contained(Flags.MadeHeaders,
                            llvm::sys::path::filename(Header))) {
      Facts.MissesUnknownHeader = true;
      Facts.MissesCode |= !isHeaderFile(Header);
    }
    StringRef Top = Header.split('/').first;
    Facts.IncludesPython |= llvm::is_contained(
        {"torch", "ATen", "c10", "THC", "pybind11", "nanobind", "Python.h"},
        Top);
    return true;
  }

  void MacroDefined(const clang::Token &,
                    const clang::MacroDirective *Directive) override {
    const clang::MacroInfo *Macro = Directive->getMacroInfo();
    Span First = Owner.Own->spanAt(Macro->getDefinitionLoc());
    if (!First)
      return;
    First.End = Owner.Own->spanAt(Macro->getDefinitionEndLoc()).End;
    NameId Id = llvm::djbHash(First.text());
    IdOfMacro[Macro] = Id;
    Facts.Names.push_back({Id, position()});
  }

  void MacroUndefined(const clang::Token &, const clang::MacroDefinition &Old,
                      const clang::MacroDirective *) override {
    if (auto Id = IdOfMacro.find(Old.getMacroInfo()); Id != IdOfMacro.end())
      llvm::erase_if(Facts.Names, [&](const Unit::Declared &Name) {
        return Name.Id == Id->second;
      });
  }

  void MacroExpands(const clang::Token &Name,
                    const clang::MacroDefinition &Macro, clang::SourceRange,
                    const clang::MacroArgs *) override {
    // Clang cannot be stopped from here, but it can run out of macros.
    if (Owner.Reader->expansionCount() > MaxExpansions)
      Name.getIdentifierInfo()->setHasMacroDefinition(false);
    auto Id = IdOfMacro.find(Macro.getMacroInfo());
    if (Id != IdOfMacro.end() && !Owner.PP->isParsingIfOrElifDirective())
      Owner.Expansions.push_back({Id->second, position()});
  }

private:
  uint32_t position() const { return Owner.position(); }

  void noteTestedMacros(const SourceFile *Header) {
    size_t Index = IndexOfFile.lookup(Header);
    if (!Index)
      return;
    auto [Words, IsNew] = Owner.State.TestedWords.try_emplace(Header);
    if (IsNew)
      Words->second = wordsTestedIn(*Header);
    const clang::IdentifierTable &Names = Owner.PP->getIdentifierTable();
    uint64_t Sum = 1;
    for (StringRef Word : Words->second) {
      auto Found = Names.find(Word);
      const clang::MacroInfo *Macro =
          Found == Names.end() ? nullptr
                               : Owner.PP->getMacroInfo(Found->second);
      Sum = combine(Sum, Macro ? 1 + uint64_t(IdOfMacro.lookup(Macro)) : 0);
    }
    // A header with no guard counts once for each meaning.
    if (Meanings.insert({Header, Sum}).second)
      Facts.TestedMacros[Index] += Sum;
  }

  Run &Owner;
  const SourceFlags &Flags;
  Unit &Facts;
  unsigned IncludeDepth = 0;
  llvm::DenseMap<const SourceFile *, size_t> IndexOfFile;
  llvm::DenseSet<std::pair<const SourceFile *, uint64_t>> Meanings;
  llvm::DenseMap<const clang::MacroInfo *, NameId> IdOfMacro;
};

} // namespace

void Run::setSearchPath(StringRef Path, const SourceFlags &Flags) {
  std::vector<std::string> Folders = Flags.IncludeDirs;
  Folders.emplace_back(HeaderFileSystem::ToolkitFolder);
  Folders.push_back(
      HeaderFileSystem::fallbackFolder(llvm::sys::path::parent_path(Path)));
  std::vector<clang::DirectoryLookup> Lookups;
  for (const std::string &Folder : Folders)
    if (auto Entry = Own->Files.getOptionalDirectoryRef(Folder))
      Lookups.emplace_back(*Entry, KindOfFile, false);
  unsigned Count = Lookups.size();
  Search->SetSearchPaths(std::move(Lookups), 0, Count,
                         llvm::DenseMap<unsigned, unsigned>());
}

void Run::lex(StringRef Path, const SourceFlags &Flags,
              const SourceFile *Substitute) {
  clang::OptionalFileEntryRef Main = Own->Files.getOptionalFileRef(Path);
  if (!Main) {
    Facts.Gaps.push_back({Path.str(), 1, "the preprocessor cannot open it"});
    return;
  }
  if (Substitute)
    Sources.overrideFileContents(
        *Main, llvm::MemoryBufferRef(Substitute->contents(), Path));
  Sources.setMainFileID(Sources.createFileID(*Main, {}, KindOfFile));
  setSearchPath(Path, Flags);
  // Of these three, each is told of an event before those above it.
  Reader.emplace(*PP, Own, State.Words,
                 Substitute || Facts.SkipsHeaders ? nullptr : &State.Passages,
                 *this);
  PP->addPPCallbacks(std::make_unique<Watcher>(*this, Flags));
  SkippedBlocks &Skipped = Substitute ? OwnSkipped : State.Skipped;
  logDirectives(*PP, *this, Skipped, *this);
  PP->EnterMainSourceFile();
  if (Substitute)
    Own->FileOfId[Sources.getMainFileID()] = Substitute;
  while (position() < MaxTokens && Reader->readMore(NeedsUndefinedMacro))
    ;
  size_t ExpansionCount = Reader->expansionCount();
  auto Miss = [&](const Twine &Why) {
    Facts.Gaps.push_back({Path.str(), 1, Why.str()});
  };
  if (IncludesTooDeep)
    Miss("its includes nest " + Twine(MaxIncludeDepth) + " deep");
  if (ExpansionCount > MaxExpansions)
    Miss("it expands more than " + Twine(MaxExpansions) + " macros");
  else if (position() >= MaxTokens)
    Miss("it expands to more than " + Twine(MaxTokens) + " tokens");
  bool IsComplete = ExpansionCount <= MaxExpansions && position() < MaxTokens;
  Tokens = Reader->Out.finish(IsComplete);
}

Preprocessor::Preprocessor(FileStore &Files, ArrayRef<std::string> ProjectFiles)
    : State(std::make_unique<Shared>(Files, ProjectFiles)) {}

Preprocessor::~Preprocessor() = default;

HeaderFileSystem &Preprocessor::headers() { return *State->Headers; }

std::unique_ptr<Preprocessed> Preprocessor::run(StringRef Path,
                                                const SourceFlags &Flags,
                                                const SourceFile *Substitute) {
  auto Result = std::make_unique<Run>(*State, Flags);
  Result->lex(Path, Flags, Substitute);
  return Result;
}

std::unique_ptr<Preprocessed>
Preprocessor::runWithout(StringRef Path, const SourceFlags &Flags,
                         const llvm::DenseSet<const SourceFile *> &Idle) {
  auto Result = std::make_unique<Run>(*State, Flags);
  if (!Idle.empty())
    Result->skip(
        [&Idle](const SourceFile &File) { return Idle.contains(&File); });
  Result->lex(Path, Flags, nullptr);
  return Result;
}

std::unique_ptr<Preprocessed>
Preprocessor::runThinly(StringRef Path, const SourceFlags &Flags) {
  auto Result = std::make_unique<Run>(*State, Flags);
  Result->Facts.SkipsHeaders = true;
  Result->skip([Path](const SourceFile &File) { return File.path() != Path; });
  Result->lex(Path, Flags, nullptr);
  Result->Facts.MissesUnknownHeader = true;
  return Result;
}

} // namespace cudalint
