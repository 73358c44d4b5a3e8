#include "Device/NeededFiles.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Source/DirectiveText.h"

namespace cudalint {

using namespace syntax;

ArrayRef<StringRef> MacroTexts::of(StringRef Macro, const SourceFile &File) {
  auto [Known, IsNew] = InFile.try_emplace(&File);
  for (StringRef Rest = IsNew ? File.contents() : "";
       !(Rest = Rest.split('#').second.ltrim(" \t")).empty();)
    if (Rest.consume_front("define")) {
      Rest = Rest.ltrim(" \t");
      StringRef Name = Rest.take_while(isNameChar);
      Known->second[Name].push_back(continuedLine(Rest.substr(Name.size())));
    }
  auto Found = Known->second.find(Macro);
  return Found == Known->second.end() ? ArrayRef<StringRef>() : Found->second;
}

/// Whether \p Text may declare one of \p Names, or what no name has to lead to.
static bool mayDeclareAny(StringRef Text,
                          const llvm::DenseSet<StringRef> &Names) {
  auto Opened = [](StringRef Marks) {
    return int(Marks.count('{') + Marks.count('(')) -
           int(Marks.count('}') + Marks.count(')'));
  };
  int Depth = 0;
  bool May = false;
  StringRef Previous = Text.take_front(0);
  forEachWord(Text, [&](StringRef Word) {
    Depth += Opened({Previous.end(), size_t(Word.begin() - Previous.end())});
    StringRef Before = std::exchange(Previous, Word);
    if (Depth > 0 || May)
      return;
    StringRef Next =
        Text.substr(Word.end() - Text.begin()).ltrim().take_front();
    bool IsDeclared = isOneOf(Before, {"struct", "class", "union"}) ||
                      isOneOf(Next, {"(", "=", ";", "[", ",", "{"});
    May = isOneOf(Word, {"namespace", "operator", "enum", "__global__"}) ||
          (IsDeclared && Names.contains(Word) && Word != "defined" &&
           !llvm::isDigit(Word.front()) &&
           kindOfWord(Word, /*IsC=*/false) == Token::Kind::Identifier);
  });
  // A stray bracket in a comment may have hidden a name.
  return May || Opened(Text);
}

namespace {

class FileFinder {
public:
  FileFinder(Slice &Needed, Code &In, MacroTexts &Macros)
      : Needed(Needed), In(In), Macros(Macros) {}

  Needs run(Pieces &Declared) {
    const SourceFile *Source = In.facts().Files.front();
    Files.insert(Source);
    // Every slice has the aliases of namespaces.
    for (uint32_t At : In.tokens().find("namespace"))
      if (In.tokens()[At + 2].is("="))
        Files.insert(In.source().fileAt(At));
    for (const Guard &Each : In.directives().Guards)
      if (Each.Test.File == Source && Each.Tokens.empty() &&
          containsAny(Each.block(), {"__global__", "__device__"}))
        Unread.push_back(Each.block());
    for (const Guard &Each : In.directives().Guards)
      if (mayDeclareForDevice(Each))
        ForDevice.push_back(&Each);
    for (size_t At = 0; !Unread.empty() || At < Needed.declarations().size() ||
                        followGuards();) {
      if (Unread.empty()) {
        visit(Declared.of(*Needed.declarations()[At++]));
        continue;
      }
      StringRef Text = Unread.pop_back_val();
      Needed.addWordsOf(Text);
      followMacrosOf(Text);
    }
    forEachWord(Source->contents(), [&](StringRef Word) { Seen.insert(Word); });
    return {std::move(Files), std::move(Seen)};
  }

private:
  /// Whether it may give the device other declarations than the host.
  bool mayDeclareForDevice(const Guard &Each) const {
    if (Each.IsIncludeGuard ||
        !containsAnyInsensitive(Each.Test.text(), {"_ARCH", "DEVICE"}) ||
        !containsAnyInsensitive(Each.block(), {"_device", "__global__"}))
      return false;
    // Of one that the host has taken, only another branch can be new.
    if (!Each.Tokens.empty() && !(Each.Test.text().contains("__CUDA_ARCH") &&
                                  Each.block().contains("else")))
      return false;
    const Routine *Around = In.tree().functionAt(Each.Tokens.Begin);
    return !Around || Each.Tokens.Begin <= Around->Definition.Begin;
  }

  /// Says whether there is more to read.
  bool followGuards() {
    llvm::erase_if(ForDevice, [&](const Guard *Each) {
      if (!mayDeclareAny(Each->block(), Seen))
        return false;
      Files.insert(Each->Test.File);
      Unread.push_back(Each->block());
      return true;
    });
    return !Unread.empty();
  }

  void visit(const Piece &Each) {
    Range Whole = Each.Whole->Tokens;
    Files.insert(In.source().fileAt(Whole.Begin));
    if (Each.Record)
      Whole.End = Each.Record->Body.Begin;
    Span First = In.source().expansion(In.tokens()[Whole.Begin]),
         Last = In.source().expansion(In.tokens()[Whole.End - 1]);
    if (First && First.File == Last.File && First.Begin < Last.End)
      followMacrosOf(Span{First.File, First.Begin, Last.End}.text());
    if (Each.Record)
      return;
    ArrayRef<Guard> Guards = In.directives().Guards;
    for (const Guard *Inside = std::ranges::upper_bound(
             Guards, Whole.Begin, {},
             [](const Guard &Other) { return Other.Tokens.Begin; });
         Inside != Guards.end() && Whole.contains(Inside->Tokens.Begin);
         ++Inside)
      Unread.push_back(Inside->block());
  }

  void followMacrosOf(StringRef Text) {
    forEachWord(Text, [&](StringRef Word) {
      // In PTX, an opcode may follow `\n` or `\t` directly.
      if (Word.begin() != Text.begin() && Word.begin()[-1] == '\\')
        Word = Word.drop_front();
      if (!Seen.insert(Word).second ||
          !(looksLikeMacro(Word) || In.source().hasDefined(Word)))
        return;
      for (const SourceFile *File : In.facts().Files)
        for (StringRef Definition : Macros.of(Word, *File)) {
          Files.insert(File);
          Unread.push_back(Definition);
        }
    });
  }

  Slice &Needed;
  Code &In;
  MacroTexts &Macros;
  llvm::DenseSet<const SourceFile *> Files;
  /// Text for which this pass may have no tokens.
  SmallVector<StringRef> Unread;
  llvm::DenseSet<StringRef> Seen;
  SmallVector<const Guard *> ForDevice;
};

} // namespace

Needs needsOf(Slice &Needed, Pieces &Declared, Code &In, MacroTexts &Macros) {
  return FileFinder(Needed, In, Macros).run(Declared);
}

} // namespace cudalint
