// Reads compile_commands.json.

#include "cudalint/Build/Readers.h"
#include "cudalint/Core/Json.h"
#include "cudalint/Core/Paths.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

namespace cudalint {

static void splitCommand(StringRef Command, std::vector<std::string> &Words) {
  llvm::BumpPtrAllocator Memory;
  llvm::StringSaver Saver(Memory);
  SmallVector<const char *> Parts;
  llvm::cl::TokenizeGNUCommandLine(Command, Saver, Parts);
  llvm::append_range(Words, Parts);
}

/// With the option files that CMake hides include paths in read in place.
static std::vector<std::string> wordsOf(const llvm::json::Object &Entry,
                                        StringRef Directory, FileStore &Files) {
  std::vector<std::string> Given, Words;
  if (const llvm::json::Array *Arguments = Entry.getArray("arguments"))
    for (const llvm::json::Value &Argument : *Arguments)
      Given.emplace_back(Argument.getAsString().value_or(""));
  else
    splitCommand(Entry.getString("command").value_or(""), Given);

  for (StringRef Word : Given) {
    bool FollowsOption = !Words.empty() && Words.back() == "--options-file";
    StringRef Name = Word;
    const SourceFile *Options = FollowsOption || Name.consume_front("@")
                                    ? Files.read(resolvePath(Directory, Name))
                                    : nullptr;
    if (Options && FollowsOption)
      Words.pop_back();
    if (Options)
      splitCommand(Options->contents(), Words);
    else
      Words.push_back(Word.str());
  }
  return Words;
}

namespace {

/// Gives each word the place where the database first has it, so that a flag
/// which every command repeats is one place.
class WordLocator {
public:
  explicit WordLocator(const SourceFile &Database) : Database(Database) {}

  Text locate(StringRef Word) {
    if (!Word.contains("arch") && !Word.contains("sm_") &&
        !Word.contains("compute_"))
      return Text(Word);
    auto [Entry, IsNew] = Known.try_emplace(Word);
    if (!IsNew)
      return Entry->second;
    size_t At = Database.contents().find(Word);
    return Entry->second = At == StringRef::npos
                               ? Text::derived(Word, {&Database, 0, 0})
                               : Text::typed({&Database, uint32_t(At),
                                              uint32_t(At + Word.size())});
  }

private:
  const SourceFile &Database;
  llvm::StringMap<Text> Known;
};

} // namespace

Expected<Build> readCompilationDatabase(const SourceFile &Database,
                                        FileStore &Files,
                                        const BuildOptions &Options) {
  Expected<llvm::json::Value> Parsed = parseJson(Database);
  if (!Parsed)
    return Parsed.takeError();
  if (!Parsed->getAsArray())
    return llvm::createStringError("it is not a list of compile commands");

  Target Objects{
      "compile_commands.json", Target::Kind::Objects, {&Database, 0, 0}};
  WordLocator Locator(Database);
  for (auto [Index, Value] : llvm::enumerate(*Parsed->getAsArray())) {
    const llvm::json::Object *Entry = Value.getAsObject();
    if (!Entry || !Entry->getString("directory") || !Entry->getString("file"))
      return llvm::createStringError("entry " + Twine(Index + 1) +
                                     " lacks a \"directory\" or a \"file\"");
    std::string Directory =
        resolvePath(llvm::sys::path::parent_path(Database.path()),
                    *Entry->getString("directory"));
    std::string Source = resolvePath(Directory, *Entry->getString("file"));
    std::vector<std::string> Words = wordsOf(*Entry, Directory, Files);
    // Launchers such as ccache come first.
    auto Program = llvm::find_if(Words, [](StringRef Word) {
      return classifyCompiler(Word).has_value();
    });
    if (Program == Words.end() || !Files.isFile(Source))
      continue;
    std::vector<Text> Flags;
    for (StringRef Word : llvm::make_range(Program + 1, Words.end()))
      Flags.push_back(Locator.locate(Word));
    Compiler Tool = *classifyCompiler(*Program);
    CompilerArguments Arguments = parseCompilerArguments(Tool, Flags);
    std::optional<Language> Lang = Arguments.ForcedLanguage
                                       ? Arguments.ForcedLanguage
                                       : languageOfFile(Source);
    if (!Lang)
      continue;
    Compile &Step =
        Objects.Compiles.emplace_back(Compile::withFlags(Arguments, Directory));
    Step.Sources = {Source};
    Step.Lang = *Lang;
    Step.Tool = Tool;
    Step.Where = Objects.Where;
    // Clang's default depends on its version.
    Step.Archs.MayHaveMore |=
        Tool != Compiler::Nvcc && Step.Archs.Flags.empty();
  }
  Build Result{BuildSystem::CompilationDatabase, Database.path().str()};
  Result.Configurations.push_back(
      {{},
       {},
       Options.Toolkits,
       {std::make_shared<const Target>(std::move(Objects))}});
  return Result;
}

} // namespace cudalint
