#include "DeadBlocks.h"
#include "BuildCoverage.h"
#include "cudalint/Build/Readers.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Source/Tokens.h"

namespace cudalint {

bool speaksOfCode(StringRef Path) {
  return isOneOf(llvm::sys::path::extension(Path).lower(),
                 {".cs",  ".def",  ".f",   ".f90", ".go",  ".i",   ".in",
                  ".inc", ".java", ".jl",  ".lua", ".m",   ".md",  ".mm",
                  ".pxd", ".py",   ".pyx", ".rs",  ".rst", ".yaml"});
}

/// Compilers, libraries and users define these without being told to.
static bool mayComeFromOutside(StringRef Macro) {
  return llvm::any_of(
             Strings{"_", "M_", "CU", "NV", "MPI", "OMP", "THRUST"},
             [&](StringRef Start) { return Macro.starts_with(Start); }) ||
         !looksLikeMacro(Macro) ||
         containsAny(Macro, {"CUDA", "NDEBUG", "NCCL", "TORCH", "VERSION",
                             "WIN", "HAVE_", "_H_"}) ||
         Macro.ends_with("_H");
}

/// The macro that the directive asks for, if it asks for nothing else. `0` is
/// one that nothing defines.
static StringRef macroAskedBy(StringRef Directive) {
  StringRef Test = Directive.split("//").first;
  if (!Test.consume_front("ifdef") && !Test.consume_front("if"))
    return {};
  Test = Test.ltrim();
  Test.consume_front("defined");
  Test = Test.trim(" \t\r()");
  return Test == "0" || (isIdentifier(Test) && !mayComeFromOutside(Test)) ? Test
                                                                          : "";
}

using BlocksByMacro = llvm::DenseMap<StringRef, SmallVector<Span, 1>>;

static void findBlocks(const SourceFile &File, BlocksByMacro &Blocks) {
  SmallVector<std::pair<StringRef, uint32_t>> Open;
  StringRef Text = File.contents();
  for (size_t At = 0; (At = Text.find('#', At)) != StringRef::npos; ++At) {
    StringRef Before = Text.take_front(At).rtrim(" \t");
    if (!Before.empty() && !Before.ends_with("\n"))
      continue;
    StringRef Directive = Text.substr(At + 1).split('\n').first.ltrim();
    if (Directive.starts_with("if")) {
      Open.emplace_back(macroAskedBy(Directive), At);
    } else if (!Open.empty() && (Directive.starts_with("el") ||
                                 Directive.starts_with("endif"))) {
      if (StringRef Macro = std::exchange(Open.back().first, "");
          !Macro.empty())
        Blocks[Macro].push_back({&File, Open.back().second, uint32_t(At)});
      if (Directive.starts_with("endif"))
        Open.pop_back();
    }
  }
}

/// \p Line leads up to a macro's name in a source.
static bool onlyTests(StringRef Line) {
  Line = Line.ltrim();
  if (!Line.consume_front("#"))
    // Prose may tell users to define it; a definition that is off does not.
    return Line.consume_front("//") && Line.ltrim().starts_with("#");
  Line = Line.ltrim();
  return Line.starts_with("if") || Line.starts_with("el") ||
         Line.starts_with("endif");
}

DeadBlocks::DeadBlocks(FileStore &Files, ArrayRef<std::string> Included,
                       ArrayRef<std::string> ProjectFiles,
                       const BuildModel &Builds, const SourceModel &Sources) {
  std::set<Span> NeverRun;
  for (const Unit &Each : Sources.Units)
    NeverRun.insert(Each.NeverRun.begin(), Each.NeverRun.end());
  for (Span Each : NeverRun)
    InFile[Each.File].push_back(Each);
  BlocksByMacro Blocks;
  for (StringRef Path : Included)
    if (const SourceFile *File = isCodeFile(Path) ? Files.read(Path) : nullptr)
      findBlocks(*File, Blocks);
  // A build may put a name together from parts.
  for (const Build &Project : Builds.Builds)
    for (TargetInBuild In : Project.distinctTargets())
      for (const Compile &Step : In.Output.Compiles)
        for (StringRef Define : Step.Defines)
          Blocks.erase(Define.split('=').first);
  auto ReadMentions = [&](const SourceFile &File) {
    StringRef Text = File.contents();
    bool IsCode = isCodeFile(File.path());
    forEachWord(Text, [&](StringRef Word) {
      size_t At = Word.data() - Text.data();
      if (!llvm::isUpper(Word.front()))
        return;
      if (Word.starts_with("D") && At && Text[At - 1] == '-')
        Blocks.erase(Word.drop_front());
      if (Blocks.contains(Word) &&
          !(IsCode && onlyTests(Text.slice(Text.rfind('\n', At) + 1, At))))
        Blocks.erase(Word);
    });
  };
  for (StringRef Path : ProjectFiles)
    if (const SourceFile *File =
            !Blocks.empty() &&
                    (isCodeFile(Path) || speaksOfCode(Path) ||
                     isBuildFile(Path) || isInUnreadLanguage(Path) ||
                     Path.ends_with(".txt") || Path.ends_with("/README"))
                ? Files.read(Path)
                : nullptr)
      ReadMentions(*File);
  for (const auto &[Macro, All] : Blocks)
    for (Span Each : All)
      InFile[Each.File].push_back(Each);
}

bool DeadBlocks::contains(Span Where) const {
  auto Own = InFile.find(Where.File);
  return Own != InFile.end() && llvm::any_of(Own->second, [&](Span Block) {
           return Block.contains(Where);
         });
}

} // namespace cudalint
